// Package proof bounds how many pods of a workload can run, whatever the order
// of arrival and the scheduler's tie-breaks. A placement finding is an error
// only on the strength of such a bound.
//
// The bounds take the inventory as it is declared, and DaemonSets as running
// where the simulation put them, since they come with the nodes.
package proof

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Kind is what a bound rests on.
type Kind int

// The kinds, from the most specific to the least.
const (
	// Nowhere: no node can take a pod, even when it is empty.
	Nowhere Kind = iota
	AntiAffinity
	HostPort
	// Claim: a ReadWriteOncePod claim serves one pod.
	Claim
	Resources
	Spread
)

// Bound is the most pods of one workload that can be placed at once.
type Bound struct {
	Kind Kind
	Most int
	// Nodes counts those that can take a pod, or could be added for one.
	Nodes    int
	Term     *cluster.Term
	Spread   *cluster.Spread
	Resource corev1.ResourceName
}

// Prover finds bounds on one applied simulation.
type Prover struct {
	sim *scenario.Simulation
	// nodes are the inventory's, and room what each has beside the pods that
	// nothing can move.
	nodes  []*scheduler.Node
	room   []cluster.Resources
	shapes []*cluster.Node
	threat int64
	pools  map[*scheduler.Eligibility]*Oversubscription
}

// New returns a prover. It must be made, and used, outside any what-if.
func New(sim *scenario.Simulation) *Prover {
	p := &Prover{sim: sim, nodes: sim.Scheduler.Nodes()[:len(sim.Cluster.Nodes)], shapes: sim.Cluster.Shapes(),
		threat: highestThreat(sim.Cluster), pools: map[*scheduler.Eligibility]*Oversubscription{}}
	for _, node := range p.nodes {
		room := node.Allocatable.Clone()
		for _, bound := range node.Pods {
			pod := sim.PodOf(bound)
			if (pod.Resident != nil || pod.Run.Controller == cluster.DaemonSet) && int64(pod.Priority) >= p.threat && !pod.Unranked {
				room.Add(&pod.Requests, -1)
			}
		}
		p.room = append(p.room, room)
	}
	return p
}

// highestThreat is the priority below which a pod might be preempted.
func highestThreat(c *cluster.Cluster) int64 {
	threat := int64(math.MinInt32)
	for _, w := range c.Workloads {
		switch {
		case !w.Simulated() || w.Controller == cluster.DaemonSet:
		case w.Pod.Unranked:
			return math.MaxInt64
		case w.Pod.Preempts:
			threat = max(threat, int64(w.Pod.Priority))
		}
	}
	return threat
}

// site is a node, or any number of like ones that a pool may add.
type site struct {
	*cluster.Node
	room   *cluster.Resources
	copies int
}

// Tightest returns the lowest bound on a workload's pods. With
// acrossRevisions, it holds for old and new pods together.
func (p *Prover) Tightest(run *scenario.Run, acrossRevisions bool) Bound {
	sites := p.sites(run)
	nodes := sum(sites, func(site) int { return 1 })
	if nodes == 0 {
		return Bound{Kind: Nowhere}
	}
	terms := p.sim.Cluster.AvoidsItself(run.Workload, acrossRevisions)
	bounds := antiAffinityBounds(terms, sites, nodes)
	if len(run.Pod.Ports) > 0 {
		bounds = append(bounds, Bound{Kind: HostPort, Most: nodes})
	}
	if slices.ContainsFunc(p.sharedMounts(run), func(m cluster.Mount) bool { return m.Has(corev1.ReadWriteOncePod) }) {
		bounds = append(bounds, Bound{Kind: Claim, Most: 1})
	}
	bounds = append(bounds, resourceBound(run.Pod, sites))
	bounds = append(bounds, p.spreadBounds(run, sites, terms, acrossRevisions)...)
	tightest := slices.MinFunc(bounds, func(a, b Bound) int { return a.Most - b.Most })
	tightest.Nodes = nodes
	return tightest
}

// Unpreemptible reports whether no workload of the unit outranks this one.
func (p *Prover) Unpreemptible(w *cluster.Workload) bool {
	return !w.Pod.Unranked && int64(w.Pod.Priority) >= p.threat
}

