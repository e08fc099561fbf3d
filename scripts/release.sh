#!/usr/bin/env bash
# Builds the release archives and their checksums.
#
#   scripts/release.sh VERSION [OS/ARCH]...
#
# They go to $DIST, by default dist/. Windows archives need zip.
set -euo pipefail

fail() {
  echo "release.sh: $1" >&2
  exit 2
}

[[ ${1:-} =~ ^v?[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] ||
  fail "give a version such as v1.2.3, then any targets such as linux/amd64"
version=v${1#v}
shift
if (($# == 0)); then set -- {linux,darwin,windows}/{amd64,arm64}; fi
for target; do
  [[ $target =~ ^[a-z0-9]+/[a-z0-9]+$ ]] || fail "a target is OS/ARCH, such as linux/amd64, not $target"
  [[ $target != windows/* ]] || command -v zip >/dev/null || fail "$target needs zip"
done

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${DIST:=$root/dist}"
dist=$(cd "$DIST" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$root"

archives=()
for target; do
  os=${target%/*} arch=${target#*/}
  name=schedlint_${version#v}_${os}_$arch
  binary=schedlint archive=$name.tar.gz
  if [[ $os == windows ]]; then binary=schedlint.exe archive=$name.zip; fi

  echo "building $archive" >&2
  mkdir "$scratch/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
    go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$scratch/$name/$binary" ./cmd/schedlint
  for document in README.md LICENSE; do
    if [[ -f $document ]]; then cp "$document" "$scratch/$name"; fi
  done

  rm -f "$dist/$archive"
  (
    cd "$scratch/$name"
    if [[ $os == windows ]]; then zip -q -X "$dist/$archive" -- *; else tar -czf "$dist/$archive" -- *; fi
  )
  archives+=("$archive")
done

cd "$dist"
if command -v sha256sum >/dev/null; then
  sha256sum "${archives[@]}"
else
  shasum -a 256 "${archives[@]}"
fi >checksums.txt
