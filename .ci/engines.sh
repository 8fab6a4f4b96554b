#!/usr/bin/env bash
# Installs real engines and providers from conda-forge, then runs the tests that need them.
# With the argument "install" it stops after installing. They go to $ENGINES_DIR.
set -euo pipefail
cd "$(dirname "$0")/.."
export ENGINES_DIR=${ENGINES_DIR:-$HOME/.cache/tfknown-engines}

# provide FOLDER NAME=VERSION... adds whichever of the packages the folder lacks.
provide() {
  local prefix=$ENGINES_DIR/$1 verb=create missing=() package
  shift
  for package; do
    compgen -G "$prefix/conda-meta/${package/=/-}-*.json" >/dev/null || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  [[ -d $prefix/conda-meta ]] && verb=install
  micromamba "$verb" --yes --quiet --prefix "$prefix" --channel conda-forge "${missing[@]}"
}

for engine in terraform-{1.3.9,1.5.7,1.7.5,1.8.5,1.9.8,1.10.3,1.11.2,1.13.5,1.14.9,1.15.5} opentofu-{1.9.1,1.11.5}; do
  provide "$engine" "${engine/-/=}"
done
provide providers terraform-provider-{archive=2.8.0,aws=6.46.0,cloudinit=2.4.0,external=2.4.0,google=7.33.0} \
  terraform-provider-{kubernetes=3.1.0,local=2.9.0,null=3.3.0,random=3.9.0,time=0.14.0,tls=4.3.0}
provide provider-github-5.45.0 terraform-provider-github=5.45.0

# The engines run in a network namespace, which takes unshare and ip to set up.
if ! (PATH=$PATH:/usr/sbin:/sbin && hash unshare ip 2>/dev/null); then
  apt-get update -qq
  apt-get install -y -qq util-linux iproute2
fi
[[ ${1:-} == install ]] && exit

go test -tags engines -timeout 30m ./...

tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
go build -o "$tools" ./cmd/tfknown-ls ./tools/difftest
"$tools/difftest" run -binary "$tools/tfknown-ls" -seed 1 -probes 1500 -min-found 99
"$tools/difftest" values -binary "$tools/tfknown-ls" -seed 1 -probes 500 -min-found 90
"$tools/difftest" errors -binary "$tools/tfknown-ls" -seed 1 -probes 1000 -min-found 85
"$tools/difftest" state -binary "$tools/tfknown-ls" -seed 1 -rounds 20 -min-found 95
"$tools/difftest" change -binary "$tools/tfknown-ls" -seed 1 -rounds 10 -min-found 95
