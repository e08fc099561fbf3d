package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// PodInfo is all that like pods have in common, compiled once.
type PodInfo struct {
	*cluster.Pod
	Budgets []*cluster.Budget
	// heededBudgets holds the indexes of those that preemption tries to keep.
	heededBudgets []int

	// placed counts these pods, and so does each of pooledIn.
	placed   tally
	pooledIn []*tally
	// groups are those that the pods belong to, and watched those that their filters count.
	groups, watched []*group

	affinity    affinityTerms
	hardSpreads []spreadRule
	// softSpreads are compiled when the first pod is scored, since most of a dump's
	// pods never are. Until then, uncompiled is their workload.
	softSpreads []spreadRule
	uncompiled  *cluster.Workload

	cachedView *View
	cachedFit  *fitScores

	// sharedEntry queues those of the pods that nothing tells apart.
	sharedEntry *queueEntry
	// parkedEntries counts the queue's entries for these pods that wait for a change.
	parkedEntries int
}

// PodInfo compiles the pods of one revision of a workload.
func (s *Scheduler) PodInfo(w *cluster.Workload, pod *cluster.Pod) *PodInfo {
	p := &PodInfo{Pod: pod, Budgets: s.cluster.BudgetsOf(pod), uncompiled: w}
	p.placed.entries = make([]nodeCount, 0, min(len(w.ExistingPods), longTally))
	s.lowestPriority = min(s.lowestPriority, pod.Priority)
	for _, budget := range p.Budgets {
		if budget.HeededByPreemption(pod) {
			p.heededBudgets = append(p.heededBudgets, budget.Index)
		}
	}
	s.groups.add(p)
	s.compileAffinity(p)
	p.hardSpreads = s.spreadRules(w, pod, true)
	for i := range p.hardSpreads {
		p.watch(p.hardSpreads[i].group)
	}
	return p
}

func (p *PodInfo) belongsTo(g *group) bool { return slices.Contains(p.groups, g) }

// watch notes that one of the pods' filters counts a group.
func (p *PodInfo) watch(g *group) {
	p.watched = append(p.watched, g)
	g.watchers = append(g.watchers, p)
}

func (p *PodInfo) addToTallies(delta nodeCount) {
	p.placed.add(delta)
	for _, pooled := range p.pooledIn {
		pooled.add(delta)
	}
}

// countsLowerPods reports whether a spread constraint or an affinity term ties the pods to
// some that they may preempt. If not, no preemption cures what those refuse.
func (p *PodInfo) countsLowerPods() bool {
	isLower := func(other *PodInfo) bool { return p.Outranks(other.Pod) }
	for _, g := range p.watched {
		if slices.ContainsFunc(g.members, isLower) {
			return true
		}
	}
	for _, g := range p.groups {
		for _, term := range g.terms {
			if term.repels && term.lowestPriority < p.Priority {
				return true
			}
		}
	}
	return false
}
