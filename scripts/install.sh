#!/usr/bin/env bash
# Creates .venv with the locked dependencies and the `memory-sidecar` command.
set -euo pipefail
cd "$(dirname "$0")/.."

is_recent() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null; }

# pyenv's shims fail for versions that are not selected, so its interpreters are also tried by path.
find_python() {
  for candidate in ${PYTHON:-} python3.12 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.12*/bin/python \
    python3 python3.13 python3.14 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.1[3-9]*/bin/python; do
    if is_recent "$candidate"; then echo "$candidate"; return; fi
  done
  echo "memory-sidecar needs Python 3.12 or later. Install it, or set PYTHON to its path." >&2
  return 1
}

if ! is_recent .venv/bin/python; then
  python=$(find_python)
  "$python" -m venv --clear .venv
fi
[ -x .venv/bin/uv ] || .venv/bin/python -m pip install --quiet uv

left_out=
if .venv/bin/python -m app.store.redis.platforms; then
  echo "Installing. Below glibc 2.38 the database server is built from source, which takes a minute or two."
else
  echo "Installing without it."
  left_out=falkordblite
fi
echo "$left_out" >.venv/left-out.txt

# Redis keeps its -O3 and link-time optimisation, and is spared a second compilation of each file,
# debug symbols and its test modules.
export MAKEFLAGS="-j$(getconf _NPROCESSORS_ONLN) ENABLE_LTO=-flto=auto DEBUG= TEST_MODULES="
.venv/bin/uv pip install --quiet --compile-bytecode --python .venv/bin/python \
  --excludes .venv/left-out.txt --constraint requirements.lock --editable ".${1:+[$1]}"
