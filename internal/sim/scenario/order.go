package scenario

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// PodsOn lists the nodes' pods by their workload's kind, namespace and name.
func (s *Simulation) PodsOn(nodes ...*scheduler.Node) []*Pod {
	s.sortRuns()
	count := 0
	for _, node := range nodes {
		count += len(node.Pods)
	}
	// Numbers sort several times faster than pods.
	keys := make([]uint64, 0, count)
	for _, node := range nodes {
		for _, pod := range node.Pods {
			keys = append(keys, uint64(s.pods[pod.ID].Owner.sortPlace)<<32|uint64(pod.ID))
		}
	}
	slices.Sort(keys)
	pods, numbered := make([]*Pod, count), false
	for i, key := range keys {
		pods[i] = s.pods[uint32(key)]
		numbered = numbered || pods[i].ordinal > 0
	}
	if numbered {
		// Pods go by name, in which ordinal 10 comes before 2.
		slices.SortStableFunc(pods, func(a, b *Pod) int {
			if a.Owner != b.Owner {
				return a.Owner.sortPlace - b.Owner.sortPlace
			}
			return strings.Compare(strconv.Itoa(a.ordinal), strconv.Itoa(b.ordinal))
		})
	}
	return pods
}

func (s *Simulation) sortRuns() {
	if s.sorted == len(s.runOf) {
		return
	}
	type named struct {
		key string
		run *WorkloadState
	}
	runs := make([]named, 0, len(s.runOf))
	for w, run := range s.runOf {
		runs = append(runs, named{w.Ref.Kind + "/" + w.Ref.Namespace + "/" + w.Ref.Name, run})
	}
	slices.SortFunc(
		runs,
		func(a, b named) int { return cmp.Or(strings.Compare(a.key, b.key), a.run.arrival-b.run.arrival) },
	)
	for place := range runs {
		runs[place].run.sortPlace = place
	}
	s.sorted = len(runs)
}
