#!/usr/bin/env bash
# The steps of action.yml: action.sh plan | build | locate | lint.
# Inputs arrive in INPUT_* variables, and are never evaluated or echoed.
# This must also run on the bash 3.2 of macOS.
set -euo pipefail

# Only the comment needs the token, so no other program inherits it.
token=${INPUT_TOKEN:-}
unset INPUT_TOKEN

output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# sources prints the name and content of all that goes into the binary.
sources() {
  find go.mod go.sum cmd internal loader report rules -name testdata -prune -o -type f ! -name '*_test.go' -print0 |
    LC_ALL=C sort -z | xargs -0 tail -n +1
}

# plan names the binary and its cache key. hashFiles cannot make the key,
# because it skips an Action's files, which lie outside the workspace.
plan() {
  cd "$GITHUB_ACTION_PATH"
  local digest suffix='' has_go=false
  digest=$(sources | sha256)
  if [[ $RUNNER_OS == Windows ]]; then suffix=.exe; fi
  # Any Go that knows GOTOOLCHAIN can fetch the release that go.mod asks for.
  if [[ -n $(GOTOOLCHAIN=local go env GOTOOLCHAIN 2>/dev/null) ]]; then has_go=true; fi
  output key "schedlint-$RUNNER_OS-$RUNNER_ARCH-$digest"
  output binary "$RUNNER_TEMP/schedlint-bin/schedlint$suffix"
  output has-go "$has_go"
  output go-version "$(sed -n 's/^go \([0-9]*\.[0-9]*\).*/\1/p' go.mod)"
}

# build sets aside whatever the caller's job has set for its own Go builds.
build() {
  cd "$GITHUB_ACTION_PATH"
  CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' GOOS='' GOARCH='' \
    go build -trimpath -buildvcs=false -ldflags '-s -w' -o "$INPUT_BINARY" ./cmd/schedlint
}

# locate names the folder in which schedlint will keep what it renders, and the start of its cache key.
locate() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/schedlint
  if [[ $RUNNER_OS == macOS ]]; then cache=$HOME/Library/Caches/schedlint; fi
  if [[ $RUNNER_OS == Windows ]]; then cache=$LOCALAPPDATA/schedlint; fi
  cache=${SCHEDLINT_CACHE:-$cache}
  if [[ ${INPUT_FETCH:-} == true ]]; then cache=$RUNNER_TEMP/schedlint-cache; fi
  output path "$cache/rendered"
  output prefix "schedlint-rendered-$RUNNER_OS-$RUNNER_ARCH-${GITHUB_JOB:-}-"
}

# add_lines PREFIX TEXT adds an argument for each line of TEXT that is not blank.
add_lines() {
  local line
  while read -r line; do
    if [[ -n $line ]]; then arguments+=("$1$line"); fi
  done <<<"${2//$'\r'/}"
}

# quote_csv keeps a name whole for --values, which splits at commas as Helm's does.
quote_csv() { sed -E '/[,"]/{s/"/""/g;s/^[[:space:]]*/"/;s/[[:space:]]*$/"/;}'; }

# fetch_base BRANCH gets the branch, and as much history as it takes to meet HEAD.
fetch_base() { fetch_revision "origin/$1" "+refs/heads/$1:refs/remotes/origin/$1"; }

# merge_queue_base prints the commit on which a merge queue has put the change, or nothing outside one.
merge_queue_base() {
  if [[ ${GITHUB_EVENT_NAME:-} == merge_group ]]; then
    sed -nE 's/.*[^\\]"base_sha": *"([0-9a-f]+)".*/\1/p' "$GITHUB_EVENT_PATH"
  fi
}

# fetch_revision REVISION REFSPEC gets as much history as it takes for the revision to meet HEAD.
fetch_revision() {
  local depth refspec=$2
  for depth in --depth=2 --deepen=50 --deepen=1000 --unshallow; do
    if git merge-base "$1" HEAD >/dev/null 2>&1; then return; fi
    if [[ $(git rev-parse --is-shallow-repository) != true ]]; then
      git fetch --quiet --no-tags origin "$refspec"
      return
    fi
    git fetch --quiet --no-tags "$depth" origin "$refspec" "$(git rev-parse HEAD)" || return
  done
}

# distrust_pull_request keeps the runner's logins and network for the sources
# that the pull request's base names. Without that base, no source gets them.
distrust_pull_request() {
  local branch=${GITHUB_BASE_REF:-}
  if [[ -n $branch ]] && (cd -- "${INPUT_WORKING_DIRECTORY:-.}" && fetch_base "$branch"); then
    arguments+=("--untrusted=refs/remotes/origin/$branch")
  elif [[ -n $branch || ${GITHUB_EVENT_NAME:-} == pull_request* ]]; then
    arguments+=(--untrusted)
  fi
}

