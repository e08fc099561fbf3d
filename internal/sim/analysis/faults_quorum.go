package analysis

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Quorums lists the workloads of each quorum that is known to have two pods or more.
func Quorums(c *cluster.Cluster) [][]*cluster.Workload {
	type quorumID struct{ namespace, name string }
	var quorums [][]*cluster.Workload
	indexOf := map[quorumID]int{}
	for _, w := range c.Accepted() {
		id := quorumID{namespace: w.Ref.Namespace, name: w.Quorum()}
		if id.name == "" {
			continue
		}
		if _, isKnown := indexOf[id]; !isKnown {
			indexOf[id] = len(quorums)
			quorums = append(quorums, nil)
		}
		quorums[indexOf[id]] = append(quorums[indexOf[id]], w)
	}
	return lists.Filter(quorums, func(members []*cluster.Workload) bool {
		hasSeveralPods := len(members) > 1 || members[0].Replicas > 1
		return hasSeveralPods && lists.All(members, func(w *cluster.Workload) bool { return !w.ReplicasUnknown })
	})
}

// quorumFaults finds the quorums that lose their majority with one node, or with one zone of three or more.
func (a *Analysis) quorumFaults(pendingOnApply map[*cluster.Workload]*Fault) (faults []Fault) {
	runsInFull := func(w *cluster.Workload) bool {
		return w.Simulated() && pendingOnApply[w] == nil && !a.lacksPods(w)
	}
	for _, members := range Quorums(a.cluster) {
		isPlaced := a.sim != nil && lists.All(members, runsInFull)
		if f, found := a.quorumFault(members, isPlaced); found {
			faults = append(faults, f)
		}
	}
	return faults
}

func (a *Analysis) quorumFault(members []*cluster.Workload, isPlaced bool) (f Fault, found bool) {
	voters := 0
	onNode := map[string]int{}
	inZone := map[string]int{}
	for _, w := range members {
		voters += w.Replicas
		if !isPlaced {
			continue
		}
		for node, pods := range a.sim.StateOf(w).Placement() {
			onNode[node.Name] += pods
			inZone[node.Zone()] += pods
		}
	}
	criticalNodes := domainsNeededForMajority(onNode, voters)
	criticalZones := domainsNeededForMajority(inZone, voters)

	cause := Cause{Reason: QuorumInOneDomain, Key: corev1.LabelHostname, Others: members}
	f = newFault(Unspread, members[0], scenario.FailNode, cause)
	f.Desired = voters
	switch {
	case len(criticalNodes) > 0:
		f.Targets = criticalNodes
		f.Event.Target = criticalNodes[0]
		f.Size = onNode[criticalNodes[0]]
	case voters == 2:
		f.Size = 1 // Either pod is needed for the majority, wherever they run.
	case len(criticalZones) > 0 && len(a.cluster.Zones()) >= commonZones:
		// With fewer zones, no placement would do better.
		f.Targets = criticalZones
		f.Event = scenario.Event{Kind: scenario.FailZone, Target: criticalZones[0]}
		f.Size = inZone[criticalZones[0]]
		f.Cause().Key = corev1.LabelTopologyZone
	default:
		return Fault{}, false
	}
	return f, true
}

// domainsNeededForMajority lists, by name, the nodes or zones whose loss leaves at most half of the voters.
func domainsNeededForMajority(votersIn map[string]int, voters int) []string {
	return lists.Filter(slices.Sorted(maps.Keys(votersIn)), func(domain string) bool {
		return domain != "" && voters-votersIn[domain] <= voters/2
	})
}
