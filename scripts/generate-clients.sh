#!/usr/bin/env bash
# Generates the TypeScript client, and both packages of the Python client.
# Usage: generate-clients.sh [FOLDER [DOCUMENT]]
set -euo pipefail

project=$(cd "$(dirname "$0")/.." && pwd)
folder=${1:-$project/clients}
document=${2:-$project/openapi/openapi.json}
templates=$project/scripts/clients
export PATH=$project/.venv/bin:$PATH

fail() {
  echo "generate-clients: $1" >&2
  exit 1
}

[ -f "$document" ] || fail "There is no document at $document."
command -v openapi-python-client >/dev/null || fail "openapi-python-client is missing. Run \`make clients\`."
command -v npm >/dev/null || fail "The TypeScript client needs Node.js 20 or later, with npm."

mkdir -p "$folder/python" "$folder/typescript"
if ! [ "$folder/python" -ef "$project/clients/python" ]; then
  cp -R "$project"/clients/python/{LICENSE,pyproject.toml,memory_sidecar} "$folder/python/"
fi
python "$templates/generate_python.py" "$folder/python/memory_sidecar" "$document"

# This generator leaves out a route that it does not understand, with only a warning.
openapi-python-client generate --path "$document" --output-path "$folder/python/memory_sidecar_client" \
  --config "$templates/python.yaml" --meta none --overwrite --fail-on-warning
touch "$folder/python/memory_sidecar_client/py.typed"

cp "$templates"/typescript/* "$folder/typescript/"
cp "$document" "$folder/typescript/openapi.json"
cd "$folder/typescript"
npm install --include=dev --no-package-lock --no-audit --no-fund --ignore-scripts --prefer-offline --loglevel=error
npm run --silent build

echo "The clients are in $folder."
