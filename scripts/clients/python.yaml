project_name_override: memory-sidecar-client
package_name_override: memory_sidecar_client
# An export is a file. The generator would leave out the routes of a type that it does not know.
content_type_overrides:
  application/x-ndjson: application/octet-stream
# The project's own lint rules are not for this package.
post_hooks:
  - ruff check --isolated --no-cache --no-respect-gitignore --fix-only --extend-select I .
  - ruff format --isolated --no-cache --no-respect-gitignore .
