package scenario

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// mostPending is how many Pending pods of one revision are kept as objects.
// Any more are only counted, so an absurd replica count costs nothing.
const mostPending = 1000

// replicaSet keeps each revision at the number of pods that it wants. It also
// stands for the Deployment above, which moves those numbers in a rollout.
type replicaSet struct{}

func (replicaSet) sync(s *Simulation, run *WorkloadState) {
	if run.previous != nil && run.Strategy.Kind == cluster.NoRollout {
		// Old pods stay, and only those that are missing are new.
		journal.Set(s.journal, &run.previous.wanted, min(len(run.previous.pods), run.replicas))
		journal.Set(s.journal, &run.current.wanted, run.replicas-run.previous.wanted)
	}
	for _, rev := range run.revisions() {
		if excess := len(rev.pods) - rev.wanted; excess > 0 {
			for _, pod := range deletionOrder(run, rev)[:excess] {
				s.remove(pod)
			}
		}
	}
	for _, rev := range run.revisions() {
		for len(rev.pods) < rev.wanted && rev.pending < mostPending && s.admits(run, rev.pod) {
			index := s.vacantIndex(run)
			s.Scheduler.Enqueue(&s.create(run, rev, s.ordinalInfo(run, rev, index), index).Pod)
		}
	}
}

func (replicaSet) lost(*Simulation, *Pod) {}

func (replicaSet) desired(_ *Simulation, run *WorkloadState) int { return run.replicas }

// deletionOrder puts first the Pending pods, then the unready, then those with
// more siblings of any revision on their node, then the newest.
func deletionOrder(run *WorkloadState, rev *revision) []*Pod {
	siblings := map[*scheduler.Node]int{}
	for _, related := range run.revisions() {
		for _, pod := range related.pods {
			siblings[pod.Node]++
		}
	}
	type ranked struct {
		pod             *Pod
		stage, siblings int
	}
	ranking := make([]ranked, len(rev.pods))
	for i, pod := range rev.pods {
		ranking[i] = ranked{pod: pod}
		if pod.ready {
			ranking[i].stage++
		}
		if pod.Node != nil {
			ranking[i].stage++
			ranking[i].siblings = siblings[pod.Node]
		}
	}
	slices.SortFunc(ranking, func(a, b ranked) int {
		return cmp.Or(a.stage-b.stage, b.siblings-a.siblings, b.pod.ID-a.pod.ID)
	})
	ordered := make([]*Pod, len(ranking))
	for i := range ranking {
		ordered[i] = ranking[i].pod
	}
	return ordered
}
