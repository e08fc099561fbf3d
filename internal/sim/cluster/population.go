package cluster

import "slices"

// population indexes the workloads and residents by their pods' labels.
type population struct {
	all []member
	// byLabel files members under their own namespace and under none.
	byLabel map[Label][]member
}

type member struct {
	workload *Workload
	pod      *Pod
}

func newPopulation(c *Cluster) *population {
	p := &population{byLabel: map[Label][]member{}}
	for _, w := range slices.Concat(c.Workloads, c.ExistingWorkloads) {
		for _, pod := range c.PodsOf(w) {
			p.all = append(p.all, member{w, pod})
			for key, value := range pod.Labels {
				for _, label := range []Label{{pod.Namespace, key, value}, {"", key, value}} {
					p.byLabel[label] = append(p.byLabel[label], member{w, pod})
				}
			}
		}
	}
	return p
}

// PodsOf lists the differently labelled pods that a workload starts with.
func (c *Cluster) PodsOf(w *Workload) []*Pod {
	var pods []*Pod
	switch {
	case w.KnownByPods():
		for _, resident := range w.ExistingPods {
			if len(pods) == 0 || pods[len(pods)-1] != resident.Pod {
				pods = append(pods, resident.Pod)
			}
		}
		return pods
	case c.Numbered(w):
		for i := range min(max(w.Replicas, 1), mostOrdinalsTold) {
			pods = append(pods, c.OrdinalPod(w, w.Pod, i))
		}
		return pods
	}
	return []*Pod{w.Pod}
}

// Matching lists the workloads, and then the residents, with pods in a scope.
func (c *Cluster) Matching(scope *Scope) []*Workload {
	candidates := c.population().all
	for _, anchor := range scope.Anchors() {
		if filed := c.population().byLabel[anchor]; len(filed) < len(candidates) {
			candidates = filed
		}
	}
	var matching []*Workload
	for _, candidate := range candidates {
		if c.Selects(scope, candidate.pod) {
			matching = append(matching, candidate.workload)
		}
	}
	return slices.Compact(matching)
}
