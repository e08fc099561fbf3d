package scheduler

import (
	"math"

	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// affinityTerms are a pod's compiled affinity and anti-affinity terms.
type affinityTerms struct {
	// partners holds the pods that match all the required affinity terms, whose keys are partnerKeys.
	partners    *group
	partnerKeys []*topology
	// avoided are the required anti-affinity terms.
	avoided   []*sharedTerm
	preferred []*sharedTerm
}

// sharedTerm is a term that selects a group. Equal terms of different PodInfos share one.
type sharedTerm struct {
	group    *group
	topology *topology
	// repels marks required anti-affinity. Any other term has a weight.
	repels bool
	weight int
	// owners counts the pods that have the term, and lowestPriority is the lowest that any of them may have.
	owners         podCounts
	lowestPriority int32
}

// requiredAffinityWeight is what a running pod's required term scores.
const requiredAffinityWeight = 1

func (s *Scheduler) compileAffinity(p *PodInfo) {
	var required []*selectors.Scope
	for _, term := range p.Terms {
		shared := s.sharedTerm(term)
		shared.owners.add(p)
		shared.lowestPriority = min(shared.lowestPriority, p.Priority)
		switch {
		case !term.Required:
			p.affinity.preferred = append(p.affinity.preferred, shared)
		case term.Anti:
			p.affinity.avoided = append(p.affinity.avoided, shared)
			p.watch(shared.group)
		default:
			required = append(required, &term.Scope)
			p.affinity.partnerKeys = append(p.affinity.partnerKeys, shared.topology)
		}
	}
	if len(required) > 0 {
		p.affinity.partners = s.groups.group(required...)
		p.watch(p.affinity.partners)
	}
}

func (s *Scheduler) sharedTerm(term *podspec.Term) *sharedTerm {
	wanted := &sharedTerm{
		group:          s.groups.group(&term.Scope),
		topology:       s.topologies.byKey[term.Key()],
		weight:         term.Weight,
		lowestPriority: math.MaxInt32,
	}
	switch {
	case term.Required && term.Anti:
		wanted.repels = true
	case term.Required:
		wanted.weight = requiredAffinityWeight
	case term.Anti:
		wanted.weight = -term.Weight
	}
	for _, known := range wanted.group.terms {
		if known.topology == wanted.topology && known.repels == wanted.repels && known.weight == wanted.weight {
			return known
		}
	}
	wanted.group.terms = append(wanted.group.terms, wanted)
	return wanted
}
