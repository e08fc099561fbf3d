package gitops

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Sync says how a GitOps object applies the objects that it deploys.
type Sync struct {
	manifest.Sync
	// keepsReplicasOf selects the objects whose live replica count the tool is told to ignore.
	keepsReplicasOf []target
}

// target selects objects. An empty field matches any, and so does the kind "*".
type target struct{ kind, name string }

func (t target) matches(object finding.Object) bool {
	hasKind := t.kind == "" || t.kind == "*" || t.kind == object.Kind
	return hasKind && (t.name == "" || t.name == object.Name)
}

// Of says how one deployed object is applied.
func (s Sync) Of(deployed finding.Object) manifest.Sync {
	own := s.Sync
	own.KeepsReplicas = slices.ContainsFunc(s.keepsReplicasOf, func(t target) bool { return t.matches(deployed) })
	return own
}

// ignoreDifferences reads a list of the differences that the tool leaves alone.
func (r *resolver) ignoreDifferences(rules source.Field) {
	for _, rule := range source.Elements(r.get(rules)) {
		text := string(tree.Emit(rule))
		if !strings.Contains(text, "replicas") && !strings.Contains(text, "managedFieldsManagers") {
			continue
		}
		// Argo CD has the kind and the name in the rule itself, and Flux under its target.
		selector := tree.Merge(rule, source.Get(rule, "target"))
		selected := target{kind: source.GetString(selector, "kind"), name: source.GetString(selector, "name")}
		r.app.Sync.keepsReplicasOf = append(r.app.Sync.keepsReplicasOf, selected)
	}
}
