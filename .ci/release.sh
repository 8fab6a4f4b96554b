#!/usr/bin/env bash
# Builds every platform's packages and checks them, then runs the binary of this machine's archive
# and one installed from a git URL. With the argument "host" it builds only this machine's packages.
set -euo pipefail
cd "$(dirname "$0")/.."

all=true
[[ ${1:-} == host ]] && all=false
go test -tags release -count 1 -timeout 30m ./test/release -all=$all
