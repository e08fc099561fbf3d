package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// unsatisfiable finds affinity that no state of the cluster can satisfy.
func (a *Analysis) unsatisfiable(w *cluster.Workload) *Cause {
	c := a.cluster
	if !w.Simulated() || w.Replicas == 0 || w.Pod.Spec.NodeName != "" {
		return nil
	}
	if key := contradictoryKey(w.Pod.Spec); key != "" {
		return &Cause{Reason: Contradiction, Certain: true, Key: key}
	}
	matching, terms := partners(c, w)
	switch {
	case len(terms) == 0:
	case len(matching) == 0 && (a.sim != nil || !c.PodsMayAppear(w.Ref.Namespace)):
		// A partner may be deployed by other means, unless the inventory lists the cluster's pods.
		listed := slices.ContainsFunc(
			c.ExistingWorkloads,
			func(r *cluster.Workload) bool { return r.Controller != cluster.DaemonSet },
		)
		return &Cause{Reason: NoPartner, Term: terms[0], Certain: listed && knowsPartners(c, w, terms) &&
			!slices.ContainsFunc(terms, func(t *cluster.Term) bool { return t.OnlyNamespace() != w.Ref.Namespace })}
	default:
		if cyclic, certain := waitsInCycle(c, w); cyclic {
			return &Cause{Reason: PartnerWaits, Term: terms[0], Others: matching, Certain: certain}
		}
	}
	return nil
}

// knowsPartners reports whether no pod but those of the model can match the terms.
func knowsPartners(c *cluster.Cluster, w *cluster.Workload, terms []*cluster.Term) bool {
	return !c.PodsMayAppear(w.Ref.Namespace) &&
		!slices.ContainsFunc(terms, func(t *cluster.Term) bool { return t.NamesAssignedLabel() }) &&
		!slices.ContainsFunc(
			c.TransientPods,
			func(p cluster.TransientPod) bool { return c.Selects(&terms[0].Scope, &p.Pod) },
		)
}

// partners lists the workloads whose pods match all the required affinity
// terms of w, and those terms. It lists no terms if w has none.
func partners(c *cluster.Cluster, w *cluster.Workload) (found []*cluster.Workload, terms []*cluster.Term) {
	for _, term := range w.Pod.Terms {
		if !term.Required || term.Anti {
			continue
		}
		matching := c.Matching(&term.Scope)
		terms = append(terms, term)
		if len(terms) == 1 {
			found = matching
		} else {
			found = slices.DeleteFunc(found, func(p *cluster.Workload) bool { return !slices.Contains(matching, p) })
		}
	}
	return found, terms
}

// waitsInCycle reports whether w has partners, yet neither they nor theirs
// include one that can be placed first.
func waitsInCycle(c *cluster.Cluster, w *cluster.Workload) (cyclic, certain bool) {
	seen, certain := map[*cluster.Workload]bool{w: true}, true
	for queue := []*cluster.Workload{w}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		matching, terms := partners(c, next)
		if next.Existing || !next.Simulated() || next.Pod.Spec.NodeName != "" || len(matching) == 0 ||
			slices.Contains(matching, next) {
			return false, false
		}
		certain = certain && knowsPartners(c, next, terms)
		for _, partner := range matching {
			cyclic = cyclic || partner == w
			if !seen[partner] {
				seen[partner] = true
				queue = append(queue, partner)
			}
		}
	}
	return cyclic, certain
}

// contradictoryKey returns a label on which the pod's node selection
// contradicts itself in every term, or "" if some node could match.
func contradictoryKey(spec *corev1.PodSpec) string {
	contradicted := ""
	for _, term := range cluster.NodeTerms(spec) {
		i := slices.IndexFunc(term, func(r corev1.NodeSelectorRequirement) bool { return !satisfiable(term, r.Key) })
		if i < 0 {
			return ""
		}
		contradicted = term[i].Key
	}
	return contradicted
}

func satisfiable(term []corev1.NodeSelectorRequirement, key string) bool {
	onKey := slices.DeleteFunc(slices.Clone(term), func(r corev1.NodeSelectorRequirement) bool { return r.Key != key })
	return len(onKey) == 1 || cluster.Satisfies(onKey, nil) ||
		len(cluster.SatisfyingValues(onKey, []string{"some-unlisted-value"})) > 0
}
