package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// PodInfo is all that like pods have in common, compiled once.
type PodInfo struct {
	*cluster.Pod
	Budgets []*cluster.Budget

	placed tally
	// groups are those that the pods belong to.
	groups []*group
	// carried are the pods' terms as they bear on other pods.
	carried []*carriedTerm

	affinity affinityRules
	hard     []spreadRule
	soft     []spreadRule

	cachedView   *view
	cachedFit    *fit
	cachedImages map[int]int
	// shared is the line of the pods that nothing tells apart.
	shared *line
	// parked counts the PodInfo's lines that wait for a change.
	parked int
}

// PodInfo compiles the pods of one revision of a workload.
func (s *Scheduler) PodInfo(w *cluster.Workload, pod *cluster.Pod) *PodInfo {
	p := &PodInfo{Pod: pod, Budgets: s.cluster.BudgetsOf(pod)}
	s.lowest = min(s.lowest, pod.Priority)
	s.groups.enrol(p)
	s.compileAffinity(p)
	s.compileSpread(w, p)
	return p
}

func (p *PodInfo) belongsTo(g *group) bool { return slices.Contains(p.groups, g) }