# run_schedlint FOLDER prints the annotations, and writes the other reports.
run_schedlint() {
  local binary=$INPUT_BINARY queued_on
  local arguments=(lint --format=github "--output=sarif=$1/schedlint.sarif"
    "--output=markdown=$1/summary.md" "--output=json=$1/report.json")
  add_lines --nodes= "${INPUT_INVENTORY:-}"
  add_lines --var-file= "${INPUT_VAR_FILES:-}"
  add_lines --var= "${INPUT_VARS:-}"
  add_lines --workspace= "${INPUT_WORKSPACE:-}"
  add_lines --cluster= "${INPUT_CLUSTER:-}"
  add_lines --config= "${INPUT_CONFIG:-}"
  add_lines --env= "${INPUT_ENVIRONMENT:-}"
  add_lines --values= "$(quote_csv <<<"${INPUT_VALUES:-}")"
  add_lines --kube-version= "${INPUT_KUBE_VERSION:-}"
  add_lines --fail-on= "${INPUT_FAIL_ON:-}"
  add_lines --baseline= "${INPUT_BASELINE:-}"
  if [[ ${INPUT_BASE:-} != auto ]]; then
    add_lines --base= "${INPUT_BASE:-}"
  elif [[ -n ${GITHUB_BASE_REF:-} ]]; then
    # If this fails, schedlint says what is missing.
    (cd -- "${INPUT_WORKING_DIRECTORY:-.}" && fetch_base "$GITHUB_BASE_REF") || true
    arguments+=("--base=origin/$GITHUB_BASE_REF")
  elif queued_on=$(merge_queue_base) && [[ -n $queued_on ]]; then
    (cd -- "${INPUT_WORKING_DIRECTORY:-.}" && fetch_revision "$queued_on" "$queued_on") || true
    arguments+=("--base=$queued_on")
  fi
  if [[ ${INPUT_FETCH:-} == true ]]; then
    arguments+=(--fetch "--cache-dir=$RUNNER_TEMP/schedlint-cache")
    add_lines --allow-host= "${INPUT_ALLOW_HOSTS:-}"
    distrust_pull_request
  fi
  if [[ ${INPUT_CONFINE:-} == false ]]; then arguments+=(--confine=/); else arguments+=("--confine=$GITHUB_WORKSPACE"); fi
  add_lines '' "${INPUT_ARGS:-}"
  arguments+=(--)
  add_lines '' "${INPUT_PATHS:-}"
  if [[ $binary == */* && -f $PWD/$binary ]]; then binary=$PWD/$binary; fi
  (cd -- "${INPUT_WORKING_DIRECTORY:-.}" && exec "$binary" "${arguments[@]}" </dev/null)
}

# show_inert prints a file without letting the runner obey commands in it.
show_inert() {
  local resume
  resume=$(head -c 32 /dev/urandom | sha256)
  printf '::stop-commands::%s\n%s\n::%s::\n' "$resume" "$(cat "$1")" "$resume"
}

# summary_count NAME FILE reads a number from the summary of a JSON report.
summary_count() {
  if [[ -s $2 ]]; then
    sed -n '/^  "summary": {/,$s/^    "'"$1"'": \([0-9]*\).*/\1/p' "$2"
  else
    echo 0
  fi
}

# comment FILE posts a summary on the pull request. If it cannot, the job summary has to do.
comment() {
  local name
  if [[ ${INPUT_COMMENT:-} != true || ${GITHUB_EVENT_NAME:-} != pull_request* ]]; then return; fi
  # Steps that check different things each keep a comment of their own.
  name=$(printf '%s\n' "${INPUT_WORKING_DIRECTORY:-}" "${INPUT_PATHS:-}" "${INPUT_ENVIRONMENT:-}" | sha256)
  if ! TOKEN=$token bash "$GITHUB_ACTION_PATH/scripts/comment.sh" "${name:0:12}" "$1" 2>"$1.log"; then
    show_inert "$1.log"
    echo "::notice title=schedlint::The comment could not be posted, so the report is in the job summary alone." \
      "The token needs pull-requests: write, which it never has for a fork."
  fi
}

lint() {
  local reports status=0 name sarif=''
  reports=$(mktemp -d "$RUNNER_TEMP/schedlint.XXXXXX")
  run_schedlint "$reports" 2>"$reports/stderr" || status=$?
  if [[ -s $reports/stderr ]]; then show_inert "$reports/stderr"; fi

  if [[ -s $reports/schedlint.sarif ]]; then
    sarif=$reports/schedlint.sarif
  else
    status=2
    echo "::error title=schedlint::Nothing was checked. This step's log says why."
    printf '## schedlint: nothing was checked\n\nThe log of the step says why.\n' >"$reports/summary.md"
  fi
  cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"
  comment "$reports/summary.md"
  for name in errors warnings notes; do
    output "$name" "$(summary_count "$name" "$reports/report.json")"
  done
  output sarif-file "$sarif"
  output exit-code "$status"
  return "$status"
}

case ${1:-} in
plan | build | locate | lint) "$1" ;;
*)
  echo "usage: action.sh plan | build | locate | lint" >&2
  exit 2
  ;;
esac
