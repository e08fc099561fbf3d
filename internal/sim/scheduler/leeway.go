package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// leeway is what the nodes of one domain that take a pod have to spare beside it.
type leeway struct{ cpu, memory, places []int64 }

// IsSureToFit reports whether some node will still take a bound pod after its own is lost, and
// pods with the given sum of requests have gone anywhere. It gives up where one pod can close many nodes.
func (s *Scheduler) IsSureToFit(pod *Pod, others *cluster.Resources) bool {
	repelsNear, repelsWidely := pod.repulsion()
	if pod.Pin != nil || pod.Spec.NodeName != "" || pod.affinity.partners != nil || repelsWidely ||
		len(pod.hard) > 1 || len(pod.hard) == 1 && (pod.hard[0].MinDomains() > 1 || pod.hard[0].topology.perNode) {
		return false
	}
	c := s.begin(pod)
	defer c.end()
	if len(c.claims.unbound)+c.claims.rivals > 0 {
		return false
	}
	// A spread always lets a pod into the emptiest domain, which may come to be any.
	wanted, closable := 1, int(others.Pods)
	if len(pod.hard) > 0 {
		wanted = max(c.countDomains(&pod.hard[0]), 1)
	}
	onlyRoomChanges := !repelsNear && !c.claims.limited && len(pod.Ports)+len(pod.Requests.Others) == 0
	for _, spare := range c.leeways(closable+2, onlyRoomChanges && c.claims.empty()) {
		// Each pod closes one node at most. If only by taking room, it may take several to close one.
		closed := closable
		if len(spare.cpu) < closed+2 && onlyRoomChanges {
			closed = exhaustible(
				spare.cpu,
				others.CPU,
			) + exhaustible(
				spare.memory,
				others.Memory,
			) + exhaustible(
				spare.places,
				others.Pods,
			)
		}
		if len(spare.cpu) >= closed+2 {
			wanted--
		}
	}
	return wanted <= 0
}

// leeways looks for some nodes in each domain of the pod's hard spread, or in all the cluster if it has none.
// With byRoom, nothing else can refuse it.
func (c *cycle) leeways(enough int, byRoom bool) []leeway {
	found := c.spare[:0]
	need := needOf(&c.pod.Requests)
	for _, family := range c.view.families {
		domain := 0
		if len(c.pod.hard) > 0 {
			domain = c.pod.hard[0].topology.domainOf[c.bySlot[family[0].start].Index]
			if domain == noDomain {
				continue
			}
		}
		for len(found) <= domain {
			// Reslicing finds the buffers of earlier calls again.
			found = slices.Grow(found, 1)[:len(found)+1]
			last := &found[len(found)-1]
			*last = leeway{last.cpu[:0], last.memory[:0], last.places[:0]}
		}
		spare := &found[domain]
		for _, span := range family {
			for slot := span.start; slot < span.end && len(spare.cpu) < enough; slot++ {
				if l, left := &c.loads[slot], c.free[slot].minus(
					need,
				); left.suffices() && l.open && c.view.open[l.index]&Ready != 0 &&
					(byRoom || c.passesButForSpread(c.bySlot[slot])) {
					spare.cpu = append(spare.cpu, left.cpu)
					spare.memory = append(spare.memory, left.memory)
					spare.places = append(spare.places, int64(l.places)-1)
				}
			}
		}
	}
	c.spare = found
	return found
}

func (c *cycle) passesButForSpread(node *Node) bool {
	return fitReason(
		&c.pod.Requests,
		node,
		&node.Used,
	)|c.portReason(
		occupancyOf(node),
	)|c.volumeReasons(
		node,
	)|c.affinityReasons(
		node,
	) == 0
}

// exhaustible counts the most nodes whose spare amounts a total can exceed.
func exhaustible(spare []int64, total int64) (nodes int) {
	slices.Sort(spare)
	for ; nodes < len(spare) && spare[nodes] < total; nodes++ {
		total -= spare[nodes] + 1
	}
	return nodes
}

// repulsion reports whether anti-affinity can keep the pods off a node, and off more than one.
func (p *PodInfo) repulsion() (near, wide bool) {
	note := func(terms []*carriedTerm) {
		for _, term := range terms {
			near = near || term.repels
			wide = wide || term.repels && !term.topology.perNode
		}
	}
	note(p.affinity.avoided)
	for _, g := range p.groups {
		note(g.terms)
	}
	return near, wide
}
