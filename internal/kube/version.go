// Package kube holds facts about Kubernetes itself: the versions that schedlint supports, their
// feature gates, the managed providers, and the labels that those put on nodes.
package kube

import (
	"fmt"
	"regexp"
	"strconv"
)

// Version is the minor number of a 1.x release.
type Version int

// The oldest and the newest version that can be selected, and the one that is assumed.
const (
	Oldest  Version = 28
	Default Version = 34
	Newest  Version = 38
)

// The largest cluster that Kubernetes supports.
const (
	MostNodes = 5000
	MostPods  = 150_000
)

var versionPattern = regexp.MustCompile(`^v?1\.(\d{1,3})(\.\d+)?([-+].*)?$`)

// ParseVersion reads forms such as 1.34, v1.34.3 and v1.34.3-eks-1. The empty
// string gives Default.
func ParseVersion(text string) (Version, error) {
	if text == "" {
		return Default, nil
	}
	version, isVersion := Minor(text)
	switch {
	case !isVersion:
		return 0, fmt.Errorf("%q is not a Kubernetes version; write it like %s", text, Default)
	case version < Oldest || version > Newest:
		const unsupported = "version %s of Kubernetes is not supported; choose one from %s to %s"
		return 0, fmt.Errorf(unsupported, text, Oldest, Newest)
	}
	return version, nil
}

// Minor is ParseVersion for any version, supported or not.
func Minor(text string) (Version, bool) {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	minor, err := strconv.Atoi(match[1])
	return Version(minor), err == nil
}

func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }
