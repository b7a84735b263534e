{{/*
For a pod of yours, as an item of its initContainers. Kubernetes starts it before your containers and
stops it after them. The pod also needs "memory-sidecar.volumes", and an fsGroup to write to the claim.
*/}}
{{- define "memory-sidecar.sidecar" -}}
{{ include "memory-sidecar.container" (dict "chart" . "role" "api" "gatesReadiness" .Values.sidecar.gatesReadiness) }}
  restartPolicy: Always
{{- end }}

{{- define "memory-sidecar.volumes" -}}
- name: memory-tmp
  emptyDir: {sizeLimit: 2Gi}
{{- if include "memory-sidecar.embedded" . }}
- name: memory-data
  {{- if .Values.persistence.enabled }}
  persistentVolumeClaim:
    claimName: {{ .Values.persistence.existingClaim | default (include "memory-sidecar.name" .) }}
  {{- else }}
  emptyDir: {}
  {{- end }}
{{- end }}
{{- with .Values.extraVolumes }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "memory-sidecar.container" -}}
{{- $values := .chart.Values }}
{{- $isWorker := eq .role "worker" -}}
- name: memory
  image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default .chart.Chart.AppVersion) | quote }}
  imagePullPolicy: {{ $values.image.pullPolicy }}
  args:
    - {{ ternary "worker" "serve" $isWorker }}
    {{- if and (not $isWorker) (gt (int $values.workers.replicas) 0) }}
    - --no-worker
    {{- end }}
    - --host=0.0.0.0
    - --port={{ $values.port }}
  ports:
    - {name: memory, containerPort: {{ $values.port }}}
  env:
    {{- include "memory-sidecar.env" .chart | nindent 4 }}
  # Only readiness looks at the store, so a long rebuild of its indexes never causes a restart.
  startupProbe:
    httpGet: {path: /healthz, port: memory}
    periodSeconds: 2
    timeoutSeconds: 2
    failureThreshold: {{ div $values.probes.startupSeconds 2 }}
  livenessProbe:
    httpGet: {path: /healthz, port: memory}
    periodSeconds: 10
    timeoutSeconds: 5
    failureThreshold: 6
  {{- if .gatesReadiness }}
  readinessProbe:
    httpGet: {path: /readyz, port: memory}
    periodSeconds: 5
    timeoutSeconds: 5
    failureThreshold: 3
  {{- end }}
  {{- if and (not $isWorker) (eq $values.mode "standalone") }}
  # Requests keep coming until every node has heard that the pod is leaving.
  lifecycle:
    preStop:
      exec: {command: [sleep, "5"]}
  {{- end }}
  resources:
    {{- ternary $values.workers.resources $values.resources $isWorker | toYaml | nindent 4 }}
  securityContext:
    {{- toYaml $values.securityContext | nindent 4 }}
  volumeMounts:
    - {name: memory-tmp, mountPath: /tmp}
    {{- if include "memory-sidecar.embedded" .chart }}
    - {name: memory-data, mountPath: /data}
    {{- end }}
    {{- with $values.extraVolumeMounts }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}

{{- define "memory-sidecar.env" -}}
- name: MEMORY_GRAPHITI_ENABLED
  value: {{ .Values.memoryEnabled | quote }}
{{- range $name, $value := .Values.settings }}
- name: MEMORY_{{ $name }}
  {{- /* Helm would write a large number as 6.7e+07. */}}
  value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}
{{- range $name, $reference := .Values.secrets }}
- name: MEMORY_{{ $name }}
  valueFrom:
    secretKeyRef: {{ toJson $reference }}
{{- end }}
{{- with .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* Gives `count` back, if that many pods can each have the container. */}}
{{- define "memory-sidecar.replicas" -}}
{{- if and (include "memory-sidecar.embedded" .chart) (gt (int .count) 1) }}
  {{- fail "The embedded store serves one replica. For more, set secrets.FALKORDB_URL to an outside FalkorDB." }}
{{- end }}
{{- .count }}
{{- end }}
