package scenario

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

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
	// barred tell the nodes that cannot be had, such as those of a lost zone.
	barred []func(*cluster.Node) bool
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
		if !pool.Elastic && (pool.MaxNewNodes == 0 || pod.Expendable()) {
			continue
		}
		shapes, left := s.openShapes(pool)
		for _, shape := range shapes {
			if !s.Scheduler.View(pod.PodInfo).AllowsTemplate(shape) {
				continue
			}
			spare := s.spare(shape)
			daemons := s.daemonsFor(spare)
			if len(left) > 0 {
				spare.Allocatable = sizeWithin(left, shape.Allocatable, s.demand(pod, daemons))
			}
			if s.Scheduler.WouldFit(&pod.Pod, spare, daemons) {
				s.add(spare)
				return spare
			}
		}
	}
	return nil
}

// demand is what a new node is wanted for: its DaemonSets, and as many of the workload's pods as may join.
func (s *Simulation) demand(pod *Pod, daemons []*scheduler.Pod) (sum cluster.Resources) {
	pods := max(pod.Owner.replicas-pod.Owner.Updated(), 1)
	if pod.Owner.KnownByPods() || s.Cluster.Exclusion(pod.Owner.Workload, false) != nil ||
		slices.ContainsFunc(pod.Spreads, (*cluster.Spread).Hard) {
		pods = 1
	}
	sum.Add(&pod.Requests, int64(min(pods, 100)))
	for _, daemon := range daemons {
		sum.Add(&daemon.Requests, 1)
	}
	return sum
}

// sizeWithin keeps a node within what its pool's limits leave. As they run short, it
// is only as large as the demand, in whole cores and gibibytes, so that more can follow.
func sizeWithin(left []cluster.Amount, usual, demand cluster.Resources) cluster.Resources {
	const plenty = 16
	size := usual.Clone()
	for _, limit := range left {
		amount := size.Get(limit.Name)
		if unit := map[corev1.ResourceName]int64{corev1.ResourceCPU: 1000, corev1.ResourceMemory: 1 << 30}[limit.Name]; unit > 0 &&
			limit.Value < plenty*amount {
			amount = min(amount, (max(demand.Get(limit.Name), 1)+unit-1)/unit*unit)
		}
		size.Accumulate(limit.Name, min(amount, max(limit.Value, 0))-size.Get(limit.Name))
	}
	return size
}

// openShapes lists what a pool can add now, its emptiest zone first, and what its limits leave.
func (s *Simulation) openShapes(pool *cluster.Pool) ([]*cluster.Node, []cluster.Amount) {
	size := 0
	left := slices.Clone(pool.Limits)
	inZone := map[string]int{}
	for _, node := range s.Scheduler.Nodes() {
		if node.Pool != pool || node.State() == scheduler.Absent {
			continue
		}
		size++
		inZone[node.Zone()]++
		for i := range left {
			left[i].Value -= node.Allocatable.Get(left[i].Name)
		}
	}
	if size >= len(pool.Nodes)+pool.MaxNewNodes {
		return nil, left
	}
	shapes := slices.DeleteFunc(slices.Clone(pool.TemplateNodes), func(shape *cluster.Node) bool {
		return slices.ContainsFunc(s.growth.barred, func(barred func(*cluster.Node) bool) bool { return barred(shape) })
	})
	rank := func(shape *cluster.Node) int {
		if shape.Guessed {
			return kube.MostNodes + inZone[shape.Zone()]
		}
		return inZone[shape.Zone()]
	}
	slices.SortStableFunc(shapes, func(a, b *cluster.Node) int { return cmp.Compare(rank(a), rank(b)) })
	return shapes, left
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
		g.spares = map[*cluster.Node][]*scheduler.Node{}
		g.names = map[string]int{}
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
	node := s.Scheduler.Spare(shape.Named(name), shape)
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
		if info := run.current.info; !run.absent && run.Pod.Spec.NodeName == "" &&
			s.Scheduler.View(info).AllowsWhenReady(spare) {
			daemons = append(daemons, &scheduler.Pod{PodInfo: info})
		}
	}
	return daemons
}

func (s *Simulation) add(node *scheduler.Node) {
	journal.Append(s.journal, &s.growth.added, node)
	s.join(node)
}

// Add adds a node of a shape, whatever its pool allows, and lets the cluster settle.
func (s *Simulation) Add(shape *cluster.Node) {
	s.add(s.spare(shape))
	s.settle()
}

func (s *Simulation) join(node *scheduler.Node) {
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
