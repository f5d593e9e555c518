# Copy to .github/workflows/. GitHub runs the default branch's copy of this file.
# Its token can write, so it checks nothing out and takes the artifact only as text.
name: pregen comment
on:
  workflow_run:
    workflows: [pregen diff]
    types: [completed]
permissions:
  actions: read
  pull-requests: write
concurrency: pregen-comment-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}
jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      contains(fromJSON('["success", "failure", "timed_out"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
    - uses: actions/download-artifact@v4
      continue-on-error: true # a run that failed early has none
      with:
        name: pregen-diff
        path: ${{ runner.temp }}/report
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ github.token }}
    - name: Comment
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        HEAD_REPOSITORY: ${{ github.event.workflow_run.head_repository.full_name }}
        HEAD_BRANCH: ${{ github.event.workflow_run.head_branch }}
        HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
        RUN_URL: ${{ github.event.workflow_run.html_url }}
      run: |
        export MARK='<!-- pregen diff -->'
        api=repos/$GITHUB_REPOSITORY

        # The event names the pull request. The artifact could name anyone's.
        number=$(gh api "$api/pulls" --method GET --paginate --raw-field "head=${HEAD_REPOSITORY%%/*}:$HEAD_BRANCH" | jq --slurp '
          add | map(select(.head | .sha == env.HEAD_SHA and .ref == env.HEAD_BRANCH and .repo.full_name == env.HEAD_REPOSITORY))
          | select(length == 1)[0].number')
        if [ -z "$number" ]; then
          echo "No comment: $HEAD_SHA is not the head of exactly one open pull request."
          exit 0
        fi

        report=$RUNNER_TEMP/report/pregen-diff.md
        if [ ! -f "$report" ] || [ -L "$report" ]; then report=/dev/null; fi
        head -c 260000 "$report" | jq --raw-input --slurp '
          ltrimstr(env.MARK + "\n")[:65000] | if . == "" then "**pregen diff failed.** The log says why.\n" else . end
          | {body: "\(env.MARK)\n\(.)\nFor \(env.HEAD_SHA), from [this run](\(env.RUN_URL))."}' >"$RUNNER_TEMP/comment.json"

        id=$(gh api "$api/issues/$number/comments" --paginate | jq --slurp '
          add | first(.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK)))).id')
        if [ -n "$id" ]; then
          gh api "$api/issues/comments/$id" --method PATCH --input "$RUNNER_TEMP/comment.json" --silent
        else
          gh api "$api/issues/$number/comments" --method POST --input "$RUNNER_TEMP/comment.json" --silent
        fi
