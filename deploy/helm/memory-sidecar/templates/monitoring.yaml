{{- $labels := merge (include "memory-sidecar.labels" . | fromYaml) .Values.monitoring.labels }}
{{- if .Values.monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "memory-sidecar.name" . }}
  labels: {{ toJson $labels }}
spec:
  # By the release and the port's name, which also finds the container in a pod of yours.
  selector:
    matchLabels:
      app.kubernetes.io/instance: {{ .Release.Name | quote }}
  podMetricsEndpoints:
    - port: memory
{{- end }}
{{- if .Values.monitoring.alertRules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "memory-sidecar.name" . }}
  labels: {{ toJson $labels }}
spec:
  {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
