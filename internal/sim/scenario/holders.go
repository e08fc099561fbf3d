package scenario

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// LargestHolders lists the count workloads, other than one, that request most of a resource on some nodes.
func (s *Simulation) LargestHolders(
	nodes []scheduler.Obstacles,
	resource corev1.ResourceName,
	except *WorkloadState,
	count int,
) []*cluster.Workload {
	// Both are indexed by arrival, which is quicker than a map.
	held := make([]int64, len(s.states))
	holders := make([]*WorkloadState, len(s.states))
	for _, o := range nodes {
		for _, pod := range o.Node.Pods {
			owner := s.PodOf(pod).Owner
			held[owner.arrival] += pod.Requests.Get(resource)
			holders[owner.arrival] = owner
		}
	}
	largestFirst := func(a, b *WorkloadState) int {
		return cmp.Or(cmp.Compare(held[b.arrival], held[a.arrival]), cluster.CompareRefs(a.Ref, b.Ref))
	}
	var largest []*WorkloadState
	for i, holder := range holders {
		if held[i] <= 0 || holder == except {
			continue
		}
		if len(largest) < count || held[i] >= held[largest[count-1].arrival] {
			largest = append(largest, holder)
			slices.SortFunc(largest, largestFirst)
			largest = largest[:min(len(largest), count)]
		}
	}
	workloads := make([]*cluster.Workload, len(largest))
	for i, holder := range largest {
		workloads[i] = holder.Workload
	}
	return workloads
}
