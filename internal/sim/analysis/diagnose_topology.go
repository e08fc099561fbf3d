package analysis

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

func (e *examination) partnerCause() Reason {
	matching, terms := partners(e.sim.Cluster, e.pod.Owner.Workload)
	if len(terms) == 0 {
		return Mixed
	}
	e.Term = terms[0]
	e.TermOwner = e.pod.Owner.Workload
	e.Others = slices.DeleteFunc(matching, func(w *cluster.Workload) bool { return w == e.TermOwner })
	return PartnerElsewhere
}

// antiAffinityCause prefers a term that meets another workload's pods: without
// that, the pod would have had a node more.
func (e *examination) antiAffinityCause(nodes []scheduler.Obstacles) Reason {
	c := e.sim.Cluster
	barred := map[string]map[string]bool{}
	near := func(key string, other *scheduler.Node) bool {
		if barred[key] == nil {
			barred[key] = map[string]bool{}
			for _, o := range nodes {
				if value, has := o.Node.Labels[key]; has {
					barred[key][value] = true
				}
			}
		}
		value, has := other.Labels[key]
		return has && barred[key][value]
	}
	cause := Mixed
	meet := func(carrier, met *scheduler.Pod, node *scheduler.Node, foreign Reason) {
		owner := e.sim.PodOf(carrier).Owner.Workload
		other := e.sim.PodOf(met).Owner.Workload
		for _, term := range carrier.Terms {
			if !term.Anti || !term.Required || !near(term.Key(), node) || !c.Selects(&term.Scope, met.Pod) {
				continue
			}
			found := OwnAntiAffinity
			if !c.SameResource(owner, other) {
				found = foreign
				if c.Selects(&term.Scope, carrier.Pod) {
					found = CatchesOthers
				}
				e.addRival(carrier)
				e.addRival(met)
			}
			if cause == Mixed || cause == OwnAntiAffinity && found != cause {
				cause = found
				e.Term = term
				e.TermOwner = owner
			}
		}
	}
	for _, node := range e.sim.Scheduler.Nodes() {
		for _, other := range node.Pods {
			meet(&e.pod.Pod, other, node, Avoids)
			meet(other, &e.pod.Pod, node, Repelled)
		}
	}
	if cause == OwnAntiAffinity && len(nodes) < len(e.usable) {
		// It could go to a node without one of its own, but those are full.
		return e.roomCause(without(e.usable, scheduler.AntiAffinity|scheduler.Repelled))
	}
	return cause
}

func (e *examination) spreadCause(nodes []scheduler.Obstacles) Reason {
	refusing := slices.DeleteFunc(slices.Clone(e.spreads), func(state scheduler.SpreadState) bool {
		return !slices.ContainsFunc(
			nodes,
			func(o scheduler.Obstacles) bool { return state.Refuses[o.Node.Labels[state.Key()]] },
		)
	})
	for _, state := range refusing {
		e.Spread = state.Spread
		e.Domains = len(state.Domains)
		if len(state.Domains) < state.MinDomains() {
			return TooFewDomains
		}
		if e.findUnusable(state) {
			return UnusableDomain
		}
	}
	if len(refusing) == 0 {
		return Mixed
	}
	e.Spread, e.Domains, e.Domain = refusing[0].Spread, len(refusing[0].Domains), emptiest(refusing[0])[0]
	if len(refusing) > 1 {
		e.Clashing = refusing[1].Spread
	}
	return Skewed
}

// emptiest lists the domains with the fewest matching pods, by name.
func emptiest(state scheduler.SpreadState) []string {
	fewest := slices.Min(slices.Collect(maps.Values(state.Counts)))
	return slices.DeleteFunc(
		slices.Sorted(maps.Keys(state.Counts)),
		func(domain string) bool { return state.Counts[domain] > fewest },
	)
}

// findUnusable looks for an emptiest domain with no node that the pod may use.
func (e *examination) findUnusable(state scheduler.SpreadState) bool {
	s := e.sim.Scheduler
	for _, domain := range emptiest(state) {
		nodes := state.Domains[domain]
		if slices.ContainsFunc(nodes, func(n *scheduler.Node) bool { return s.View(e.pod.PodInfo).Allows(n) }) {
			continue
		}
		e.Domain, e.Node = domain, nodes[0].Node
		if taint := e.pod.Untolerated(nodes[0].Taints()); taint != nil && s.View(e.pod.PodInfo).Selects(nodes[0]) {
			e.Taint = *taint
		} else {
			e.Unselected = true
		}
		return true
	}
	return false
}
