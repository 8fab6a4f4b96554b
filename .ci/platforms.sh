#!/usr/bin/env bash
# Builds the command and test/platforms for Windows and for arm64 Linux, and runs them under Wine and qemu.
# Arguments go to go test, as in "-run Case". Wine's C: drive goes to $PLATFORMS_DIR.
set -euo pipefail
cd "$(dirname "$0")/.."
platforms=${PLATFORMS_DIR:-$HOME/.cache/tfknown-platforms}

packages=(wine wine64 gcc-mingw-w64-x86-64-win32 qemu-user-static)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

# The overrides keep Wine from offering to download .NET and a browser. Its locale decodes file names.
export WINEPREFIX=$platforms/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [[ ! -f $library ]]; then
  rm -rf "$WINEPREFIX"
  mkdir -p "$WINEPREFIX"
  wine wineboot --init
  wineserver --wait
  x86_64-w64-mingw32-gcc -shared -o "$library" test/platforms/testdata/bcryptprimitives.c -ladvapi32
fi

# Go cannot remove a folder under Wine 8, so the tests leave theirs in this one.
work=$(mktemp -d "$WINEPREFIX/drive_c/run-XXXXXX")
trap 'wineserver --wait; rm -rf "$work"' EXIT

# These are the settings of a release, so the two share compiled packages.
export CGO_ENABLED=0 GOFLAGS="-trimpath $(go env GOFLAGS)"
test=(go test -tags platforms -vet off -count 1 -timeout 10m ./test/platforms "$@")

export GOOS=windows GOARCH=amd64
go build -o "$work" ./cmd/tfknown-ls
"${test[@]}" -exec wine -work-dir "C:\\${work##*/}" -cases core,estates,modules,roots,state,terragrunt

export GOOS=linux GOARCH=arm64
go build -o "$work" ./cmd/tfknown-ls
"${test[@]}" -exec qemu-aarch64-static -work-dir "$work" -emulator qemu-aarch64-static
