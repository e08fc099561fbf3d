package cluster

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/source"
)

// PodsMayAppear reports whether a namespace may get pods that match a selector which no known pod matches.
func (c *Cluster) PodsMayAppear(namespace string, selector labels.Selector) bool {
	mayMatch := func(w *Workload) bool {
		return w.Ref.Namespace == namespace && !selector.Matches(w.Pod.Labels) && w.MayMatch(selector)
	}
	mayMakePods := func(resource *manifest.Object) bool { return MayMakePods(resource, selector, nil) }
	return c.Incomplete ||
		slices.ContainsFunc(c.Workloads, mayMatch) ||
		slices.ContainsFunc(c.UnknownResources(namespace), mayMakePods)
}

// OtherPodsMayMatch reports whether pods that the model lacks may match a selector that is meant for a workload's own.
func (c *Cluster) OtherPodsMayMatch(w *Workload, selector labels.Selector) bool {
	// Nobody gives other pods all the labels by which a controller knows its own.
	wanted := selectors.WantedLabels(selector)
	if w.Selector != nil && selectors.Compile(w.Selector).Matches(wanted) {
		mayMatch := func(other *Workload) bool {
			return other != w && other.Ref.Namespace == w.Ref.Namespace && !other.Partial && other.MayMatch(selector)
		}
		mayMakePods := func(resource *manifest.Object) bool { return MayMakePods(resource, selector, w) }
		return slices.ContainsFunc(c.Workloads, mayMatch) ||
			slices.ContainsFunc(c.UnknownResources(w.Ref.Namespace), mayMakePods)
	}
	return c.PodsMayAppear(w.Ref.Namespace, selector)
}

// UnknownResources lists the custom resources of a namespace for which an operator may make pods that the model lacks.
func (c *Cluster) UnknownResources(namespace string) []*manifest.Object {
	return lists.Filter(c.Objects, func(object *manifest.Object) bool {
		return object.Ref.Namespace == namespace && (mayMakeUnknownPods(object) || omitsPods(object))
	})
}

func omitsPods(object *manifest.Object) bool {
	custom, isCustom := object.Value.(*manifest.CustomWorkload)
	return isCustom && (len(custom.Omitted) > 0 || custom.IsGuessed || custom.Unknown != "")
}

// podlessGroups are the API groups, beside those under k8s.io, in which no kind that the model ignores makes pods.
var podlessGroups = []string{
	"",
	"apps",
	"batch",
	"autoscaling",
	"policy",
	"monitoring.coreos.com",
	"cert-manager.io",
	"external-secrets.io",
	"bitnami.com",
	"networking.istio.io",
	"security.istio.io",
	"traefik.io",
	"cilium.io",
	"keda.sh",
	"karpenter.sh",
}

// mayMakeUnknownPods reports whether an operator that the model does not know may make pods for an object.
func mayMakeUnknownPods(object *manifest.Object) bool {
	if object.Value != nil || slices.Contains(podlessGroups, object.Ref.Group) {
		return false
	}
	if strings.HasSuffix(object.Ref.Group, ".k8s.io") {
		return object.Ref.Kind == "Gateway"
	}
	return true
}

// settingsKinds end the names of kinds that describe or configure something, and run nothing by themselves.
var settingsKinds = []string{
	"Alert", "Binding", "Certificate", "Class", "Dashboard", "Issuer", "Middleware", "Monitor", "Policy", "Provider",
	"Repository", "Role", "Route", "Rule", "Secret", "Template", "Topic", "User",
}

// MayMakePods reports whether a custom resource may make pods that match a selector. If the selector is
// plainly meant for a known workload, the target, something must tie it to the resource too.
func MayMakePods(resource *manifest.Object, selector labels.Selector, target *Workload) bool {
	endsKind := func(word string) bool { return strings.HasSuffix(resource.Ref.Kind, word) }
	switch {
	case HandsOutLabels(resource, selectors.WantedLabels(selector)):
		return true
	case slices.ContainsFunc(settingsKinds, endsKind):
		return false
	}
	return target == nil || mentions(selector, resource.Ref, target)
}

// HandsOutLabels reports whether a mapping in a resource's spec, other than a selector, has all the wanted labels.
func HandsOutLabels(resource *manifest.Object, wanted labels.Set) bool {
	return hasLabelsBelow(source.Get(resource.Node(), "spec"), wanted)
}

func hasLabelsBelow(node *yaml.Node, wanted labels.Set) bool {
	found := 0
	for key, value := range source.Pairs(node) {
		if wanted.Has(key.Value) && wanted[key.Value] == value.Value {
			found++
		}
		isSelector := strings.HasSuffix(strings.ToLower(key.Value), "selector")
		if !isSelector && hasLabelsBelow(value, wanted) {
			return true
		}
	}
	inItem := func(item *yaml.Node) bool { return hasLabelsBelow(item, wanted) }
	return found > 0 && found == len(wanted) || slices.ContainsFunc(source.Elements(node), inItem)
}

// mentions reports whether a selector holds the name, the kind or the operator's domain of a custom resource, as the
// labels do that operators give their pods.
func mentions(selector labels.Selector, resource finding.Object, target *Workload) bool {
	written := strings.ToLower(selector.String())
	words := []string{strings.ToLower(resource.Kind)}
	// A release gives its name to all of its objects, so a value that only starts with that says nothing.
	isValue := slices.Contains(slices.Collect(maps.Values(selectors.WantedLabels(selector))), resource.Name)
	if isValue || !strings.Contains(target.Ref.Name, resource.Name) {
		words = append(words, resource.Name)
	}
	if parts := strings.Split(resource.Group, "."); len(parts) > 1 {
		words = append(words, parts[len(parts)-2])
	}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(written, word) })
}
