#!/usr/bin/env bash
# Installs real editors and engines, checks the extension's source, and tests the built packages in those editors.
# Arguments go to go test, as in "-run Neovim". The editors go to $EDITORS_DIR, and with
# $TFKNOWN_SCREENSHOTS set to a folder, the VS Code tests save pictures there.
set -euo pipefail
cd "$(dirname "$0")/.."
editors=${EDITORS_DIR:-$HOME/.cache/tfknown-editors}

for package in code-server=4.114.0 nvim=0.12.2 helix=25.07.1; do
  prefix=$editors/${package/=/-}
  if ! compgen -G "$prefix/conda-meta/${package/=/-}-*.json" >/dev/null; then
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$package"
  fi
  PATH=$prefix/bin:$PATH
done

bash .ci/engines.sh install

# VS Code runs in a network namespace, which takes unshare and ip to set up. Helix and Emacs run in tmux.
packages=(chromium fonts-dejavu-core iproute2 util-linux tmux emacs-nox elpa-eglot)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

(cd editors/vscode && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error && npm run check)
go test -tags editors -count 1 -timeout 30m ./test/editors "$@"
