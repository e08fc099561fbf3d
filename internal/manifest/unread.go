package manifest

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

var unknownKinds = finding.Gap{
	Cause:  "their kinds are not known",
	Remedy: "say under workloads in the config where the kind keeps its pods",
}

// describingGroups hold resources that only describe the pods of others, or that
// make some only when they are run.
var describingGroups = []string{
	"k8s.io",
	"fluxcd.io",
	"argoproj.io",
	"kyverno.io",
	"gatekeeper.sh",
	"crossplane.io",
	"tekton.dev",
	"karpenter.sh",
	"cert-manager.io",
	"kustomize.config.k8s.io",
	"cattle.io",
	"open-cluster-management.io",
}

// unreadWorkload says why a custom resource that evidently makes pods is not
// checked. It returns "" for any other object.
func unreadWorkload(object *Object, node *yaml.Node) (string, finding.Gap) {
	ref := object.Ref
	switch {
	case object.Value != nil || len(object.Faults) > 0:
		return "", finding.Gap{}
	case slices.ContainsFunc(object.written.options.Workloads, object.isMappedBy):
		return "it has no pod template where the config's workloads say", unknownKinds
	case slices.ContainsFunc(source.Elements(source.Get(node, "objects")), isBuiltInObject):
		return "it is a template of other objects; process it and pipe in the result", templates
	}
	describes := ref.Group == "" ||
		slices.ContainsFunc(
			describingGroups,
			func(group string) bool { return ref.Group == group || strings.HasSuffix(ref.Group, "."+group) },
		)
	template := podsBelow(source.Get(node, "spec"), spec)
	if template == nil || describes && source.Get(node, "spec", "template", "spec", "containers") == nil {
		return "", finding.Gap{}
	}
	mapping := fmt.Sprintf("group: %s, kind: %s, template: %s", ref.Group, ref.Kind, template)
	for holder := template; len(holder) > 0; holder = holder[:len(holder)-1] {
		if key := countKey(source.Get(node, holder...)); key != "" {
			mapping += ", replicas: " + holder.Key(key).String()
			break
		}
	}
	return fmt.Sprintf(
		"%s looks as if it makes pods, but its kind is not known; workloads: [{%s}] would check it",
		ref,
		mapping,
	), unknownKinds
}

func countKey(node *yaml.Node) string {
	for _, key := range []string{"replicas", "instances", "replicaCount", "size", "count"} {
		if _, whole := source.Int(source.Get(node, key)); whole {
			return key
		}
	}
	return ""
}

// podsBelow finds a pod template, or else the mapping that sizes or places some pods.
func podsBelow(node *yaml.Node, at source.Field) source.Field {
	const deepest = 4
	has := func(keys ...string) bool { return source.TypeOf(source.Get(node, keys...)) != source.Null }
	for _, key := range []string{"template", "podTemplate"} {
		if has(key, "spec", "containers") {
			return at.Key(key)
		}
	}
	sized := has("resources", "requests", "cpu") || has("resources", "requests", "memory") ||
		has("resources", "limits", "memory")
	if sized || source.TypeOf(source.Get(node, "containers")) == source.Sequence ||
		countKey(node) != "" &&
			slices.ContainsFunc(
				[]string{"image", "version", "affinity", "nodeSelector", "tolerations", "podTemplate"},
				func(key string) bool { return has(key) },
			) {
		return at
	}
	for key, value := range source.Pairs(node) {
		if len(at) < deepest && key.Value != "values" {
			if found := podsBelow(value, at.Key(key.Value)); found != nil {
				return found
			}
		}
	}
	for i, item := range source.Elements(node) {
		if countKey(item) != "" {
			if found := podsBelow(item, at.Index(i)); found != nil {
				return found
			}
		}
	}
	return nil
}
