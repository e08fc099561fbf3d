package scenario

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// nodeAutoscaler is the state of the Cluster Autoscaler, Karpenter and their like.
type nodeAutoscaler struct {
	// spares holds the nodes made from each template node, in use or Absent. They
	// outlive a what-if, since the scheduler cannot forget a node.
	spares map[*cluster.Node][]*scheduler.Node
	// lastNumber is that of the last node name with each prefix.
	lastNumber map[string]int
	added      []*scheduler.Node
	// outages each report whether they make a template node unavailable, as a lost zone does.
	outages []func(template *cluster.Node) bool
}

func (a *nodeAutoscaler) isUnavailable(template *cluster.Node) bool {
	for _, affects := range a.outages {
		if affects(template) {
			return true
		}
	}
	return false
}

// Added lists the nodes that autoscalers have added.
func (s *Simulation) Added() []*scheduler.Node { return s.autoscaler.added }

// AddedModelNodes is Added as the model has them.
func (s *Simulation) AddedModelNodes() []*cluster.Node {
	nodes := make([]*cluster.Node, len(s.autoscaler.added))
	for i, node := range s.autoscaler.added {
		nodes[i] = node.Node
	}
	return nodes
}

// AddNode adds a node like a template node, whatever its pool allows, and lets the cluster settle.
func (s *Simulation) AddNode(template *cluster.Node) {
	s.addSpare(s.spareOf(template))
	s.settle()
}

// scaleUpFor adds a node that the pod fits, if a pool can, and returns it.
func (s *Simulation) scaleUpFor(pod *Pod) *scheduler.Node {
	if pod.PinnedNode != nil || len(s.autoscaler.added) >= kube.MostNodes {
		return nil
	}
	for _, pool := range s.Cluster.Pools {
		scalesForPod := pool.Elastic || pool.MaxNewNodes != 0 && !pod.Expendable()
		if !scalesForPod {
			continue
		}
		if node := s.spareThatFits(pod, pool); node != nil {
			s.addSpare(node)
			return node
		}
	}
	return nil
}

// spareThatFits returns a node that the pool could add for the pod, or nil.
func (s *Simulation) spareThatFits(pod *Pod, pool *cluster.Pool) *scheduler.Node {
	templates, limitsLeft := s.availableTemplates(pool)
	for _, template := range templates {
		if !s.Scheduler.View(pod.PodInfo).AllowsTemplate(template) {
			continue
		}
		spare := s.spareOf(template)
		daemons := s.daemonsFor(spare)
		if len(limitsLeft) > 0 {
			spare.Allocatable = sizeWithin(limitsLeft, template.Allocatable, s.demand(pod, daemons))
		}
		if s.Scheduler.WouldFit(&pod.Pod, spare, daemons) {
			return spare
		}
	}
	return nil
}

// demand is what a new node is wanted for: its DaemonSets, and as many of the workload's pods as may share it.
func (s *Simulation) demand(pod *Pod, daemons []*scheduler.Pod) (sum resources.List) {
	const maxPodsOnNode = 100
	owner := pod.Owner
	pods := max(owner.replicas-owner.Updated(), 1)
	if owner.KnownByPods() || s.avoidsSiblings(pod) {
		pods = 1
	}
	sum.Add(&pod.Requests, int64(min(pods, maxPodsOnNode)))
	for _, daemon := range daemons {
		sum.Add(&daemon.Requests, 1)
	}
	return sum
}

func (s *Simulation) avoidsSiblings(pod *Pod) bool {
	hasExclusion := s.Cluster.Exclusion(pod.Owner.Workload, false) != nil
	return hasExclusion || slices.ContainsFunc(pod.Spreads, (*podspec.Spread).Hard)
}

// sizeWithin keeps a node within what its pool's limits leave. As they run short, it
// is only as large as the demand, in whole cores and gibibytes, so that more can follow.
func sizeWithin(limitsLeft []resources.Amount, usual, demand resources.List) resources.List {
	const plentyOfNodes = 16
	size := usual.Clone()
	for _, left := range limitsLeft {
		amount := size.Get(left.Name)
		runsShort := left.Value < plentyOfNodes*amount
		if unit := wholeUnit(left.Name); unit > 0 && runsShort {
			units := (max(demand.Get(left.Name), 1) + unit - 1) / unit
			amount = min(amount, units*unit)
		}
		amount = min(amount, max(left.Value, 0))
		size.Accumulate(left.Name, amount-size.Get(left.Name))
	}
	return size
}

