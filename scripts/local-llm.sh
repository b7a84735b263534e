#!/usr/bin/env bash
# Runs a command beside a small local language model:
#
#   scripts/local-llm.sh .venv/bin/python -m pytest -m llm tests/real_model
#
# The command gets MEMORY_LLM_BASE_URL and MEMORY_LLM_MODEL. The first run downloads 3.4 GB.
set -euo pipefail

readonly HUB_MODEL=HuggingFaceTB/SmolLM2-1.7B-Instruct
readonly MODEL=smollm2-1.7b-instruct
readonly CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/memory-sidecar"
readonly LOG="$CACHE/ollama.log"
PYTHON="${PYTHON:-$(dirname "$0")/../.venv/bin/python}"

fail() {
  echo "local-llm: $*" >&2
  exit 1
}

find_ollama() {
  command -v ollama && return
  if [[ ! -x "$CACHE/ollama/bin/ollama" ]]; then
    command -v micromamba >/dev/null || fail "install ollama, or micromamba so that this script can"
    micromamba create -y -q -p "$CACHE/ollama" -c conda-forge 'ollama=*=cpu*' >&2 || return
  fi
  echo "$CACHE/ollama/bin/ollama"
}

start_server() {
  # A free port, so that an ollama that is already running is left alone.
  local port
  port=$("$PYTHON" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
  export OLLAMA_HOST="127.0.0.1:$port" OLLAMA_NO_CLOUD=1 OLLAMA_MODELS="$CACHE/ollama-models"
  # Graphiti's prompts and a reply do not fit the default context.
  OLLAMA_CONTEXT_LENGTH=8192 "$ollama" serve >"$LOG" 2>&1 &
  server=$!
  trap 'kill "$server" 2>/dev/null && wait "$server" || true' EXIT
  for _ in $(seq 120); do
    "$ollama" list >/dev/null 2>&1 && return
    kill -0 "$server" 2>/dev/null || break
    sleep 0.5
  done
  fail "ollama did not start; see $LOG"
}

import_model() {
  local folder="$CACHE/$MODEL"
  echo "local-llm: importing $HUB_MODEL, which takes a few minutes" >&2
  "$PYTHON" - "$HUB_MODEL" "$folder" <<'PY'
import sys

from huggingface_hub import snapshot_download

snapshot_download(
    sys.argv[1], local_dir=sys.argv[2], allow_patterns=["*.json", "*.txt", "*.safetensors"], ignore_patterns="*/*"
)
PY
  echo "FROM ." >"$folder/Modelfile"
  "$ollama" create "$MODEL" -q q4_K_M -f "$folder/Modelfile" >"$CACHE/import.log" 2>&1 ||
    fail "the import failed; see $CACHE/import.log"
  rm -r "$folder"
}

[[ $# -gt 0 ]] || fail "usage: scripts/local-llm.sh COMMAND [ARGUMENT...]"
[[ -x "$PYTHON" ]] || fail "run 'make install' first, or set PYTHON to an interpreter with huggingface-hub"
mkdir -p "$CACHE"
ollama=$(find_ollama)
start_server
"$ollama" show "$MODEL" >/dev/null 2>&1 || import_model

MEMORY_LLM_BASE_URL="http://$OLLAMA_HOST/v1" MEMORY_LLM_MODEL="$MODEL" "$@"
