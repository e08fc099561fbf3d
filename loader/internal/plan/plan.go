// Package plan describes what a tool such as helmfile or Terraform would install, as data that a renderer can send
// to its parent. It renders no chart.
//
// Such tools generate their values. book.go remembers the line behind each generated one, text.go carries those
// lines to the parent, unknown.go stands in for what cannot be known here, and layer.go makes layers of values.
package plan

import (
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Plan is what one helmfile or one root module installs.
type Plan struct {
	Units []Unit
	// Environments are all that it declares, whether or not they were asked for.
	Environments []string
	// Included are the files and folders that are a part of it, and so no units of their own.
	Included []string
	Unknowns Unknowns
}

// Unit is what goes to one cluster.
type Unit struct {
	// Label tells it from the others of its plan.
	Label string
	// Environment and Context are set where the tool names them.
	Environment, Context string
	Releases             []Release
}

// Release is a chart, a folder of manifests or an overlay, with its settings, or else some manifests.
type Release struct {
	// Title is how messages name it, and At the line that declares it.
	Title string
	At    Place

	Name, Namespace string
	Chart           Chart
	Values          []Layer
	// Patches, if set, is a part of a kustomization, to lay over what the release renders.
	Patches     *Text
	KubeVersion kube.Version
	APIVersions []string
	// HelmMajor is the version of Helm that installs it, or 0 if that is not known.
	HelmMajor  int
	SkipSchema bool
	NoHooks    bool
	// Manifests take the place of a chart.
	Manifests []Text
	// Uses are the remote sources that it names.
	Uses []remote.Use

	// Doubt, if set, is something unknown that may change all of the release, or keep it from being installed.
	Doubt string
	// Lacking is the gap to report if it cannot be checked for want of something unknown.
	Lacking finding.Gap
	// Failure says why the release cannot be rendered.
	Failure *problem.Problem
}

// Chart says where a release's files are. One of Path and Sought is set.
type Chart struct {
	Path string
	// Sought is the name of a chart in a repository that is not declared.
	Sought  string
	Version string
	// Remote is what Path is a copy of, if anything.
	Remote remote.Source
}

// PipeIn is the gap of what only a tool's own command can render.
func PipeIn(cause, command string) finding.Gap {
	return finding.Gap{Cause: cause, Remedy: "pipe the result in: " + command + " | schedlint -"}
}

// LacksOfValues lists what the layers that cannot be read stand for.
func (r *Release) LacksOfValues() (lacks []string) {
	for _, layer := range r.Values {
		if layer.Unread {
			lacks = append(lacks, layer.Lacks)
		}
	}
	return lists.Union(lacks)
}

// Fail gives the release up because of an error in its files.
func (r *Release) Fail(err error) { r.Failure = problem.From(err, r.At.Path) }

// GiveUp leaves the release unchecked.
func (r *Release) GiveUp(gap finding.Gap, format string, args ...any) {
	r.Failure = r.At.Problem(format, args...)
	r.Failure.Gap = gap
}
