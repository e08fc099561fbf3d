package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// PodInfo is all that like pods have in common, compiled once.
type PodInfo struct {
	*cluster.Pod
	Budgets []*cluster.Budget

	// sparedBy holds the indexes of the budgets that preemption heeds.
	sparedBy []int
	placed   tally
	// pools are the other tallies that count these pods.
	pools   []*tally
	weights [len(scorers)]int
	// counted are the groups that the pods' filters count.
	counted []*group
	// groups are those that the pods belong to.
	groups []*group

	affinity affinityRules
	hard     []spreadRule
	// soft is compiled as the first pod is scored, since most of a dump's never are. Until then, unscored is their workload.
	soft     []spreadRule
	unscored *cluster.Workload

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
	p := &PodInfo{Pod: pod, unscored: w, Budgets: s.cluster.BudgetsOf(pod), weights: weightsOf(pod.Profile)}
	p.placed.entries = make([]presence, 0, min(len(w.Residents), longTally))
	s.lowest = min(s.lowest, pod.Priority)
	for _, budget := range p.Budgets {
		if budget.Spares(pod) {
			p.sparedBy = append(p.sparedBy, budget.Index)
		}
	}
	s.groups.enrol(p)
	s.compileAffinity(p)
	p.hard = s.spreadRules(w, pod, true)
	for i := range p.hard {
		p.watch(p.hard[i].group)
	}
	return p
}

func (p *PodInfo) belongsTo(g *group) bool { return slices.Contains(p.groups, g) }

// watch notes that one of the pods' filters counts a group.
func (p *PodInfo) watch(g *group) {
	p.counted, g.watchers = append(p.counted, g), append(g.watchers, p)
}

// IsCounted reports whether a filter of any pod counts these pods.
func (p *PodInfo) IsCounted() bool {
	return slices.ContainsFunc(p.groups, func(g *group) bool { return len(g.watchers) > 0 })
}
