#!/usr/bin/env bash
# Checks deploy/ without a cluster or a Docker engine: the chart in each mode against the Kubernetes
# schemas, the alert rules, and the compose file. Missing programs are installed into a cache folder.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly TOOLS="${XDG_CACHE_HOME:-$HOME/.cache}/memory-sidecar/deploy"
readonly CHART=deploy/helm/memory-sidecar
readonly KUBERNETES_VERSIONS=(1.29 1.37) # The oldest that the chart allows, and a recent one.
PATH="$PATH:$PWD/.venv/bin:$TOOLS/bin"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

fail() {
  echo "check-deploy: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

compose() { if has docker-compose; then docker-compose "$@"; else docker compose "$@"; fi; }

install_tools() {
  has kubernetes-validate || fail "kubernetes-validate is missing: run scripts/install.sh dev"
  if ! has helm || ! compose version >/dev/null 2>&1; then
    has micromamba || fail "install helm and docker compose, or micromamba so that this script can"
    micromamba create -y -q -p "$TOOLS" -c conda-forge kubernetes-helm docker-compose
  fi
  has promtool || unpack_promtool || fail "install promtool, which comes with Prometheus"
}

# conda-forge's Prometheus lacks it. Unpacked and not installed, Debian's needs no root and starts no server.
unpack_promtool() (
  cd "$work"
  mkdir -p lists/partial "$TOOLS/bin"
  local apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o APT::Sandbox::User=root)
  "${apt[@]}" update &&
    { "${apt[@]}" download promtool 2>/dev/null || "${apt[@]}" download prometheus; } &&
    dpkg-deb --extract ./*.deb unpacked &&
    mv unpacked/usr/bin/promtool "$TOOLS/bin/"
)

# A name, then arguments for helm.
check_mode() {
  local name=$1
  shift
  helm lint --quiet --strict "$@"
  helm template memory "$@" >"$work/$name.yaml"
}

check_chart() {
  cp -r deploy/helm "$work/helm"
  helm dependency build --skip-refresh "$work/helm/example-agent" >/dev/null
  check_mode dark "$CHART"
  check_mode embedded "$CHART" -f deploy/helm/values/embedded.yaml
  check_mode scaled-out "$CHART" -f deploy/helm/values/scaled-out.yaml
  check_mode sidecar "$work/helm/example-agent"
  for version in "${KUBERNETES_VERSIONS[@]}"; do
    kubernetes-validate --strict --quiet -k "$version" "$work"/*.yaml >"$work/report" || fail "$(<"$work/report")"
    # An unknown kind is only a warning. The Prometheus Operator's two are the only ones without a schema.
    ! grep -v 'api version monitoring.coreos.com/v1 ' "$work/report" || fail "a kind has no schema"
  done
}

install_tools
check_chart
"${PYTHON:-.venv/bin/python}" -m pytest -q -m long tests/deploy/test_chart.py
promtool check rules "$CHART/alerts.yaml"
promtool test rules tests/deploy/alerts_test.yaml
compose -f deploy/compose.yaml config --quiet
echo "deploy/ is in order."