// CouldUse reports whether one of the inventory's nodes that suit could take a
// pod of the workload, were it not for the pods that can move.
func (p *Prover) CouldUse(run *scenario.Run, suits func(*scheduler.Node) bool) bool {
	mounts := p.sharedMounts(run)
	for i, node := range p.nodes {
		if suits(node) && p.admits(run, mounts, node) {
			if count, _ := p.room[i].Holds(&run.Pod.Requests); count > 0 {
				return true
			}
		}
	}
	return false
}

func (p *Prover) admits(run *scenario.Run, mounts []cluster.Mount, node *scheduler.Node) bool {
	s := p.sim.Scheduler
	return s.Welcomes(run.PodInfo(), node) && hasKeys(run.Pod, node.Node) &&
		!slices.ContainsFunc(mounts, func(m cluster.Mount) bool { return !s.CanMount(m.Claim, node) })
}

// sites lists where the pods could go if no other pod were in the way.
func (p *Prover) sites(run *scenario.Run) []site {
	s, info := p.sim.Scheduler, run.PodInfo()
	mounts := p.sharedMounts(run)
	var sites []site
	for i, node := range p.nodes {
		if p.admits(run, mounts, node) {
			sites = append(sites, site{node.Node, &p.room[i], 1})
		}
	}
	for _, shape := range p.shapes {
		if s.WelcomesShape(info, shape) && hasKeys(run.Pod, shape) {
			sites = append(sites, site{shape, &shape.Allocatable, shape.Pool.Room})
		}
	}
	return sites
}

// sharedMounts lists the claims that confine every pod of the workload alike.
func (p *Prover) sharedMounts(run *scenario.Run) []cluster.Mount {
	mounts := p.sim.Cluster.Storage.Mounts(run.Workload, run.Pod, run.FirstOrdinal)
	// A pod's own claim may be bound elsewhere than its neighbour's.
	return slices.DeleteFunc(mounts, func(m cluster.Mount) bool {
		return m.Own && (m.Has(corev1.ReadWriteOncePod) || run.Replicas > 1 && (m.Volume != nil || m.Object != nil))
	})
}

// hasKeys reports whether a node has the labels that hard constraints need.
func hasKeys(pod *cluster.Pod, node *cluster.Node) bool {
	lacks := func(key string) bool { _, has := node.Labels[key]; return !has }
	return !slices.ContainsFunc(pod.Spreads, func(s *cluster.Spread) bool { return s.Hard() && lacks(s.Key()) }) &&
		!slices.ContainsFunc(pod.Terms, func(t *cluster.Term) bool { return t.Required && !t.Anti && lacks(t.Key()) })
}

// plenty is more pods than any workload can ask for.
const plenty = math.MaxInt32

// sum adds up a number over sites. A pool's shapes share its room, so only the
// best of them counts.
func sum(sites []site, each func(site) int) int {
	total, best := int64(0), map[*cluster.Pool]int64{}
	for _, s := range sites {
		if value := int64(each(s)) * int64(s.copies); s.Added {
			best[s.Pool] = max(best[s.Pool], value)
		} else {
			total += value
		}
	}
	for _, value := range best {
		total += value
	}
	return int(min(total, plenty))
}

func (s site) holds(pod *cluster.Pod) (int, corev1.ResourceName) {
	count, scarcest := s.room.Holds(&pod.Requests)
	return int(min(count, plenty)), scarcest
}

func resourceBound(pod *cluster.Pod, sites []site) Bound {
	bound, votes := Bound{Kind: Resources}, map[corev1.ResourceName]int{}
	bound.Most = sum(sites, func(s site) int {
		count, scarcest := s.holds(pod)
		if votes[scarcest]++; votes[scarcest] > votes[bound.Resource] {
			bound.Resource = scarcest
		}
		return count
	})
	return bound
}

// antiAffinityBounds counts domains. A node without the key takes any number.
func antiAffinityBounds(terms []*cluster.Term, sites []site, nodes int) []Bound {
	var bounds []Bound
	for _, term := range terms {
		domains, unlabelled := map[string]bool{}, false
		for _, s := range sites {
			value, has := s.Labels[term.Key()]
			domains[value], unlabelled = true, unlabelled || !has
		}
		switch {
		case unlabelled:
		case term.Key() == corev1.LabelHostname:
			bounds = append(bounds, Bound{Kind: AntiAffinity, Most: nodes, Term: term})
		default:
			bounds = append(bounds, Bound{Kind: AntiAffinity, Most: min(len(domains), nodes), Term: term})
		}
	}
	return bounds
}
