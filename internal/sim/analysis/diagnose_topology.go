package analysis

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// partnerReason is for a pod whose required affinity no usable node satisfies.
func (d *diagnoser) partnerReason() Reason {
	partners, terms := partnersOf(d.sim.Cluster, d.Workload)
	if len(terms) == 0 {
		return SeveralReasons
	}
	d.Term = terms[0]
	d.TermOwner = d.Workload
	d.Others = lists.Without(partners, d.Workload)
	return PartnerElsewhere
}

// antiAffinityReason finds the term that bars some nodes, whether the pod has it or a placed pod does.
func (d *diagnoser) antiAffinityReason(barred []scheduler.Obstacles) Reason {
	search := antiAffinitySearch{
		diagnoser:     d,
		barred:        barred,
		barredDomains: map[string]map[string]bool{},
		found:         SeveralReasons,
	}
	for _, node := range d.sim.Scheduler.Nodes() {
		for _, placed := range node.Pods {
			search.checkTerms(&d.pod.Pod, placed, node, AvoidsOthers)
			search.checkTerms(placed, &d.pod.Pod, node, AvoidedByOthers)
		}
	}
	if search.found == OwnAntiAffinity && len(barred) < len(d.usable) {
		// It could go to a node without one of its own pods, but those are full.
		return d.roomReason(notRefusedFor(d.usable, scheduler.AntiAffinity|scheduler.ExistingPodsAntiAffinity))
	}
	return search.found
}

// antiAffinitySearch goes through the placed pods. It keeps the first term that involves another workload, since
// without that the pod would have had a node more. If there is none, it keeps the first of the workload's own.
type antiAffinitySearch struct {
	*diagnoser
	barred []scheduler.Obstacles
	// barredDomains caches the label values of the barred nodes, by topology key.
	barredDomains map[string]map[string]bool
	found         Reason
}

// checkTerms looks for terms of one pod that select another. One of the two is Pending, and the other is on the node.
func (s *antiAffinitySearch) checkTerms(holder, target *scheduler.Pod, node *scheduler.Node, ifOfOthers Reason) {
	c := s.sim.Cluster
	for _, term := range holder.Terms {
		if !term.Anti || !term.Required {
			continue
		}
		if !s.isInBarredDomain(node, term.Key()) || !c.Selects(&term.Scope, target.Pod) {
			continue
		}
		owner := s.workloadOf(holder)
		other := s.workloadOf(target)
		reason := OwnAntiAffinity
		if !c.SameResource(owner, other) {
			reason = ifOfOthers
			if c.Selects(&term.Scope, holder.Pod) {
				reason = AntiAffinityTooBroad
			}
			s.addOther(owner)
			s.addOther(other)
		}
		isFirstOfOthers := s.found == OwnAntiAffinity && reason != OwnAntiAffinity
		if s.found == SeveralReasons || isFirstOfOthers {
			s.found = reason
			s.Term = term
			s.TermOwner = owner
		}
	}
}

func (s *antiAffinitySearch) isInBarredDomain(node *scheduler.Node, key string) bool {
	if s.barredDomains[key] == nil {
		s.barredDomains[key] = map[string]bool{}
		for _, o := range s.barred {
			if domain, has := o.Node.Labels[key]; has {
				s.barredDomains[key][domain] = true
			}
		}
	}
	domain, has := node.Labels[key]
	return has && s.barredDomains[key][domain]
}

// spreadReason finds the topology spread constraint that bars some nodes, and why it cannot be met.
func (d *diagnoser) spreadReason(barred []scheduler.Obstacles) Reason {
	refusing := lists.Filter(d.spreads, func(spread scheduler.SpreadState) bool {
		isRefused := func(o scheduler.Obstacles) bool { return spread.Refuses[o.Node.Labels[spread.Key()]] }
		return slices.ContainsFunc(barred, isRefused)
	})
	if len(refusing) == 0 {
		return SeveralReasons
	}
	for _, spread := range refusing {
		d.Spread = spread.Spread
		d.Domains = len(spread.Domains)
		if len(spread.Domains) < spread.MinDomains() {
			return TooFewDomains
		}
		if d.findUnusableDomain(spread) {
			return UnusableDomain
		}
	}
	first := refusing[0]
	d.Spread = first.Spread
	d.Domains = len(first.Domains)
	d.Domain = emptiestDomains(first)[0]
	if len(refusing) > 1 {
		d.Clashing = refusing[1].Spread
	}
	return Skewed
}

// emptiestDomains lists the domains with the fewest matching pods, by name.
func emptiestDomains(spread scheduler.SpreadState) []string {
	fewest := slices.Min(slices.Collect(maps.Values(spread.Counts)))
	domains := slices.Sorted(maps.Keys(spread.Counts))
	return lists.Filter(domains, func(domain string) bool { return spread.Counts[domain] == fewest })
}

// findUnusableDomain looks for an emptiest domain with no node that the pod may use. It can never
// be filled, so it holds all the others back.
func (d *diagnoser) findUnusableDomain(spread scheduler.SpreadState) (found bool) {
	for _, domain := range emptiestDomains(spread) {
		nodes := spread.Domains[domain]
		if slices.ContainsFunc(nodes, d.view.Allows) {
			continue
		}
		example := nodes[0]
		d.Domain = domain
		d.Node = example.Node
		if taint := d.pod.Untolerated(example.Taints()); taint != nil && d.view.Selects(example) {
			d.Taint = *taint
		} else {
			d.DomainNotSelected = true
		}
		return true
	}
	return false
}
