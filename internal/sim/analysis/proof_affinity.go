package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// unsatisfiableAffinity finds node or pod affinity that no placement of the other pods can satisfy, or returns nil.
// The partners of a workload are those whose pods its required pod affinity asks for.
func (a *Analysis) unsatisfiableAffinity(w *cluster.Workload) *Cause {
	if !w.Simulated() || w.Replicas == 0 || namesNode(w.Pod) {
		return nil
	}
	if staying := a.stayingCount(w); staying > 0 && staying == a.desiredPods(w) {
		return nil
	}
	if key := contradictoryKey(w.Pod.Spec); key != "" {
		return &Cause{Reason: ContradictorySelection, Certain: true, Key: key}
	}
	c := a.cluster
	partners, terms := partnersOf(c, w)
	if len(terms) == 0 {
		return nil
	}
	if len(partners) > 0 {
		if inCycle, isCertain := waitsInCycle(c, w); inCycle {
			return &Cause{Reason: PartnerWaits, Term: terms[0], Others: partners, Certain: isCertain}
		}
		return nil
	}
	if a.sim == nil && partnerMayAppear(c, w, terms) {
		return nil // Nothing has shown a Pending pod, and the partner may be among the unknown pods.
	}
	return &Cause{Reason: NoPartner, Term: terms[0], Certain: isSureToLackPartner(c, w, terms)}
}

// isSureToLackPartner reports whether a partner that the model lacks cannot be deployed by other means either.
func isSureToLackPartner(c *cluster.Cluster, w *cluster.Workload, terms []*podspec.Term) bool {
	// An inventory with only DaemonSets describes the nodes, and not what runs on them.
	inventoryListsPods := !lists.All(c.ExistingWorkloads, isDaemonSet)
	// Another unit may fill another namespace.
	staysInNamespace := lists.All(terms, func(t *podspec.Term) bool { return t.OnlyNamespace() == w.Ref.Namespace })
	return inventoryListsPods && knowsAllPartners(c, w, terms) && staysInNamespace
}

// knowsAllPartners reports whether no pod but those of the model's workloads can match the terms.
func knowsAllPartners(c *cluster.Cluster, w *cluster.Workload, terms []*podspec.Term) bool {
	if partnerMayAppear(c, w, terms) || slices.ContainsFunc(terms, (*podspec.Term).NamesAssignedLabel) {
		return false
	}
	// A pod that is about to leave is partner enough, since affinity counts only at scheduling.
	matches := func(pod cluster.TransientPod) bool { return c.Selects(&terms[0].Scope, &pod.Pod) }
	return !slices.ContainsFunc(c.TransientPods, matches)
}

// partnerMayAppear reports whether a pod that the model lacks, or whose labels it lacks, may match all the terms.
func partnerMayAppear(c *cluster.Cluster, w *cluster.Workload, terms []*podspec.Term) bool {
	mayMatch := func(term *podspec.Term) bool { return c.PodsMayAppear(w.Ref.Namespace, term.Selector) }
	return lists.All(terms, mayMatch)
}

// partnersOf lists the required affinity terms of w, and the workloads whose pods match them all.
func partnersOf(c *cluster.Cluster, w *cluster.Workload) (partners []*cluster.Workload, terms []*podspec.Term) {
	terms = lists.Filter(w.Pod.Terms, isRequiredAffinity)
	if len(terms) == 0 {
		return nil, nil
	}
	partners = c.Matching(&terms[0].Scope)
	for _, term := range terms[1:] {
		matching := c.Matching(&term.Scope)
		matches := func(other *cluster.Workload) bool { return slices.Contains(matching, other) }
		partners = lists.Filter(partners, matches)
	}
	return partners, terms
}

// waitsInCycle reports whether w's partners, or theirs, lead back to w, and none of them can be placed first.
func waitsInCycle(c *cluster.Cluster, w *cluster.Workload) (inCycle, isCertain bool) {
	isCertain = true
	visited := map[*cluster.Workload]bool{w: true}
	for queue := []*cluster.Workload{w}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		partners, terms := partnersOf(c, next)
		if !waitsForOthers(next, partners) {
			return false, false
		}
		isCertain = isCertain && knowsAllPartners(c, next, terms)
		for _, partner := range partners {
			inCycle = inCycle || partner == w
			if !visited[partner] {
				visited[partner] = true
				queue = append(queue, partner)
			}
		}
	}
	return inCycle, isCertain
}

// waitsForOthers reports whether the scheduler holds a workload's pods back until one of its partners runs.
func waitsForOthers(w *cluster.Workload, partners []*cluster.Workload) bool {
	if w.Existing || len(w.Inherited) > 0 || !w.Simulated() || namesNode(w.Pod) {
		return false
	}
	// Of pods that are their own partners, the first may go anywhere.
	return len(partners) > 0 && !slices.Contains(partners, w)
}

// contradictoryKey returns a label on which the pod's node selection contradicts itself,
// provided that every one of its alternative terms has such a label. Otherwise it returns "".
func contradictoryKey(spec *corev1.PodSpec) (key string) {
	for _, term := range podspec.NodeTerms(spec) {
		isContradicted := func(r corev1.NodeSelectorRequirement) bool { return !isSatisfiable(term, r.Key) }
		i := slices.IndexFunc(term, isContradicted)
		if i < 0 {
			return ""
		}
		key = term[i].Key
	}
	return key
}

// isSatisfiable reports whether some node could meet all that a term asks of one label.
func isSatisfiable(term []corev1.NodeSelectorRequirement, key string) bool {
	requirements := lists.Filter(term, func(r corev1.NodeSelectorRequirement) bool { return r.Key == key })
	if len(requirements) == 1 {
		return true
	}
	isMetWithoutLabel := selectors.Satisfies(requirements, nil)
	return isMetWithoutLabel || len(selectors.SatisfyingValues(requirements, []string{"some-unlisted-value"})) > 0
}
