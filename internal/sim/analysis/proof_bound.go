package analysis

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// Bound is the most pods of one workload that can be placed at once, whatever
// the order of arrival and the scheduler's tie-breaks.
//
// Each bound looks at one constraint and assumes the best of all the others: only the
// fixed pods take room, and every pool grows to its maximum. So it may be too high, but never too low.
type Bound struct {
	MaxPods int
	// Nodes counts those that the pods may use, or that could be added for them.
	Nodes int
}

// unlimited is more pods than any workload can ask for.
const unlimited = math.MaxInt32

// candidateNode is a node that a workload may use, or a template node that stands for all that its pool may add.
type candidateNode struct {
	*cluster.Node
	// room is what the fixed pods leave of it.
	room   *resources.List
	copies int
	// staying counts the workload's pods that run on it already.
	staying int
}

// holds returns how many such pods the node has room for, and the resource that runs out first.
func (n candidateNode) holds(pod *cluster.Pod) (int, corev1.ResourceName) {
	count, scarcest := n.room.Holds(&pod.Requests)
	return int(min(count, unlimited)), scarcest
}

// tightestBound returns the cause with the lowest bound on a workload's pods. With acrossRevisions, the
// bound holds for old and new pods together. If the pods may use no node at all, its reason is Mixed.
func (a *Analysis) tightestBound(w *cluster.Workload, acrossRevisions bool) Cause {
	open, closed := a.withStayingPods(w, a.candidateNodes(w))
	candidates := slices.Concat(open, closed)
	staying := len(w.StayingPods())
	nodes := countNodes(candidates)
	if nodes == len(closed) {
		return Cause{Reason: SeveralReasons, Workload: w, Bound: &Bound{MaxPods: staying}}
	}

	// Of equal bounds, the earliest in this list is reported.
	antiAffinity := a.cluster.AvoidsItself(w, acrossRevisions)
	causes := antiAffinityBounds(antiAffinity, candidates, nodes)
	if len(w.Pod.Ports) > 0 {
		causes = append(causes, Cause{Reason: PortTaken, Bound: &Bound{MaxPods: nodes}, Port: &w.Pod.Ports[0]})
	}
	for _, mount := range a.mountsOfEveryPod(w) {
		if mount.Has(corev1.ReadWriteOncePod) {
			causes = append(causes, Cause{Reason: ClaimInUse, Bound: &Bound{MaxPods: 1}, Mount: &mount})
		}
	}
	causes = append(causes, resourceBound(w.Pod, candidates))
	if len(w.Pod.Devices.Claims) > 0 {
		causes = append(causes, a.deviceBound(w, candidates))
	}
	causes = append(causes, a.spreadBounds(w, open, closed, antiAffinity, acrossRevisions)...)

	tightest := slices.MinFunc(causes, func(a, b Cause) int { return a.Bound.MaxPods - b.Bound.MaxPods })
	tightest.Workload = w
	tightest.TermOwner = w
	tightest.Bound.Nodes = nodes
	tightest.Bound.MaxPods = max(tightest.Bound.MaxPods, staying)
	return tightest
}

// candidateNodes lists where a workload's pods could go, if no other pod were in the way.
func (a *Analysis) candidateNodes(w *cluster.Workload) (candidates []candidateNode) {
	mounts := a.mountsOfEveryPod(w)
	eligible := a.viewOf(w).Eligibility()
	suits := func(node *cluster.Node) bool {
		return hasTopologyKeys(node, w.Pod) && a.sim.Scheduler.HasDevicesFor(w.Pod, node)
	}
	for _, node := range eligible.Nodes {
		if node.Added {
			continue // Its template node stands for it.
		}
		canMount := func(m storage.Mount) bool { return a.sim.Scheduler.CanMount(m.PersistentVolumeClaim, node) }
		if suits(node.Node) && lists.All(mounts, canMount) {
			room := &a.fixed.roomLeft[node.Index]
			candidates = append(candidates, candidateNode{Node: node.Node, room: room, copies: 1})
		}
	}
	for _, template := range eligible.Templates {
		if suits(template) {
			copies := template.Pool.MaxNewNodes
			candidates = append(candidates, candidateNode{Node: template, room: &template.Allocatable, copies: copies})
		}
	}
	return candidates
}

