// Package scheduler places one pod at a time as the default kube-scheduler
// does: filters, scores and preemption. It knows no YAML and no findings.
package scheduler

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// Scheduler holds which pod is on which node, and which are waiting.
type Scheduler struct {
	Journal journal.Journal

	cluster *cluster.Cluster
	nodes   []*Node
	byName  map[string]*Node
	// states are by node index.
	states []State
	// bySlot is in an order that keeps like nodes together, and the next three are parallel to it.
	bySlot []*Node
	loads  []load
	// free is what is left of each node.
	free []room
	// rankings have the pods whose priority is known, the most important first.
	rankings [][]ranked
	// epoch changes whenever a node's state does.
	epoch int
	// joined counts the nodes that have come since the start.
	joined int
	// lowest is the lowest priority of any PodInfo.
	lowest int32

	topologies topologies
	groups     groupIndex
	views      map[string]*view
	fits       fitCache
	images     imageIndex
	volumes    volumeState
	queue      queue
	// moves are those of the open what-ifs, and undoLastMove is made once.
	moves        []move
	undoLastMove func()

	ties                      *rand.Rand
	exhaustive, limitsVolumes bool
	scratch                   cycle
	trial                     trial
	// reclaimable is nil until a pod first tries to preempt.
	reclaimable []*reclaimable
}

// Options change how nodes are chosen.
type Options struct {
	// Seed, unless 0, breaks ties at random instead of by node name.
	Seed uint64
	// Exhaustive takes no shortcut: every node is tried for every pod, and
	// every waiting pod after every change. The results are the same.
	Exhaustive bool
	// CountsNotes has an analysis only count the preemptions in events of nodes and zones.
	CountsNotes bool
	// Progress, if set, is told of each scenario that an analysis has played.
	Progress func(done, total int)
}

// New returns a scheduler with the cluster's nodes, all empty.
func New(c *cluster.Cluster, options Options) *Scheduler {
	s := &Scheduler{
		cluster: c, byName: make(map[string]*Node, len(c.Nodes)), views: map[string]*view{},
		lowest: math.MaxInt32, exhaustive: options.Exhaustive, topologies: newTopologies(c),
		groups: newGroupIndex(c), images: newImageIndex(c.Nodes), volumes: newVolumeState(),
	}
	s.trial.spent = make([]int, len(c.Budgets))
	s.undoLastMove = s.undoMove
	if options.Seed != 0 {
		s.ties = rand.New(rand.NewPCG(options.Seed, options.Seed))
	}
	for _, node := range c.Nodes {
		state := Ready
		if node.Unreachable() {
			state = Unreachable
		}
		s.addNode(node, state)
	}
	s.limitsVolumes = slices.ContainsFunc(
		slices.Concat(c.Nodes, c.Shapes()),
		func(node *cluster.Node) bool { return len(node.AttachLimits) > 0 },
	)
	slices.SortStableFunc(s.bySlot, func(a, b *Node) int { return a.likeness - b.likeness })
	for slot, node := range s.bySlot {
		node.slot = slot
		s.measure(node)
	}
	return s
}

// WhatIf runs play and then takes back all that it changed. No pod may be
// ready to be tried, before or after play.
func (s *Scheduler) WhatIf(play func()) {
	s.Journal.Begin()
	mark := s.fits.mark()
	play()
	s.Journal.Rollback()
	s.fits.rewind(s, mark)
}

// Choose returns the node that the pod would be bound to, or nil.
func (s *Scheduler) Choose(pod *Pod) *Node {
	if name := pod.Spec.NodeName; name != "" {
		return s.namedNode(name)
	}
	if !s.exhaustive && !s.viewOf(pod.PodInfo).toleratesClosed && !s.HasRoom(pod) {
		return nil
	}
	c := s.begin(pod)
	defer c.end()
	c.prepareScores()
	feasible := c.feasible(c.candidates(true))
	switch len(feasible) {
	case 0:
		return nil
	case 1:
		return feasible[0].node
	}
	c.score(feasible)
	best, equals := &feasible[0], 1
	for i := 1; i < len(feasible); i++ {
		switch other := &feasible[i]; {
		case other.total > best.total:
			best, equals = other, 1
		case other.total == best.total:
			equals++
			if s.winsTie(other.node, best.node, equals) {
				best = other
			}
		}
	}
	return best.node
}

// Fits reports whether a node passes every filter for the pod.
func (s *Scheduler) Fits(pod *Pod, node *Node) bool {
	c := s.begin(pod)
	defer c.end()
	return pod.Spec.NodeName == "" && node.State() != Absent && c.filter(node) == 0
}

// Shuffle reorders n things at random if ties are broken so, and else not at all.
func (s *Scheduler) Shuffle(n int, swap func(i, j int)) {
	if s.ties != nil {
		s.ties.Shuffle(n, swap)
	}
}

// winsTie decides between the nth of equally good nodes and the best so far.
func (s *Scheduler) winsTie(node, best *Node, nth int) bool {
	if s.ties != nil {
		return s.ties.IntN(nth) == 0
	}
	return node.precedence < best.precedence
}

// namedNode serves a pod that bypasses the scheduler. Only the node's limit on
// pods holds it back, which keeps an absurd replica count finite.
func (s *Scheduler) namedNode(name string) *Node {
	if node := s.byName[name]; node != nil && node.State() != Absent && node.Used.Pods < node.Allocatable.Pods {
		return node
	}
	return nil
}
