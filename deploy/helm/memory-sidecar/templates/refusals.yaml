{{- /* Values that cannot work stop the install, before they can cost data. */ -}}
{{- $values := .Values }}
{{- if include "memory-sidecar.embedded" . }}
  {{- if gt (int $values.workers.replicas) 0 }}
    {{- fail "Separate workers cannot reach the embedded store. Set secrets.FALKORDB_URL to an outside FalkorDB." }}
  {{- end }}
{{- else if not (or $values.secrets.ADMIN_KEY $values.secrets.JWT_SECRET $values.settings.JWT_JWKS_URL) }}
  {{- fail "With an outside FalkorDB no admin key is generated. Set secrets.ADMIN_KEY, or configure JWTs." }}
{{- end }}
{{- range $name, $_ := $values.settings }}
  {{- if regexMatch "(_KEY|_SECRET|^FALKORDB_URL)$" $name }}
    {{- fail (printf "settings.%s is a secret. Put it in a Secret, and name that in secrets.%s." $name $name) }}
  {{- end }}
  {{- if has $name (list "GRAPHITI_ENABLED" "DATA_DIR") }}
    {{- fail (printf "The chart sets %s itself, from memoryEnabled and persistence." $name) }}
  {{- end }}
{{- end }}
