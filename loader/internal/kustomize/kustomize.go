// Package kustomize builds overlays as `kustomize build` does, offline, and
// records which files and patches shaped each object.
//
// Kustomize has no offline switch, so it never sees a user's kustomization.
// Build first stages a copy in memory (stage.go), in which every reference has
// been screened: checked, and replaced by a local path if it was remote
// (screen.go). In the copy, each resource and patch also adds a key, its stamp,
// to the objects that it touches. Build takes the stamps off the result, and
// reports them as each object's steps (stamps.go).
package kustomize

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Request says what to build.
type Request struct {
	Dir string
	// FileToBlame is the file to blame for a failure of the whole.
	FileToBlame string
	// Resources or Chart, if set, stand in for the kustomization of Dir.
	Resources []string
	Chart     *helm.Request
	// Additions are laid over the kustomization of Dir.
	Additions []Addition
	// Helm holds the settings for the charts that kustomizations inflate.
	Helm helm.Request
}

// Addition is a part of a kustomization that is written in an object of Flux or Argo CD.
type Addition struct {
	YAML []byte
	// Field is where it stands in that object.
	Field source.Field
}

// Output is a built overlay.
type Output struct {
	Objects []Object
	// Steps are in the order in which Kustomize takes them.
	Steps  []Step
	Charts []Chart
	// Folders are those of the kustomizations that took part.
	Folders []string
	// WithDuplicateKeys are the resources and patches that have a key twice.
	WithDuplicateKeys []string
	// Missing are the remote sources that it was built without. Uses are all the
	// remote ones. Both are set after a failure too.
	Missing []*problem.Problem
	Uses    []remote.Use
}

// Object is one object of the result.
type Object struct {
	Text string
	// Steps are the indexes into Output.Steps of those that touched it, in ascending order.
	Steps []int
}

// Chart is a chart that was inflated on the way.
type Chart struct {
	Request helm.Request
	Output  helm.Output
}

// StepKind says how a step shapes an object.
type StepKind int

const (
	// Resource is the document that defines the object.
	Resource StepKind = iota
	// Template is the document that a chart rendered for it.
	Template
	// MergePatch is a strategic merge patch.
	MergePatch
	// JSONPatch is a list of RFC 6902 operations.
	JSONPatch
	// Replicas is an entry of a kustomization's replicas.
	Replicas
	// Settings is a kustomization with its namespace and labels, or with
	// replacements or transformers, which may set any field.
	Settings
)

// Step is a piece of YAML that shaped objects.
type Step struct {
	Kind StepKind
	// Path is the file. It is empty for a Template, and for a step that lies
	// in the object that holds the Additions.
	Path string
	// Document counts from 0 in the file, the template, or the inline text.
	Document int
	// Field leads to the step from the top of the document or, if Inline is
	// set, to the string that holds it from the top of the kustomization.
	Field  source.Field
	Inline bool
	// Chart and Template are indexes into Output.Charts and its templates.
	Chart, Template int
}

// ChartRenderer renders a chart that a kustomization asks for.
type ChartRenderer func(helm.Request) (helm.Output, error)

// Build builds an overlay. The error is a problem.Problem. Kustomize keeps its
// schemas in globals, so only one Build may run in a process at a time.
func Build(files disk.FS, request Request, renderChart ChartRenderer) (Output, error) {
	stage := newStage(files, request, renderChart)
	err := stage.addRoot()
	output := Output{Missing: stage.missing, Uses: stage.uses}
	if err != nil {
		return output, err
	}
	built, err := stage.run(request.Dir)
	if err != nil {
		return output, stage.explain(err)
	}
	output.Steps = stage.steps
	output.Charts = stage.charts
	output.Folders = slices.Sorted(maps.Keys(stage.visited))
	output.WithDuplicateKeys = stage.withDuplicateKeys
	for _, resource := range built.Resources() {
		steps := takeStamps(resource.YNode())
		text, err := resource.AsYAML()
		if err != nil {
			return output, stage.explain(err)
		}
		output.Objects = append(output.Objects, Object{Text: string(text), Steps: steps})
	}
	return output, nil
}
