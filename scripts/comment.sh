#!/usr/bin/env bash
# comment.sh NAME FILE posts a file as a comment on the pull request, or updates the comment of that name.
# It takes the token from TOKEN, and the rest from the variables of GitHub's runner. It needs curl and jq.
set -euo pipefail

marker="<!-- schedlint $1 -->"
file=$2
# GitHub refuses a comment of more than 65,536 characters.
most_characters=60000
per_page=100
issues=repos/$GITHUB_REPOSITORY/issues

# api METHOD PATH [ARGUMENT...] gives curl the token on standard input, where no other process can see it.
api() {
  printf 'Authorization: Bearer %s\n' "$TOKEN" |
    curl --silent --show-error --fail --max-time 30 --header @- --header 'Accept: application/vnd.github+json' \
      --request "$1" "${@:3}" "${GITHUB_API_URL:-https://api.github.com}/$2"
}

# marked_comments prints the ID, and the author if that is a person, of each comment that starts with the marker.
marked_comments() {
  local page=1 comments
  while comments=$(api GET "$issues/$number/comments?per_page=$per_page&page=$page") || return; do
    jq --raw-output --arg marker "$marker" \
      '.[] | select(.body // "" | startswith($marker)) | "\(.id) \(if .user.type == "User" then .user.login else "" end)"' \
      <<<"$comments" || return
    if [[ $(jq length <<<"$comments") -lt $per_page ]]; then return; fi
    page=$((page + 1))
  done
}

# own_comment prints the ID of the comment to update. Anyone can write the marker, so a person's counts only
# if the token is theirs.
own_comment() {
  local marked id person
  marked=$(marked_comments) || return
  while read -r id person; do
    if [[ -z $person || $person == "$(api GET user 2>/dev/null | jq --raw-output .login)" ]]; then
      echo "$id"
      return
    fi
  done <<<"$marked"
}

number=$(jq --exit-status '.pull_request.number // .number' "$GITHUB_EVENT_PATH")
# A long report is cut between two findings, which leaves no block of code open.
jq --raw-input --slurp --arg marker "$marker" --argjson most "$most_characters" '
  (if length > $most then (.[:$most] | split("\n### ") | .[:-1] | join("\n### ")) + "\n**The job summary has the rest.**\n" else . end)
  | {body: ($marker + "\n" + .)}' "$file" >"$file.json"
id=$(own_comment)
body=(--header 'Content-Type: application/json' --data-binary "@$file.json" --output /dev/null)
if [[ -n $id ]]; then
  api PATCH "$issues/comments/$id" "${body[@]}"
else
  api POST "$issues/$number/comments" "${body[@]}"
fi
