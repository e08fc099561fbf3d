// Package scheduler places one pod at a time as the default kube-scheduler does, with
// its filters, scores, preemption and queue. It knows no YAML and no findings.
//
// plugins.go has the table of plugins, and each plugin has a file that starts with plugin_.
// cycle.go runs them for one pod. The files that start with index_ keep counts and caches
// up to date, so that a cycle visits few nodes and no other pod.
package scheduler

import (
	"math"
	"math/rand/v2"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// Scheduler holds which pod is on which node, and which pods are waiting.
type Scheduler struct {
	Journal journal.Journal

	cluster *cluster.Cluster
	plugins pluginSet
	queue   queue
	// ties is nil unless ties are broken at random.
	ties       *rand.Rand
	exhaustive bool

	// nodes and states are by node index.
	nodes  []*Node
	states []State
	byName map[string]*Node
	// epoch changes whenever a node's state does.
	epoch int
	// joined counts the nodes that have been added since the start.
	joined int

	// bySlot has the nodes in an order that keeps like ones together. The next three are parallel to it.
	bySlot []*Node
	loads  []load
	free   []room
	// rankings have each node's pods of known priority, the most important first.
	rankings [][]rankedPod
	// reclaimable is nil until a pod first tries to preempt.
	reclaimable    []*reclaimable
	lowestPriority int32

	topologies topologies
	groups     groupIndex
	views      map[string]*View
	fits       fitCache
	volumes    volumeIndex
	devices    deviceIndex

	// moves are those of the open what-ifs. undoLastMove is a method value, which is made once.
	moves        []move
	undoLastMove func()
	// cycle and dryRun are reused for every pod.
	cycle  cycle
	dryRun dryRun
}

// Options change how nodes are chosen.
type Options struct {
	// Seed, unless it is 0, breaks ties at random instead of by node name.
	Seed uint64
	// Exhaustive takes no shortcut: every node is tried for every pod, and every
	// waiting pod after every change. The results are the same.
	Exhaustive bool
}

// New returns a scheduler with the cluster's nodes, all empty.
func New(c *cluster.Cluster, options Options) *Scheduler {
	s := &Scheduler{
		cluster:        c,
		exhaustive:     options.Exhaustive,
		byName:         make(map[string]*Node, len(c.Nodes)),
		lowestPriority: math.MaxInt32,
		topologies:     newTopologies(c),
		groups:         newGroupIndex(c),
		views:          map[string]*View{},
		volumes:        newVolumeIndex(),
		devices:        newDeviceIndex(c),
	}
	s.plugins = newPluginSet(s)
	s.queue.retriesAlways = options.Exhaustive
	s.dryRun.disruptions = make([]int, len(c.Budgets))
	s.undoLastMove = s.undoMove
	if options.Seed != 0 {
		s.ties = rand.New(rand.NewPCG(options.Seed, options.Seed))
	}
	s.addInventoryNodes()
	s.holdUnheldClaims()
	return s
}

// WhatIf runs play and then takes back all that it changed. No pod may be
// ready to be tried, before or after play.
func (s *Scheduler) WhatIf(play func()) {
	s.Journal.Begin()
	s.fits.beginWhatIf()
	play()
	s.Journal.Rollback()
	s.fits.endWhatIf(s)
}

// Choose returns the node that the pod would be bound to, or nil.
func (s *Scheduler) Choose(pod *Pod) *Node {
	if s.Withheld(pod) != 0 {
		return nil
	}
	if name := pod.Spec.NodeName; name != "" {
		return s.namedNode(name)
	}
	// HasRoom looks only at nodes that are Ready.
	if !s.exhaustive && !s.View(pod.PodInfo).toleratesNotReady && !s.HasRoom(pod) {
		return nil
	}
	c := s.begin(pod)
	defer c.end()
	c.preScore()
	feasible := c.feasible(c.candidates())
	switch len(feasible) {
	case 0:
		return nil
	case 1:
		return feasible[0].node
	}
	c.score(feasible)
	return s.best(feasible)
}

func (s *Scheduler) best(scored []candidate) *Node {
	best, equals := &scored[0], 1
	for i := 1; i < len(scored); i++ {
		switch other := &scored[i]; {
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

// winsTie decides between the nth of equally good nodes and the best so far.
func (s *Scheduler) winsTie(node, best *Node, nth int) bool {
	if s.ties != nil {
		return s.ties.IntN(nth) == 0
	}
	return node.precedence < best.precedence
}

// Shuffle reorders n things at random if ties are broken at random, and otherwise leaves them.
func (s *Scheduler) Shuffle(n int, swap func(i, j int)) {
	if s.ties != nil {
		s.ties.Shuffle(n, swap)
	}
}

// namedNode serves a pod that bypasses the scheduler. Only the node's limit on
// pods holds it back, which keeps an absurd replica count finite.
func (s *Scheduler) namedNode(name string) *Node {
	node := s.byName[name]
	if node == nil || node.state == Absent || node.Used.Pods >= node.Allocatable.Pods {
		return nil
	}
	return node
}

// Fits reports whether a node passes every filter for the pod.
func (s *Scheduler) Fits(pod *Pod, node *Node) bool {
	c := s.begin(pod)
	defer c.end()
	return pod.Spec.NodeName == "" && node.state != Absent && c.filter(node) == 0
}

// WouldFit reports whether a pod could be placed on a spare node, once that is
// added and runs the given DaemonSet pods.
func (s *Scheduler) WouldFit(pod *Pod, spare *Node, daemons []*Pod) bool {
	if pod.Spec.NodeName != "" || !s.View(pod.PodInfo).AllowsWhenReady(spare) {
		return false
	}
	s.setState(spare, Ready)
	defer s.setState(spare, Absent)
	c := s.begin(pod)
	defer c.end()

	added := *spare
	added.Pods = daemons
	added.Used = resources.List{}
	for _, daemon := range daemons {
		placed := *daemon
		placed.Node = spare
		added.count(&placed, 1)
		c.countPod(&placed, 1)
	}
	return c.firstReason(c.filters, &added) == 0
}