// wholeUnit is a core or a gibibyte, and 0 for any other resource.
func wholeUnit(name corev1.ResourceName) int64 {
	switch name {
	case corev1.ResourceCPU:
		return 1000
	case corev1.ResourceMemory:
		return 1 << 30
	}
	return 0
}

// availableTemplates lists what a pool can add now, its emptiest zone first, and what its limits leave.
func (s *Simulation) availableTemplates(pool *cluster.Pool) (templates []*cluster.Node, limitsLeft []resources.Amount) {
	size := 0
	limitsLeft = slices.Clone(pool.Limits)
	inZone := map[string]int{}
	for _, node := range s.Scheduler.Nodes() {
		if node.Pool != pool || node.State() == scheduler.Absent {
			continue
		}
		size++
		inZone[node.Zone()]++
		for i := range limitsLeft {
			limitsLeft[i].Value -= node.Allocatable.Get(limitsLeft[i].Name)
		}
	}
	if size >= len(pool.Nodes)+pool.MaxNewNodes {
		return nil, limitsLeft
	}
	rank := func(template *cluster.Node) int {
		if template.InGuessedZone {
			// It comes after all that are known.
			return kube.MostNodes + inZone[template.Zone()]
		}
		return inZone[template.Zone()]
	}
	templates = slices.DeleteFunc(slices.Clone(pool.TemplateNodes), s.autoscaler.isUnavailable)
	slices.SortStableFunc(templates, func(a, b *cluster.Node) int { return cmp.Compare(rank(a), rank(b)) })
	return templates, limitsLeft
}

// spareOf returns an unused node like a template node.
func (s *Simulation) spareOf(template *cluster.Node) *scheduler.Node {
	a := &s.autoscaler
	for _, node := range a.spares[template] {
		if node.State() == scheduler.Absent && !slices.Contains(a.added, node) {
			return node
		}
	}
	if a.spares == nil {
		a.spares = map[*cluster.Node][]*scheduler.Node{}
		a.lastNumber = map[string]int{}
	}
	node := s.Scheduler.Spare(template.Named(s.newNodeName(template)), template)
	a.spares[template] = append(a.spares[template], node)
	return node
}

func (s *Simulation) newNodeName(template *cluster.Node) string {
	prefix := template.Pool.Name + "-new"
	if zone := template.Zone(); zone != "" {
		prefix += "-" + zone
	}
	for {
		s.autoscaler.lastNumber[prefix]++
		name := fmt.Sprintf("%s-%d", prefix, s.autoscaler.lastNumber[prefix])
		if s.Scheduler.Node(name) == nil {
			return name
		}
	}
}

// daemonsFor returns stand-ins for the DaemonSet pods that a new node would get.
func (s *Simulation) daemonsFor(spare *scheduler.Node) []*scheduler.Pod {
	var daemons []*scheduler.Pod
	for _, daemon := range spare.Daemons {
		daemons = append(daemons, &scheduler.Pod{PodInfo: s.existingInfo(daemon)})
	}
	for _, state := range s.daemonSets {
		if state.absent || state.Pod.Spec.NodeName != "" {
			continue
		}
		if info := state.current.info; s.Scheduler.View(info).AllowsWhenReady(spare) {
			daemons = append(daemons, &scheduler.Pod{PodInfo: info})
		}
	}
	return daemons
}

func (s *Simulation) addSpare(node *scheduler.Node) {
	journal.Append(s.journal, &s.autoscaler.added, node)
	s.join(node)
}

// join makes a new node Ready. Its DaemonSet pods are on it before anything else can take their room.
func (s *Simulation) join(node *scheduler.Node) {
	s.Scheduler.SetState(node, scheduler.Ready)
	s.addPoolDaemons(node)
	for _, state := range s.daemonSets {
		daemons := state.controller.(*daemonSet)
		daemons.addNode(s, state, node)
		daemons.sync(s, state)
		n := daemons.byNode[node]
		hasPod := n != nil && n.current != nil
		if hasPod && s.Scheduler.Choose(&n.current.Pod) != nil {
			s.bind(n.current, node, startsNow)
		}
	}
}
