package load

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// part is what one file, chart or overlay gave.
type part struct {
	manifest.Result
	path string
	// plain is set for a manifest file, which has no inputs but itself.
	plain  bool
	inputs discover.Paths
}

// add takes in the objects of a result that an apply would send to a cluster.
func (p *part) add(result manifest.Result) {
	p.Objects = append(p.Objects, slices.DeleteFunc(result.Objects, func(object *manifest.Object) bool { return !isApplied(object) })...)
	p.Problems = append(p.Problems, result.Problems...)
	p.Skipped = append(p.Skipped, result.Skipped...)
	p.Incomplete = p.Incomplete || result.Incomplete
}

func (p *part) skip(path, reason string) {
	p.Skipped = append(p.Skipped, finding.Skipped{Path: path, Reason: reason})
}

func (r *run) fail(p *part, failure *problem.Problem) *part {
	p.Problems, p.Incomplete = append(p.Problems, r.files.Finding(failure)), true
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
	tools := []string{"schedlint", "kustomize.config.k8s.io", "skaffold", "kind.x-k8s.io", "k3d.io", "eksctl.io", "kpt.dev", "backstage.io"}
	return object.Value == nil && object.Ref.Name == "" || slices.Contains(tools, object.Ref.Group)
}

func isNode(object *manifest.Object) bool { return object.Ref.Kind == "Node" && object.Ref.Group == "" }

// isInventory reports whether a file is a dump of a cluster's nodes, whose pods
// and budgets are there to be placed on, not to be checked.
func isInventory(objects []*manifest.Object) bool {
	listsNodes := false
	for _, object := range objects {
		if node, ok := object.Value.(*corev1.Node); ok && len(node.Status.Allocatable)+len(node.Status.Capacity) > 0 || object.Ref.Group == "schedlint" {
			listsNodes = true
		} else if object.Ref.Group == "apps" || object.Ref.Group == "batch" {
			return false
		}
	}
	return listsNodes
}
