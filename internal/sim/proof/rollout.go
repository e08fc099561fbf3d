package proof

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// MustSurge reports whether a rollout needs a pod more than the replicas
// before any old one may leave.
func MustSurge(w *cluster.Workload) bool {
	if w.Strategy.Kind != cluster.Rolling || w.Replicas == 0 || w.Uncounted || w.Controller == cluster.StatefulSet {
		return false
	}
	_, unavailable := w.RollingLimits(w.Replicas)
	return unavailable == 0
}

// Exclusion is what keeps a new pod off a node, or out of a domain, that holds
// an old one: a host port, or else a term.
type Exclusion struct {
	Port *cluster.HostPort
	Term *cluster.Term
}

// Key is the label whose domains take one pod each.
func (e *Exclusion) Key() string {
	if e.Term != nil {
		return e.Term.Key()
	}
	return corev1.LabelHostname
}

// Excludes returns what keeps a workload's pods apart on any cluster, or nil.
// It prefers the widest domain, which runs out first.
func Excludes(c *cluster.Cluster, w *cluster.Workload, acrossRevisions bool) *Exclusion {
	var exclusion *Exclusion
	if len(w.Pod.Ports) > 0 {
		exclusion = &Exclusion{Port: &w.Pod.Ports[0]}
	}
	for _, term := range c.AvoidsItself(w, acrossRevisions) {
		if exclusion == nil || exclusion.Key() == corev1.LabelHostname && term.Key() != corev1.LabelHostname {
			exclusion = &Exclusion{Term: term}
		}
	}
	return exclusion
}
