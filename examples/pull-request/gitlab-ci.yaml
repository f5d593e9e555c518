# Add to .gitlab-ci.yml. Both jobs are in the stage test.

# This job runs on a merge request's files, and is given no token.
pregen-diff:
  image: golang:1.26
  inherit: {default: false}
  needs: []
  interruptible: true
  rules:
  - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # Set these to where you keep pregen's source, and to a full commit id of it.
    PREGEN_REPOSITORY: URL
    PREGEN_REF: COMMIT
    GIT_DEPTH: "0"
  before_script:
  - |
    source=$(mktemp -d)
    git -C "$source" init --quiet
    git -C "$source" fetch --quiet --depth=1 "$PREGEN_REPOSITORY" "$PREGEN_REF"
    git -C "$source" checkout --quiet FETCH_HEAD
    go -C "$source" install .
  script:
  - |
    # Only a merged results pipeline has the first of these.
    base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    pregen diff --base "$base" --format markdown --fail-on immutable,removed . >pregen-diff.md
  artifacts:
    when: always
    expose_as: pregen diff
    paths: [pregen-diff.md]
    expire_in: 1 week

# A merge request can rewrite every job of its own pipeline, and so take any token that the pipeline has.
# This job runs on a schedule instead, from the default branch, and takes the artifacts only as text.
pregen-comment:
  image: alpine:3
  inherit: {default: false}
  needs: []
  resource_group: pregen-comment
  rules:
  - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_STRATEGY: none
  before_script:
  - apk add --no-cache curl jq
  script:
  - |
    set -eo pipefail
    : "${PREGEN_COMMENT_TOKEN:?set it as a protected variable}"
    export MARK='<!-- pregen diff -->'
    requests=projects/$CI_PROJECT_ID/merge_requests
    work=$(mktemp -d)

    # curl keeps this header, unlike PRIVATE-TOKEN, from the other host that an artifact may redirect to.
    api() {
      path=$1 && shift
      curl --fail --silent --show-error --location --max-time 60 \
        --header "Authorization: Bearer $PREGEN_COMMENT_TOKEN" "$@" "$CI_API_V4_URL/$path"
    }
    # list prints the items of every page.
    list() {
      page=1
      while api "$1&per_page=100&page=$page" >"$work/page"; do
        jq '.[]' "$work/page"
        if [ "$(jq length "$work/page")" -lt 100 ]; then return 0; fi
        page=$((page + 1))
      done
      return 1
    }

    bot=$(api user | jq .id)
    open=$(list "$requests?state=opened" | jq .iid)
    for iid in $open; do
      # A fork's pipeline runs in the fork, which the token may not be able to read.
      api "$requests/$iid" | jq --exit-status .head_pipeline >"$work/pipeline" || continue
      project=projects/$(jq .project_id "$work/pipeline")
      list "$project/pipelines/$(jq .id "$work/pipeline")/jobs?include_retried=false" | jq --slurp --exit-status '
        map(select(.name == "pregen-diff" and (.status == "success" or .status == "failed")))[0]' >"$work/job" || continue
      footer=$(jq --raw-output '"For \(.commit.id), from [this job](\(.web_url))."' "$work/job")

      list "$requests/$iid/notes?sort=asc" | jq --slurp --argjson bot "$bot" '
        map(select(.author.id == $bot and (.body | startswith(env.MARK))))[0]' >"$work/note"
      if jq --exit-status --arg footer "$footer" '.body // "" | endswith($footer)' "$work/note" >/dev/null; then continue; fi

      # A job that failed early has no artifact.
      : >"$work/report"
      api "$project/jobs/$(jq .id "$work/job")/artifacts/pregen-diff.md" --max-filesize 1000000 --output "$work/report" ||
        [ "$(jq --raw-output .status "$work/job")" = failed ] || continue
      # GitLab would run a line such as /close as a quick action of the bot's.
      head -c 260000 "$work/report" | tr -d '\r' | jq --raw-input --slurp --arg footer "$footer" '
        ltrimstr(env.MARK + "\n")[:65000] | if . == "" then "**pregen diff failed.** The log says why.\n" else . end
        | {body: ("\(env.MARK)\n\(.)\n\($footer)" | split("\n/") | join("\n\\/"))}' >"$work/body"

      id=$(jq '.id // empty' "$work/note")
      if [ -n "$id" ]; then method=PUT; else method=POST; fi
      # One locked discussion must not cost the others their comments.
      api "$requests/$iid/notes${id:+/$id}" --request "$method" --header 'Content-Type: application/json' \
        --data-binary "@$work/body" --output /dev/null || refused="${refused-} !$iid"
    done
    if [ -n "${refused-}" ]; then
      echo "Could not comment on$refused"
      exit 1
    fi
