#!/usr/bin/env bash
# Installs this checkout into a fresh Rasa environment, and fails if any package there changes.
# Usage: benchmarks/install.sh PYTHON3.10
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

check() {
  "$python" -m venv --clear "$scratch/venv"
  local pip=("$scratch/venv/bin/pip" --quiet)
  "${pip[@]}" install --no-compile "$1==3.6.21"
  "${pip[@]}" freeze | sort >"$scratch/before"
  "${pip[@]}" install --no-compile "$checkout$2"
  "${pip[@]}" check
  changed=$("${pip[@]}" freeze | sort | comm -23 "$scratch/before" -)
  echo "rasa-nlu-ext$2 into $1 changed: ${changed:-nothing}"
  [[ -z $changed ]]
}

python=$1
check rasa ""
check "rasa[transformers]" "[rasa]"
