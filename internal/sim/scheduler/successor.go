package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Succession pairs nodes with the spares that are to replace them.
type Succession struct {
	scheduler *Scheduler
	old, new  []*Node
	// alike holds the views to which each spare looks like its node.
	alike map[*view]bool
}

// Succession takes parallel lists.
func (s *Scheduler) Succession(nodes, successors []*Node) *Succession {
	return &Succession{s, nodes, successors, map[*view]bool{}}
}

// HasPlaceFor reports whether a bound pod could always follow to the successor of the
// node that it is on, however the scheduler moves it and other such pods meanwhile.
// That is so if it passes the filters where it is, and every move keeps that true.
func (u *Succession) HasPlaceFor(pod *Pod) bool {
	s, node := u.scheduler, pod.Node
	if skips := pod.Profile != nil && len(pod.Profile.Off) > 0; skips || pod.Spec.NodeName != "" || pod.affinity.partners != nil || !u.looksAlike(s.viewOf(pod.PodInfo)) ||
		slices.ContainsFunc(pod.hard, func(rule spreadRule) bool { return !s.staysEven(pod.PodInfo, &rule) }) {
		return false
	}
	c := s.begin(pod)
	defer c.end()
	if len(c.claims.unbound) > 0 {
		return false
	}
	for i := 0; len(c.claims.bound) > 0 && i < len(u.old); i++ {
		if (c.volumeReasons(u.old[i])^c.volumeReasons(u.new[i]))&Volumes != 0 {
			return false
		}
	}
	used := node.Used.Clone()
	used.Add(&pod.Requests, -1)
	others := slices.DeleteFunc(slices.Clone(occupancyOf(node).portHolders), func(other *Pod) bool { return other == pod })
	c.adjust(pod, -1)
	return c.staticReasons(node)|c.filterWith(node, occupancy{&used, others}) == 0
}

func (u *Succession) looksAlike(v *view) bool {
	alike, known := u.alike[v]
	if !known {
		alike = slices.EqualFunc(u.old, u.new, func(a, b *Node) bool {
			return v.open[a.Index] == v.open[b.Index] && v.selected[a.Index] == v.selected[b.Index] && v.tolerated[a.Index] == v.tolerated[b.Index]
		})
		u.alike[v] = alike
	}
	return alike
}

// staysEven reports whether a domain that a pod may be in is always one that it may
// return to. That takes a skew of 1, since a greater one lets the emptiest domain
// be left, and that all the counted pods obey the rule.
func (s *Scheduler) staysEven(p *PodInfo, rule *spreadRule) bool {
	return rule.MaxSkew() == 1 && rule.Key() != corev1.LabelHostname && !slices.ContainsFunc(rule.group.infos, func(member *PodInfo) bool {
		return member.Daemon || member.Spec.NodeName != "" || s.viewOf(member) != s.viewOf(p) || !slices.ContainsFunc(member.hard, func(other spreadRule) bool {
			return other.group == rule.group && other.participation == rule.participation && other.MaxSkew() == 1 && other.MinDomains() == rule.MinDomains()
		})
	})
}
