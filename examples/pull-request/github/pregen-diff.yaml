# Copy to .github/workflows/. This runs on a pull request's files, so it has no secret and its token only reads.
name: pregen diff
on: pull_request
permissions:
  contents: read
concurrency:
  group: pregen-diff-${{ github.event.pull_request.number }}
  cancel-in-progress: true
env:
  # Set these to where you keep pregen's source, and to a full commit id of it.
  PREGEN_REPOSITORY: OWNER/pregen
  PREGEN_REF: COMMIT
jobs:
  diff:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
    # pregen is built first, so that no file of the pull request has a part in it.
    - uses: actions/checkout@v4
      with:
        repository: ${{ env.PREGEN_REPOSITORY }}
        ref: ${{ env.PREGEN_REF }}
        path: .pregen
        persist-credentials: false
    - uses: actions/setup-go@v5
      with:
        go-version-file: .pregen/go.mod
        cache-dependency-path: .pregen/go.sum
    - run: go -C .pregen install . && rm -rf .pregen
    # HEAD is the pull request merged into its base branch, which is the first parent.
    - uses: actions/checkout@v4
      with:
        fetch-depth: 2
        persist-credentials: false
    - name: Compare
      run: |
        status=0
        pregen diff --base HEAD^ --format markdown --fail-on immutable,removed . >"$RUNNER_TEMP/pregen-diff.md" || status=$?
        cat "$RUNNER_TEMP/pregen-diff.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
    - uses: actions/upload-artifact@v4
      if: ${{ !cancelled() }}
      with:
        name: pregen-diff
        path: ${{ runner.temp }}/pregen-diff.md
        retention-days: 1
        overwrite: true
