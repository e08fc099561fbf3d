package manifest

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// NodePool is a Karpenter NodePool.
type NodePool struct {
	metav1.ObjectMeta
	NodeLabels map[string]string
	Taints     []corev1.Taint
	// Requirements use only the operators of node affinity: Karpenter's Gte and Lte become Gt and Lt.
	Requirements []corev1.NodeSelectorRequirement
	Limits       corev1.ResourceList
	// ClassGroup is the API group of its node class, which tells the provider.
	ClassGroup string
	Weight     int
	// Replicas is set for a pool of fixed size.
	Replicas *int32
	// Consolidates is set if it evicts pods from nodes that are not empty.
	Consolidates bool
}

func (d *decoder) nodePool() metav1.Object {
	template := spec.Key("template", "spec")
	pool := &NodePool{
		ObjectMeta: d.metadata(),
		ClassGroup: valueAt(d, template.Key("nodeClassRef", "group"), ""),
		Weight:     valueAt(d, spec.Key("weight"), 0),
	}
	d.decode(spec.Key("template", "metadata", "labels"), &pool.NodeLabels)
	d.decode(template.Key("taints"), &pool.Taints)
	d.decode(template.Key("requirements"), &pool.Requirements)
	d.decode(spec.Key("limits"), &pool.Limits)
	d.decode(spec.Key("replicas"), &pool.Replicas)
	for i := range pool.Requirements {
		makeBoundExclusive(&pool.Requirements[i])
	}
	pool.Consolidates = pool.Replicas == nil && d.consolidates(spec.Key("disruption"))
	return pool
}

// makeBoundExclusive turns "Gte 4" into "Gt 3", and "Lte 4" into "Lt 5".
func makeBoundExclusive(requirement *corev1.NodeSelectorRequirement) {
	if len(requirement.Values) == 0 {
		return
	}
	// Fewer than 64 bits leave room to add or subtract one.
	const bits = 62
	bound, err := strconv.ParseInt(requirement.Values[0], 10, bits)
	if err != nil {
		return
	}
	switch requirement.Operator {
	case "Gte":
		requirement.Operator = corev1.NodeSelectorOpGt
		requirement.Values = []string{strconv.FormatInt(bound-1, 10)}
	case "Lte":
		requirement.Operator = corev1.NodeSelectorOpLt
		requirement.Values = []string{strconv.FormatInt(bound+1, 10)}
	}
}

func (d *decoder) consolidates(disruption source.Field) bool {
	if valueAt(d, disruption.Key("consolidationPolicy"), "") == "WhenEmpty" {
		return false
	}
	if valueAt(d, disruption.Key("consolidateAfter"), "") == "Never" {
		return false
	}
	return !slices.ContainsFunc(d.items(disruption.Key("budgets")), d.forbidsConsolidation)
}

// forbidsConsolidation reports whether a disruption budget never lets an underutilized node go.
func (d *decoder) forbidsConsolidation(budget source.Field) bool {
	nodes := valueAt(d, budget.Key("nodes"), "")
	reasons := valueAt(d, budget.Key("reasons"), []string{"Underutilized"})
	allowsNone := nodes == "0" || nodes == "0%"
	isAlwaysActive := !d.has(budget.Key("schedule"))
	return allowsNone && isAlwaysActive && slices.Contains(reasons, "Underutilized")
}
