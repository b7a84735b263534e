{{- $memory := index .Subcharts "memory-sidecar" }}
{{- $embedded := include "memory-sidecar.embedded" $memory }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ include "memory-sidecar.replicas" (dict "chart" $memory "count" .Values.replicas) }}
  strategy:
    type: {{ if $embedded }}Recreate{{ else }}RollingUpdate{{ end }}
  selector:
    matchLabels: {app.kubernetes.io/name: agent, app.kubernetes.io/instance: {{ quote .Release.Name }}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: agent, app.kubernetes.io/instance: {{ quote .Release.Name }}}
    spec:
      securityContext: {{ toJson $memory.Values.podSecurityContext }}
      terminationGracePeriodSeconds: {{ $memory.Values.terminationGracePeriodSeconds }}
      initContainers:
        {{- include "memory-sidecar.sidecar" $memory | nindent 8 }}
      containers:
        - name: agent
          image: {{ .Values.image }}
          env:
            - name: MEMORY_URL
              value: http://127.0.0.1:{{ $memory.Values.port }}
            - name: MEMORY_KEY # Issue it with the admin key after the first start, and add it to the Secret.
              valueFrom:
                secretKeyRef: {name: memory, key: agent-key, optional: true}
      volumes:
        {{- include "memory-sidecar.volumes" $memory | nindent 8 }}
