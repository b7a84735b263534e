{{- $replicas := dict }}
{{- if eq .Values.mode "standalone" }}{{ $_ := set $replicas "api" .Values.replicas }}{{ end }}
{{- if gt (int .Values.workers.replicas) 0 }}{{ $_ := set $replicas "worker" .Values.workers.replicas }}{{ end }}
{{- range $role, $count := $replicas }}
{{- with $ }}
{{- $name := print (include "memory-sidecar.name" .) (ternary "-worker" "" (eq $role "worker")) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels:
    {{- include "memory-sidecar.labels" . | nindent 4 }}
spec:
  replicas: {{ include "memory-sidecar.replicas" (dict "chart" . "count" $count) }}
  progressDeadlineSeconds: {{ add .Values.probes.startupSeconds .Values.probes.readySeconds }}
  strategy:
    {{- if include "memory-sidecar.embedded" . }}
    type: Recreate # The data directory is locked by one process at a time.
    {{- else }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "memory-sidecar.selector" . | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      labels:
        {{- include "memory-sidecar.labels" . | nindent 8 }}
        app.kubernetes.io/component: {{ $role }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would add variables that begin with MEMORY_.
      shareProcessNamespace: true # The pause process then reaps what a store that died leaves behind.
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds }}
      securityContext: {{ toJson .Values.podSecurityContext }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      containers:
        {{- include "memory-sidecar.container" (dict "chart" . "role" $role "gatesReadiness" true) | nindent 8 }}
      volumes:
        {{- include "memory-sidecar.volumes" . | nindent 8 }}
{{- if gt (int $count) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels:
    {{- include "memory-sidecar.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "memory-sidecar.selector" . | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
{{- end }}
{{- end }}
{{- end }}
