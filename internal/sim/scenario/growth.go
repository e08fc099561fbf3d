package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// growth is the state of the node autoscalers.
type growth struct {
	// spares holds the nodes made from each shape, in use or Absent.
	spares map[*cluster.Node][]*scheduler.Node
	names  map[string]int
	added  []*scheduler.Node
	// lostZone is where no node can be added.
	lostZone string
}

// Added lists the nodes that autoscalers have added.
func (s *Simulation) Added() []*scheduler.Node { return s.growth.added }

// AddedNodes is Added as the model has them.
func (s *Simulation) AddedNodes() []*cluster.Node {
	nodes := make([]*cluster.Node, len(s.growth.added))
	for i, node := range s.growth.added {
		nodes[i] = node.Node
	}
	return nodes
}

// growFor adds a node that the pod fits, if a pool can, and returns it.
func (s *Simulation) growFor(pod *Pod) *scheduler.Node {
	if pod.Pin != nil || len(s.growth.added) >= kube.MostNodes {
		return nil
	}
	for _, pool := range s.Cluster.Pools {
		if pool.Room == 0 {
			continue
		}
		shapes, allowance := s.openShapes(pool)
		for _, shape := range shapes {
			spare := s.spare(shape)
			if pool.Elastic {
				spare.Allocatable.CPU = max(min(shape.Allocatable.CPU, allowance.CPU), 0)
				spare.Allocatable.Memory = max(min(shape.Allocatable.Memory, allowance.Memory), 0)
			}
			if s.Scheduler.WouldFit(&pod.Pod, spare, s.daemonsFor(spare)) {
				s.add(spare)
				return spare
			}
		}
	}
	return nil
}

// openShapes lists what a pool can add now, its emptiest zone first, and how
// much an elastic pool may still add.
func (s *Simulation) openShapes(pool *cluster.Pool) ([]*cluster.Node, cluster.Resources) {
	size, allowance, inZone := 0, pool.Allowance.Clone(), map[string]int{}
	for _, node := range s.Scheduler.Nodes() {
		if node.Pool != pool {
			continue
		}
		present := node.State() != scheduler.Absent
		if present {
			size++
			inZone[node.Zone()]++
		}
		if present && node.Added {
			allowance.Add(&node.Allocatable, -1)
		} else if !present && !node.Added {
			allowance.Add(&node.Allocatable, 1)
		}
	}
	if size >= len(pool.Nodes)+pool.Room {
		return nil, allowance
	}
	shapes := slices.DeleteFunc(slices.Clone(pool.Shapes), func(shape *cluster.Node) bool {
		return s.growth.lostZone != "" && shape.Zone() == s.growth.lostZone
	})
	slices.SortStableFunc(shapes, func(a, b *cluster.Node) int { return cmp.Compare(inZone[a.Zone()], inZone[b.Zone()]) })
	return shapes, allowance
}

// spare returns an unused node of a shape. Spares outlive a what-if, since the
// scheduler cannot forget a node.
func (s *Simulation) spare(shape *cluster.Node) *scheduler.Node {
	g := &s.growth
	for _, node := range g.spares[shape] {
		if node.State() == scheduler.Absent && !slices.Contains(g.added, node) {
			return node
		}
	}
	if g.spares == nil {
		g.spares, g.names = map[*cluster.Node][]*scheduler.Node{}, map[string]int{}
	}
	prefix := shape.Pool.Name + "-new"
	if zone := shape.Zone(); zone != "" {
		prefix += "-" + zone
	}
	var name string
	for name == "" || s.Scheduler.Node(name) != nil {
		g.names[prefix]++
		name = fmt.Sprintf("%s-%d", prefix, g.names[prefix])
	}
	node := s.Scheduler.Spare(shape.Named(name))
	g.spares[shape] = append(g.spares[shape], node)
	return node
}

// daemonsFor returns stand-ins for the DaemonSet pods that a new node would get.
func (s *Simulation) daemonsFor(spare *scheduler.Node) []*scheduler.Pod {
	var daemons []*scheduler.Pod
	for _, daemon := range spare.Daemons {
		daemons = append(daemons, &scheduler.Pod{PodInfo: s.residentInfo(daemon)})
	}
	for _, run := range s.daemonSets {
		if info := run.current.info; !run.absent && run.Pod.Spec.NodeName == "" && s.Scheduler.WouldWelcome(info, spare) {
			daemons = append(daemons, &scheduler.Pod{PodInfo: info})
		}
	}
	return daemons
}

func (s *Simulation) add(node *scheduler.Node) {
	journal.Append(s.journal, &s.growth.added, node)
	s.Scheduler.SetState(node, scheduler.Ready)
	s.seatDaemons(node)
	for _, run := range s.daemonSets {
		daemons := run.controller.(*daemonSet)
		daemons.consider(s, run, node)
		daemons.sync(s, run)
		// They are on the node before anything else can take their room.
		if p := daemons.byNode[node]; p != nil && p.fresh != nil && s.Scheduler.Choose(&p.fresh.Pod) != nil {
			s.bind(p.fresh, node, 0)
		}
	}
}
