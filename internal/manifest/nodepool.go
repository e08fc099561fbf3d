package manifest

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// NodePool is a Karpenter pool.
type NodePool struct {
	metav1.ObjectMeta
	NodeLabels map[string]string
	Taints     []corev1.Taint
	// Requirements have only the operators that a pod's have.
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
	disruption := spec.Key("disruption")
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
	for i, r := range pool.Requirements {
		step := map[corev1.NodeSelectorOperator]int64{"Gte": -1, "Lte": 1}[r.Operator]
		if bound, err := strconv.ParseInt(slices.Concat(r.Values, []string{""})[0], 10, 62); err == nil && step != 0 {
			pool.Requirements[i].Operator, pool.Requirements[i].Values = r.Operator[:2], []string{
				strconv.FormatInt(bound+step, 10),
			}
		}
	}
	forbids := func(budget source.Field) bool {
		nodes := valueAt(d, budget.Key("nodes"), "")
		reasons := valueAt(d, budget.Key("reasons"), []string{"Underutilized"})
		return (nodes == "0" || nodes == "0%") && !d.has(budget.Key("schedule")) &&
			slices.Contains(reasons, "Underutilized")
	}
	pool.Consolidates = pool.Replicas == nil && valueAt(d, disruption.Key("consolidationPolicy"), "") != "WhenEmpty" &&
		valueAt(
			d,
			disruption.Key("consolidateAfter"),
			"",
		) != "Never" && !slices.ContainsFunc(d.items(disruption.Key("budgets")), forbids)
	return pool
}
