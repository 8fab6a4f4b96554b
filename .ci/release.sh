#!/usr/bin/env bash
# Builds this machine's packages and checks them, then runs the binary from the archive and one installed
# from a git URL. With the argument "all" it checks every platform's packages, which compiles everything six times.
set -euo pipefail
cd "$(dirname "$0")/.."

all=false
[[ ${1:-} == all ]] && all=true
go test -tags release -count 1 -timeout 30m ./test/release -all=$all
