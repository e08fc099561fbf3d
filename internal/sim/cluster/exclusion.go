package cluster

import corev1 "k8s.io/api/core/v1"

// Exclusion is what keeps a new pod off a node, or out of a domain, that holds
// an old one: a host port, or else a term.
type Exclusion struct {
	Port *HostPort
	Term *Term
}

// Key is the label whose domains take one pod each.
func (e *Exclusion) Key() string {
	if e.Term != nil {
		return e.Term.Key()
	}
	return corev1.LabelHostname
}

// Exclusion returns what keeps a workload's pods apart on any cluster, or nil.
// It prefers the widest domain, which runs out first.
func (c *Cluster) Exclusion(w *Workload, acrossRevisions bool) *Exclusion {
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
