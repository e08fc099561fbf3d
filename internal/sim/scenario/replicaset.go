package scenario

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// maxPendingObjects is how many Pending pods of one revision are kept as objects.
// Any more are only counted, so an absurd replica count costs nothing.
const maxPendingObjects = 1000

// replicaSet keeps each revision at the number of pods that it wants. It also
// stands for the Deployment above it, which moves those numbers in a rollout.
type replicaSet struct{}

func (replicaSet) sync(s *Simulation, state *WorkloadState) {
	if state.previous != nil && state.Strategy.Kind == cluster.NoRollout {
		// Old pods stay, and only those that are missing are new.
		journal.Set(s.journal, &state.previous.wanted, min(len(state.previous.pods), state.replicas))
		journal.Set(s.journal, &state.current.wanted, state.replicas-state.previous.wanted)
	}
	for _, rev := range state.revisions() {
		if excess := len(rev.pods) - rev.wanted; excess > 0 {
			for _, pod := range deletionOrder(state, rev)[:excess] {
				s.deletePod(pod)
			}
		}
	}
	for _, rev := range state.revisions() {
		for len(rev.pods) < rev.wanted && rev.pending < maxPendingObjects && s.admit(state, rev.pod) {
			index := s.vacantIndex(state)
			pod := s.createPod(state, rev, s.ordinalInfo(state, rev, index), index)
			s.enqueue(pod)
		}
	}
}

func (replicaSet) lost(*Simulation, *Pod) {}

func (replicaSet) desired(_ *Simulation, state *WorkloadState) int { return state.replicas }

// deletionOrder puts first the Pending pods, then the unready, then those with
// more siblings of any revision on their node, then the newest.
func deletionOrder(state *WorkloadState, rev *revision) []*Pod {
	siblings := map[*scheduler.Node]int{}
	for pod := range state.Pods() {
		siblings[pod.Node]++
	}
	type ranked struct {
		pod *Pod
		// progress is 0 while Pending, 1 once bound and 2 once Ready.
		progress, siblings int
	}
	ranking := make([]ranked, len(rev.pods))
	for i, pod := range rev.pods {
		ranking[i] = ranked{pod: pod}
		if pod.Node != nil {
			ranking[i].progress++
			ranking[i].siblings = siblings[pod.Node]
		}
		if pod.ready {
			ranking[i].progress++
		}
	}
	slices.SortFunc(ranking, func(a, b ranked) int {
		return cmp.Or(a.progress-b.progress, b.siblings-a.siblings, b.pod.ID-a.pod.ID)
	})
	ordered := make([]*Pod, len(ranking))
	for i := range ranking {
		ordered[i] = ranking[i].pod
	}
	return ordered
}
