package scenario

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// podsOn lists the nodes' pods by their workload's kind, namespace and name.
func (s *Simulation) podsOn(nodes ...*scheduler.Node) []*Pod {
	s.rankStates()
	count := 0
	for _, node := range nodes {
		count += len(node.Pods)
	}
	// Numbers sort several times faster than pods.
	keys := make([]uint64, 0, count)
	for _, node := range nodes {
		for _, pod := range node.Pods {
			keys = append(keys, sortKey(s.PodOf(pod)))
		}
	}
	slices.Sort(keys)
	pods := make([]*Pod, count)
	hasOrdinals := false
	for i, key := range keys {
		pods[i] = s.pods[podIDOf(key)]
		hasOrdinals = hasOrdinals || pods[i].ordinal > 0
	}
	if hasOrdinals {
		slices.SortStableFunc(pods, comparePodNames)
	}
	return pods
}

// sortKey has the rank of a pod's owner in its upper half, and the pod's ID in the lower.
func sortKey(pod *Pod) uint64 { return uint64(pod.Owner.nameRank)<<32 | uint64(pod.ID) }

func podIDOf(sortKey uint64) uint32 { return uint32(sortKey) }

// comparePodNames puts ordinal 10 before 2, as a list of pods does.
func comparePodNames(a, b *Pod) int {
	if a.Owner != b.Owner {
		return a.Owner.nameRank - b.Owner.nameRank
	}
	return strings.Compare(strconv.Itoa(a.ordinal), strconv.Itoa(b.ordinal))
}

// rankStates sets each state's nameRank, if there are new states.
func (s *Simulation) rankStates() {
	if s.rankedStates == len(s.states) {
		return
	}
	type named struct {
		name  string
		state *WorkloadState
	}
	all := make([]named, 0, len(s.states))
	for w, state := range s.states {
		all = append(all, named{name: w.Ref.Kind + "/" + w.Ref.Namespace + "/" + w.Ref.Name, state: state})
	}
	slices.SortFunc(all, func(a, b named) int {
		return cmp.Or(strings.Compare(a.name, b.name), a.state.arrival-b.state.arrival)
	})
	for rank := range all {
		all[rank].state.nameRank = rank
	}
	s.rankedStates = len(all)
}
