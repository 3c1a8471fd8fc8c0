#!/usr/bin/env bash
# Usage: compare.sh FILE PIPELINE
# Runs FILE under main.ll before and after PIPELINE. Fails if the two print different things, and else prints what
# the second wrote to standard error.
set -euo pipefail

run() {
  eval "$OPT" '-passes="$2" "$1"' | lli -O0 "-extra-module=$(dirname "$0")/main.ll"
}

before=$(run "$1" verify)
{ after=$(run "$1" "$2" 2>&3); } 3>&1
diff <(echo "$before") <(echo "$after") >&2