// mountsOfEveryPod lists the first pod's PersistentVolumeClaims, as far as they limit all its pods alike.
func (a *Analysis) mountsOfEveryPod(w *cluster.Workload) []storage.Mount {
	return lists.Filter(a.mountsOfFirstPod(w), func(m storage.Mount) bool {
		if !m.PerPod {
			return true
		}
		// Each pod has a claim of its own here. So ReadWriteOncePod keeps no other pod out,
		// and where the first pod's claim exists already, the next one's may be bound elsewhere.
		exists := m.Volume != nil || m.Object != nil
		mayDifferByPod := w.Replicas > 1 && exists
		return !m.Has(corev1.ReadWriteOncePod) && !mayDifferByPod
	})
}

// sumOver adds up a number over all copies of the candidates. The template nodes of one pool
// share its maximum size, so only the best of them counts.
func sumOver(candidates []candidateNode, valueOf func(candidateNode) int) int {
	var total int64
	bestOfPool := map[*cluster.Pool]int64{}
	for _, node := range candidates {
		value := int64(valueOf(node)) * int64(node.copies)
		if node.Added {
			bestOfPool[node.Pool] = max(bestOfPool[node.Pool], value)
		} else {
			total += value
		}
	}
	for _, value := range bestOfPool {
		total += value
	}
	return int(min(total, unlimited))
}

// resourceBound fills every candidate with the workload's pods.
func resourceBound(pod *cluster.Pod, candidates []candidateNode) Cause {
	var shortages resources.Shortages
	most := sumOver(candidates, func(node candidateNode) int {
		count, scarcest := node.holds(pod)
		shortages.Note(scarcest)
		return count
	})
	return Cause{Reason: NoRoom, Bound: &Bound{MaxPods: most}, Resource: shortages.Scarcest}
}

// antiAffinityBounds allows one pod per domain, for each term that keeps the workload's own pods apart.
func antiAffinityBounds(terms []*podspec.Term, candidates []candidateNode, nodes int) (bounds []Cause) {
	for _, term := range terms {
		hasKey := func(node candidateNode) bool { return hasLabel(node.Node, term.Key()) }
		if !lists.All(candidates, hasKey) {
			continue // A node without the key takes any number of pods.
		}
		// Each copy of a template node has a hostname of its own, but shares every other label.
		most := nodes
		if !isPerNode(term) {
			most = min(countDomains(candidates, term.Key()), nodes)
		}
		bounds = append(bounds, Cause{Reason: OwnAntiAffinity, Bound: &Bound{MaxPods: most}, Term: term})
	}
	return bounds
}

func countDomains(candidates []candidateNode, key string) int {
	domains := map[string]bool{}
	for _, node := range candidates {
		domains[node.Labels[key]] = true
	}
	return len(domains)
}

// mergeCauses returns the causes of pods that have both a diagnosis and a bound. The bound comes first, since
// the pods would stay Pending for its reason even if whatever else is in the way had gone.
func mergeCauses(diagnosis, bound Cause) []Cause {
	switch {
	case isDetailOf(bound.Reason, diagnosis.Reason):
		diagnosis.Certain = bound.Certain
		return []Cause{diagnosis}
	case bound.Reason == diagnosis.Reason:
		bound.Others = diagnosis.Others
		return []Cause{bound}
	}
	return []Cause{bound, diagnosis}
}

// isDetailOf reports whether a diagnosis says the same as a bound, in more detail.
func isDetailOf(bound, diagnosis Reason) bool {
	switch bound {
	case SeveralReasons:
		return true // The bound knows only that there is no node.
	case NoRoom:
		return diagnosis == TooLarge
	case Skewed:
		return diagnosis == Skewed || diagnosis == TooFewDomains || diagnosis == UnusableDomain
	}
	return false
}
