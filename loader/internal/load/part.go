package load

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// part is what one file, chart or overlay gave.
type part struct {
	manifest.Result
	path string
	// plain is set for a manifest file, which has no inputs but itself.
	plain  bool
	inputs discover.Paths
	// variant is the values file beside a chart that it was rendered with, if any.
	variant string
	// release is set for a chart, and tells it from any other release.
	release string
	// overridden is set for a chart that got the values of the command line.
	overridden bool
	// lacksValues is set for a chart that other values may cure.
	lacksValues bool
	uses        []remote.Use
	// siblings are the repository's charts that may be a chart's dependencies.
	siblings []helm.Sibling
}

// isIn reports whether something that is built from these inputs takes the part's place.
func (p *part) isIn(inputs discover.Paths) bool { return inputs[cmp.Or(p.variant, p.path)] }

func (p *part) declares() bool { return slices.ContainsFunc(p.Objects, gitops.Deploys) }

// matters reports whether the part has, or has lost, something that bears on scheduling.
func (p *part) matters() bool {
	return p.Incomplete ||
		slices.ContainsFunc(
			p.Objects,
			func(object *manifest.Object) bool { return object.Value != nil && object.Ref.Kind != "Namespace" },
		)
}

// assume lets every object rest on something.
func (p *part) assume(assumption string) {
	for _, object := range p.Objects {
		if assumption != "" {
			object.Assumption = assumption
			object.Certain = nil
		}
	}
}

// excuse takes out the load-errors that pick selects, as they may be no fault. The
// first of them stays as the reason of what was skipped.
func (p *part) excuse(as finding.Skipped, pick func(finding.Finding) bool) {
	excused := func(f finding.Finding) bool { return f.Rule == finding.LoadError && (pick == nil || pick(f)) }
	if first := slices.IndexFunc(p.Problems, excused); first >= 0 {
		failure := p.Problems[first]
		as.Reason = as.Reason + failure.Message
		as.Location = cmp.Or(as.Location, failure.Location)
		if failure.SharedCause == problem.FetchCause {
			as.Gap = gitops.NotFetched
		}
		p.Problems = slices.DeleteFunc(slices.Clone(p.Problems), excused)
		p.Skipped = append(slices.Clip(p.Skipped), as)
	}
}

// add takes in the objects of a result that an apply would send to a cluster.
func (p *part) add(result manifest.Result) {
	p.Objects = append(
		p.Objects,
		slices.DeleteFunc(result.Objects, func(object *manifest.Object) bool { return !isApplied(object) })...)
	p.Problems = append(p.Problems, result.Problems...)
	p.Skipped = append(p.Skipped, result.Skipped...)
	p.Incomplete = p.Incomplete || result.Incomplete
}

func (p *part) skip(path, reason string) {
	p.Skipped = append(p.Skipped, finding.Skipped{Path: path, Reason: reason})
}

func (r *run) fail(p *part, failure *problem.Problem) *part {
	p.Problems = append(p.Problems, r.files.Finding(failure))
	p.Incomplete = true
	p.lacksValues = failure.OfValues
	return p
}

func isApplied(object *manifest.Object) bool {
	if isToolConfig(object) || isNode(object) {
		return false
	}
	if document, _ := object.Document(); !strings.Contains(document.Text, "/hook") {
		return true
	}
	root := object.Node()
	// Argo CD runs these hooks on a deletion, on a failure, or never.
	argo := source.GetString(root, "metadata", "annotations", "argocd.argoproj.io/hook")
	return helm.IsApplied(root) && !slices.Contains([]string{"PreDelete", "PostDelete", "SyncFail", "Skip"}, argo)
}

// isToolConfig reports whether a document only has the form of an object.
func isToolConfig(object *manifest.Object) bool {
	tools := []string{
		"schedlint",
		"kustomize.config.k8s.io",
		"skaffold",
		"kind.x-k8s.io",
		"k3d.io",
		"eksctl.io",
		"kpt.dev",
		"backstage.io",
	}
	return object.Value == nil && object.Ref.Name == "" || slices.Contains(tools, object.Ref.Group)
}

func isNode(object *manifest.Object) bool { return object.Ref.Kind == "Node" && object.Ref.Group == "" }

// isInventory reports whether a file is a dump of a cluster's nodes, whose pods
// and budgets are there to be placed on, not to be checked.
func isInventory(objects []*manifest.Object) bool {
	listsNodes := false
	for _, object := range objects {
		if node, ok := object.Value.(*corev1.Node); ok && len(node.Status.Allocatable)+len(node.Status.Capacity) > 0 {
			listsNodes = true
		} else if object.Ref.Group == "schedlint" {
			return true
		} else if object.Ref.Group == "apps" || object.Ref.Group == "batch" {
			return false
		}
	}
	return listsNodes
}
