{{- $persistence := .Values.persistence }}
{{- if and (include "memory-sidecar.embedded" .) $persistence.enabled (not $persistence.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "memory-sidecar.name" . }}
  labels:
    {{- include "memory-sidecar.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ quote $persistence.size }}
{{- end }}
