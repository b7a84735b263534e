project_name_override: memory-sidecar-client
package_name_override: memory_sidecar_client
# Bodies that are files, and that the generator would otherwise leave out.
content_type_overrides:
  application/x-ndjson: application/octet-stream
  text/turtle: application/octet-stream
