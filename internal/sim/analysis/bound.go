package analysis

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Bound is the most pods of one workload that can be placed at once, whatever
// the order of arrival and the scheduler's tie-breaks.
type Bound struct {
	Most int
	// Nodes counts those that can take a pod, or could be added for one.
	Nodes int
}

// site is a node, or any number of like ones that a pool may add.
type site struct {
	*cluster.Node
	room   *cluster.Resources
	copies int
}

// tightest returns the cause with the lowest bound on a workload's pods. With
// acrossRevisions, it holds for old and new pods together. Where no node can
// take a pod at all, its reason is Mixed.
func (a *Analysis) tightest(run *scenario.WorkloadState, acrossRevisions bool) Cause {
	sites := a.sites(run)
	nodes := sum(sites, func(site) int { return 1 })
	if nodes == 0 {
		return Cause{Workload: run.Workload, Bound: &Bound{}}
	}
	terms := a.cluster.AvoidsItself(run.Workload, acrossRevisions)
	causes := antiAffinityBounds(terms, sites, nodes)
	if len(run.Pod.Ports) > 0 {
		causes = append(causes, Cause{Reason: PortTaken, Bound: &Bound{Most: nodes}, Port: &run.Pod.Ports[0]})
	}
	for _, mount := range a.sharedMounts(run) {
		if mount.Has(corev1.ReadWriteOncePod) {
			causes = append(causes, Cause{Reason: ClaimInUse, Bound: &Bound{Most: 1}, Mount: &mount})
		}
	}
	causes = append(causes, resourceBound(run.Pod, sites))
	causes = append(causes, a.spreadBounds(run, sites, terms, acrossRevisions)...)
	tightest := slices.MinFunc(causes, func(a, b Cause) int { return a.Bound.Most - b.Bound.Most })
	tightest.Workload = run.Workload
	tightest.TermOwner = run.Workload
	tightest.Bound.Nodes = nodes
	return tightest
}

// overrule puts a bound before a diagnosis: the pods would stay Pending for its
// reason even if whatever else was in the way had gone. Where the two agree, the
// diagnosis has more to tell.
func overrule(diagnosis, bound Cause) []Cause {
	agree := bound.Reason == Mixed || bound.Reason == NoRoom && diagnosis.Reason == TooLarge ||
		bound.Reason == Skewed && slices.Contains([]Reason{Skewed, TooFewDomains, UnusableDomain}, diagnosis.Reason)
	switch {
	case agree:
		diagnosis.Certain = bound.Certain
		return []Cause{diagnosis}
	case bound.Reason == diagnosis.Reason:
		bound.Others = diagnosis.Others
		return []Cause{bound}
	}
	return []Cause{bound, diagnosis}
}

// sites lists where the pods could go if only the fixed ones were in the way.
func (a *Analysis) sites(run *scenario.WorkloadState) []site {
	s := a.sim.Scheduler
	mounts := a.sharedMounts(run)
	eligible := s.View(run.PodInfo()).Eligibility()
	var sites []site
	for _, node := range eligible.Nodes {
		if !node.Added && hasKeys(run.Pod, node.Node) &&
			!slices.ContainsFunc(
				mounts,
				func(m cluster.Mount) bool { return !s.CanMount(m.PersistentVolumeClaim, node) },
			) {
			sites = append(sites, site{node.Node, &a.ground.room[node.Index], 1})
		}
	}
	for _, shape := range eligible.Templates {
		if hasKeys(run.Pod, shape) {
			sites = append(sites, site{shape, &shape.Allocatable, shape.Pool.MaxNewNodes})
		}
	}
	return sites
}

// sharedMounts lists the claims that confine every pod of the workload alike.
func (a *Analysis) sharedMounts(run *scenario.WorkloadState) []cluster.Mount {
	mounts := a.cluster.Storage.Mounts(run.Workload, run.Pod, run.FirstOrdinal)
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
	total := int64(0)
	best := map[*cluster.Pool]int64{}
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

func resourceBound(pod *cluster.Pod, sites []site) Cause {
	var shortages cluster.Shortages
	most := sum(sites, func(s site) int {
		count, scarcest := s.holds(pod)
		shortages.Note(scarcest)
		return count
	})
	return Cause{Reason: NoRoom, Bound: &Bound{Most: most}, Resource: shortages.Scarcest}
}

// antiAffinityBounds counts domains. A node without the key takes any number.
func antiAffinityBounds(terms []*cluster.Term, sites []site, nodes int) []Cause {
	var bounds []Cause
	for _, term := range terms {
		domains := map[string]bool{}
		unlabelled := false
		for _, s := range sites {
			value, has := s.Labels[term.Key()]
			domains[value] = true
			unlabelled = unlabelled || !has
		}
		switch {
		case unlabelled:
		case term.Key() == corev1.LabelHostname:
			bounds = append(bounds, Cause{Reason: OwnAntiAffinity, Bound: &Bound{Most: nodes}, Term: term})
		default:
			bounds = append(
				bounds,
				Cause{Reason: OwnAntiAffinity, Bound: &Bound{Most: min(len(domains), nodes)}, Term: term},
			)
		}
	}
	return bounds
}
