name: tfknown-ls
description: Finds the count and for_each arguments that will fail a Terraform or OpenTofu plan.

inputs:
  working-directory:
    description: The folder to check, inside the checkout.
    default: .
  since:
    description: >-
      The git revision that is taken to be applied, or `none`. By default it is the target of the
      pull request or merge queue, the commit before a push to the default branch, or else where
      the branch left the default branch.
    default: ""
  args:
    description: More arguments for `tfknown-ls check`, separated by white space.
    default: ""
  fetch:
    description: Whether to download remote modules.
    default: "true"
  cache:
    description: >-
      Whether to keep downloaded modules between runs. It is off by default in a public
      repository, where a pull request from any fork can read the cache.
    default: ${{ github.event.repository.private }}

runs:
  using: composite
  steps:
    - id: source
      name: Identify this version of tfknown-ls
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find go.mod go.sum cmd internal docs/rules -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - id: program
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tfknown-ls/bin
        key: tfknown-ls-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    # This Go is on no PATH and has its own caches, so the rest of the job keeps the one that it has.
    - id: build
      name: Build tfknown-ls
      if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      env:
        GO_DOWNLOADS: https://go.dev/dl
      run: |
        export GOROOT=$RUNNER_TEMP/tfknown-ls/go GOPATH=$RUNNER_TEMP/tfknown-ls/gopath GOCACHE=$RUNNER_TEMP/tfknown-ls/gocache
        export GOOS= GOARCH= GOFLAGS= GOWORK=off
        case $RUNNER_OS in macOS) os=darwin ;; Windows) os=windows ;; *) os=linux ;; esac
        case $RUNNER_ARCH in ARM64) arch=arm64 ;; *) arch=amd64 ;; esac
        release=$GO_DOWNLOADS/go$(sed -n 's/^go //p' "$GITHUB_ACTION_PATH/go.mod" | tr -d '\r').$os-$arch
        mkdir -p "$RUNNER_TEMP/tfknown-ls" && cd "$RUNNER_TEMP/tfknown-ls"
        if [[ $os == windows ]]; then
          curl --fail --silent --show-error --location --retry 3 --output go.zip "$release.zip" && unzip -qo go.zip
        else
          curl --fail --silent --show-error --location --retry 3 "$release.tar.gz" | tar -xzf -
        fi
        "$GOROOT/bin/go" build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/tfknown-ls/bin/" ./cmd/tfknown-ls

    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tfknown-ls/bin
        key: ${{ steps.program.outputs.cache-primary-key }}

    - id: modules
      if: inputs.fetch == 'true' && inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tfknown-ls/cache
        key: tfknown-modules-${{ runner.os }}-newest
        restore-keys: tfknown-modules-${{ runner.os }}-

    - id: check
      name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        SINCE: ${{ inputs.since }}
        FETCH: ${{ inputs.fetch }}
      run: |
        export TFKNOWN_CACHE_DIR=$RUNNER_TEMP/tfknown-ls/cache
        set -f # ARGS is split into words, and no more
        status=0
        "$RUNNER_TEMP/tfknown-ls/bin/tfknown-ls" check --format github --fetch-base --fetch="$FETCH" ${SINCE:+--since "$SINCE"} $ARGS || status=$?
        if [[ -d $TFKNOWN_CACHE_DIR/index ]]; then
          hash=$(find "$TFKNOWN_CACHE_DIR/index" -type f -exec cat {} + | LC_ALL=C sort | git hash-object --stdin)
          echo "cache-key=tfknown-modules-$RUNNER_OS-$hash" >> "$GITHUB_OUTPUT"
        fi
        exit $status

    - if: >-
        !cancelled() && inputs.cache == 'true' && steps.check.outputs.cache-key &&
        steps.check.outputs.cache-key != steps.modules.outputs.cache-matched-key
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tfknown-ls/cache
        key: ${{ steps.check.outputs.cache-key }}
