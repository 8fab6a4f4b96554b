name: tfknown-ls
description: Finds the count and for_each arguments that will fail a Terraform or OpenTofu plan.

inputs:
  working-directory:
    description: The folder to check, inside the checkout.
    default: .
  since:
    description: >-
      The git revision that is taken to be applied, or `none`. By default it is where the change
      left the pull request's target, or else the default branch.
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
      working-directory: ${{ github.action_path }}
      run: |
        hash=$(find go.mod go.sum cmd internal docs/rules -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - id: program
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tfknown-ls/bin
        key: tfknown-ls-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - id: build
      name: Build tfknown-ls
      if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: go build -buildvcs=false -o "$RUNNER_TEMP/tfknown-ls/bin/" ./cmd/tfknown-ls

    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tfknown-ls/bin
        key: ${{ steps.program.outputs.cache-primary-key }}

    # actions/checkout brings one commit, and the base revision is found from the history.
    - id: history
      name: Fetch the base revision
      if: inputs.since != 'none'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        TARGET: ${{ github.base_ref || github.event.repository.default_branch || github.ref_name }}
      run: |
        if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
          git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" "+refs/heads/$TARGET:refs/remotes/origin/$TARGET" ||
            echo "::warning::The base revision cannot be fetched. Give actions/checkout fetch-depth: 0."
        fi
        if [[ -n $DEFAULT_BRANCH ]] && git show-ref --quiet --verify "refs/remotes/origin/$DEFAULT_BRANCH"; then
          git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$DEFAULT_BRANCH"
        fi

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
        "$RUNNER_TEMP/tfknown-ls/bin/tfknown-ls" check --format github --fetch="$FETCH" ${SINCE:+--since "$SINCE"} $ARGS || status=$?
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
