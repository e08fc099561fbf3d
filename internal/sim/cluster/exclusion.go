package cluster

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// Exclusion is what keeps a new pod off a node, or out of a domain, that holds
// an old one: a host port, or else an anti-affinity term.
type Exclusion struct {
	Port *podspec.HostPort
	Term *podspec.Term
}

// Key is the label whose domains take one pod each.
func (e *Exclusion) Key() string {
	if e.Term != nil {
		return e.Term.Key()
	}
	return corev1.LabelHostname
}

// Exclusion returns what keeps a workload's pods apart on any cluster, or nil.
// It prefers a domain that is wider than a node, since those run out first.
func (c *Cluster) Exclusion(w *Workload, acrossRevisions bool) *Exclusion {
	terms := c.AvoidsItself(w, acrossRevisions)
	for _, term := range terms {
		if term.Key() != corev1.LabelHostname {
			return &Exclusion{Term: term}
		}
	}
	switch {
	case len(w.Pod.Ports) > 0:
		return &Exclusion{Port: &w.Pod.Ports[0]}
	case len(terms) > 0:
		return &Exclusion{Term: terms[0]}
	}
	return nil
}

// AvoidsItself lists the required anti-affinity terms that keep all of a workload's pods apart.
func (c *Cluster) AvoidsItself(w *Workload, acrossRevisions bool) []*podspec.Term {
	if w.Pod.Spec.NodeName != "" {
		return nil // Such pods bypass the scheduler.
	}
	var terms []*podspec.Term
	for i, term := range w.Pod.Terms {
		if term.Anti && term.Required && c.selectsAllOwn(w, i, acrossRevisions) {
			terms = append(terms, term)
		}
	}
	return terms
}

// selectsAllOwn reports whether the term at an index of Pod.Terms selects all of a workload's other pods.
// Across revisions, it must also select those of the same revision, or they could all share one domain.
func (c *Cluster) selectsAllOwn(w *Workload, term int, acrossRevisions bool) bool {
	scopeOf := func(pod *Pod) *selectors.Scope { return &pod.Terms[term].Scope }
	if !c.SelectsOwn(w, scopeOf, acrossRevisions) {
		return false
	}
	if acrossRevisions && w.Replicas >= 2 {
		return c.SelectsOwn(w, scopeOf, false)
	}
	return true
}

// SelectsOwn reports whether a scope, as each of a workload's pods has it, holds its
// other pods: those of the same revision or, across revisions, those of the next.
func (c *Cluster) SelectsOwn(w *Workload, scopeOf func(*Pod) *selectors.Scope, acrossRevisions bool) bool {
	sibling := w.Pod
	if acrossRevisions {
		sibling = w.Revision(2)
	}
	pairs := 1
	if c.HasSelectedOrdinals(w) {
		pairs = min(max(w.MostReplicas()-1, 1), kube.MostNodes)
	}
	for ordinal := range pairs {
		first := c.OrdinalPod(w, w.Pod, ordinal)
		second := c.OrdinalPod(w, sibling, ordinal+1)
		selectEachOther := c.Selects(scopeOf(first), second) && c.Selects(scopeOf(second), first)
		if !selectEachOther {
			return false
		}
	}
	return true
}
