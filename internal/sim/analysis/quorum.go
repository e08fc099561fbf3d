package analysis

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Quorums lists the members of each quorum of two pods or more.
func Quorums(c *cluster.Cluster) (quorums [][]*cluster.Workload) {
	places := map[[2]string]int{}
	for _, w := range c.Accepted() {
		key := [2]string{w.Ref.Namespace, w.Quorum()}
		if key[1] == "" {
			continue
		}
		if _, known := places[key]; !known {
			places[key] = len(quorums)
			quorums = append(quorums, nil)
		}
		quorums[places[key]] = append(quorums[places[key]], w)
	}
	return slices.DeleteFunc(quorums, func(members []*cluster.Workload) bool {
		return len(members) == 1 && members[0].Replicas < 2 ||
			slices.ContainsFunc(members, func(w *cluster.Workload) bool { return w.ReplicasUnknown })
	})
}

// quorumFaults finds the quorums that one node, or one zone of three or more, takes the majority from.
func (a *Analysis) quorumFaults(unplaced map[*cluster.Workload]*Fault) (faults []Fault) {
	for _, members := range Quorums(a.cluster) {
		voters := 0
		onNode := map[string]int{}
		inZone := map[string]int{}
		placed := a.sim != nil
		for _, w := range members {
			voters += w.Replicas
			placed = placed && w.Simulated() && unplaced[w] == nil && !a.sim.LacksPods(a.sim.StateOf(w))
			if placed {
				for node, pods := range a.sim.StateOf(w).Placement() {
					onNode[node.Name], inZone[node.Zone()] = onNode[node.Name]+pods, inZone[node.Zone()]+pods
				}
			}
		}
		f := fault(
			Unspread,
			members[0],
			scenario.FailNode,
			Cause{Reason: Majority, Key: corev1.LabelHostname, Others: members},
		)
		f.Desired, f.Size = voters, 1
		fatal := func(counts map[string]int) bool {
			f.Targets = slices.DeleteFunc(
				slices.Sorted(maps.Keys(counts)),
				func(name string) bool { return name == "" || voters-counts[name] > voters/2 },
			)
			if len(f.Targets) > 0 {
				f.Event.Target = f.Targets[0]
				f.Size = counts[f.Targets[0]]
			}
			return len(f.Targets) > 0
		}
		switch {
		case placed && fatal(onNode), voters == 2:
		case placed && len(a.cluster.Zones()) >= commonZones && fatal(inZone):
			f.Event.Kind, f.Cause().Key = scenario.FailZone, corev1.LabelTopologyZone
		default:
			continue
		}
		faults = append(faults, f)
	}
	return faults
}
