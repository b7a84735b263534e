{{- define "memory-sidecar.name" -}}
{{- ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) | trunc 56 | trimSuffix "-" }}
{{- end }}

{{- define "memory-sidecar.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "memory-sidecar.labels" -}}
{{ include "memory-sidecar.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Not empty if the store runs inside the container. */}}
{{- define "memory-sidecar.embedded" -}}
{{- if not .Values.secrets.FALKORDB_URL }}true{{ end }}
{{- end }}
