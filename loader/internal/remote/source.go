// Package remote names the sources that lie beyond a repository, and finds them among local paths
// and in the cache. It never downloads: package fetch does.
//
// A Store (store.go) finds a Source by the user's mappings, or by the pins of a Lock (lock.go).
// kustomize.go reads the addresses of a kustomization, and version.go picks among versions.
package remote

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
)

// Kind says how a source is downloaded, and what it is once it is at hand.
type Kind string

// The kinds of source. At hand, a Chart is an archive, and Git and Artifact are folders.
const (
	Chart    Kind = "chart"
	File     Kind = "file"
	Git      Kind = "git"
	Artifact Kind = "oci"
)

// ExactTag starts a Version that is a registry's tag, and never a range.
const ExactTag = "tag:"

// Source is something to download, as a repository asks for it.
type Source struct {
	Kind Kind
	// URL is that of the source itself or, for a chart, of its repository.
	URL   string
	Chart string
	// Version is a version, a range, a digest, a git reference or a commit.
	Version string
	// Filter narrows the tags that a range chooses from. Layer is the media type
	// of the layer to take from an artifact.
	Filter, Layer string
	// Insecure allows a registry without TLS.
	Insecure bool
}

// Use is a source at the line that names it.
type Use struct {
	Source
	// Path is where it is at hand, or empty.
	Path string
	File string
	Line int
}

// ChartIn names a chart of a Helm repository or of a registry.
func ChartIn(repository, name, version string) Source {
	return Source{Kind: Chart, URL: strings.TrimRight(repository, "/"), Chart: name, Version: version}
}

// ChartAt names the chart at an address in a registry. A tag or a digest at its end takes the place of the version.
func ChartAt(address, version string) Source {
	repository, last := path.Split(strings.TrimRight(address, "/"))
	last, digest, _ := strings.Cut(last, "@")
	name, tag, _ := strings.Cut(last, ":")
	return ChartIn(repository, name, cmp.Or(digest, tag, version))
}

// Address is the URL as a lock or a report may hold it. A query can be a token,
// so only a hash of it is kept.
func (s Source) Address() string {
	address, query, found := strings.Cut(source.WithoutLogins(s.URL), "?")
	if found {
		address += fmt.Sprintf("?%.4x", sha256.Sum256([]byte(query)))
	}
	return address
}

func (s Source) String() string {
	version := strings.TrimPrefix(s.Version, ExactTag)
	if s.Kind == Chart {
		return strings.TrimSpace("chart "+s.Chart+" "+version) + " of " + s.Address()
	}
	if version != "" {
		version = strings.TrimPrefix(version, "refs/heads/")
		return s.Address() + " at " + strings.TrimPrefix(version, "refs/tags/")
	}
	return s.Address()
}
