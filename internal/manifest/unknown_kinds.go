package manifest

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

var unknownKindGap = finding.Gap{
	Cause:  "their kinds are not known",
	Remedy: "say under workloads in the config where the kind keeps its pods",
}

// describingGroups, and their subdomains, hold resources that only describe the pods
// of others, or that make pods only when they are run.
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

func isDescribingGroup(group string) bool {
	isWithin := func(domain string) bool { return group == domain || strings.HasSuffix(group, "."+domain) }
	return group == "" || slices.ContainsFunc(describingGroups, isWithin)
}

// whyNotChecked says why a custom resource that evidently makes pods is not
// checked. It returns "" for any other object.
func whyNotChecked(object *Object, node *yaml.Node) (reason string, _ finding.Gap) {
	switch {
	case object.Value != nil || len(object.Faults) > 0:
		return "", finding.Gap{}
	case slices.ContainsFunc(object.readFrom.options.Workloads, object.isMappedBy):
		return "it has no pod template where the config's workloads say", unknownKindGap
	case slices.ContainsFunc(source.Elements(source.Get(node, "objects")), isBuiltInObject):
		return "it is a template of other objects; process it and pipe in the result", templateGap
	}
	hasUsualTemplate := source.Get(node, "spec", "template", "spec", "containers") != nil
	if isDescribingGroup(object.Ref.Group) && !hasUsualTemplate {
		return "", finding.Gap{}
	}
	template := findPods(source.Get(node, "spec"), spec)
	if template == nil {
		return "", finding.Gap{}
	}
	const unknownKind = "%s looks as if it makes pods, but its kind is not known; workloads: [{%s}] would check it"
	return fmt.Sprintf(unknownKind, object.Ref, suggestMapping(object.Ref, node, template)), unknownKindGap
}

// suggestMapping writes an entry for the config's workloads, with the count that is nearest above the template.
func suggestMapping(ref finding.Object, node *yaml.Node, template source.Field) string {
	mapping := fmt.Sprintf("group: %s, kind: %s, template: %s", ref.Group, ref.Kind, template)
	for holder := template; len(holder) > 0; holder = holder.Parent() {
		if key := countKey(source.Get(node, holder...)); key != "" {
			return mapping + ", replicas: " + holder.Key(key).String()
		}
	}
	return mapping
}

// countKey gives the key of a mapping that seems to count pods, or "".
func countKey(node *yaml.Node) string {
	for _, key := range []string{"replicas", "instances", "replicaCount", "size", "count"} {
		if _, isWhole := source.Int(source.Get(node, key)); isWhole {
			return key
		}
	}
	return ""
}

// findPods searches the node at a field for a pod template, or else for a mapping that sizes or places some pods.
func findPods(node *yaml.Node, at source.Field) source.Field {
	const deepest = 4
	for _, key := range []string{"template", "podTemplate"} {
		if source.Has(node, key, "spec", "containers") {
			return at.Key(key)
		}
	}
	if hasPodSettings(node) {
		return at
	}
	for key, value := range source.Pairs(node) {
		// The pods in a chart's values are found by rendering the chart.
		if len(at) >= deepest || key.Value == "values" {
			continue
		}
		if found := findPods(value, at.Key(key.Value)); found != nil {
			return found
		}
	}
	for i, item := range source.Elements(node) {
		if countKey(item) == "" {
			continue
		}
		if found := findPods(item, at.Index(i)); found != nil {
			return found
		}
	}
	return nil
}

// hasPodSettings reports whether a mapping has resources, containers, or a count beside a setting of pods.
func hasPodSettings(node *yaml.Node) bool {
	resources := source.Get(node, "resources")
	hasRequests := source.Has(resources, "requests", "cpu") || source.Has(resources, "requests", "memory")
	if hasRequests || source.Has(resources, "limits", "memory") {
		return true
	}
	if source.TypeOf(source.Get(node, "containers")) == source.Sequence {
		return true
	}
	podKeys := []string{"image", "version", "affinity", "nodeSelector", "tolerations", "podTemplate"}
	isSet := func(key string) bool { return source.Has(node, key) }
	return countKey(node) != "" && slices.ContainsFunc(podKeys, isSet)
}
