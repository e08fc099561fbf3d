package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// CanFollow reports whether a bound pod could always follow to a node that differs only in name from
// the one that it is on, however the scheduler moves it and other such pods meanwhile.
// That is so if it passes the filters where it is, and every move keeps that true.
func (s *Scheduler) CanFollow(pod *Pod) bool {
	v := s.viewOf(pod.PodInfo)
	skips := pod.Profile != nil && len(pod.Profile.Off) > 0
	if skips || pod.Spec.NodeName != "" || pod.affinity.partners != nil || v.selection.byName || v.added.byName ||
		slices.ContainsFunc(pod.hard, func(rule spreadRule) bool { return !s.staysEven(pod.PodInfo, &rule) }) {
		return false
	}
	c, node := s.begin(pod), pod.Node
	defer c.end()
	if len(c.claims.unbound) > 0 ||
		slices.ContainsFunc(c.claims.bound, func(volume *cluster.Volume) bool { return goesByName(volume.Reach) }) {
		return false
	}
	used := node.Used.Clone()
	used.Add(&pod.Requests, -1)
	others := slices.DeleteFunc(
		slices.Clone(occupancyOf(node).portHolders),
		func(other *Pod) bool { return other == pod },
	)
	c.adjust(pod, -1)
	return c.staticReasons(node)|c.filterWith(node, occupancy{&used, others}) == 0
}

// staysEven reports whether a domain that a pod may be in is always one that it may
// return to. That takes a skew of 1, since a greater one lets the emptiest domain
// be left, and that all the counted pods obey the rule.
func (s *Scheduler) staysEven(p *PodInfo, rule *spreadRule) bool {
	return rule.MaxSkew() == 1 && rule.Key() != corev1.LabelHostname &&
		!slices.ContainsFunc(rule.group.infos, func(member *PodInfo) bool {
			return member.Daemon || member.Spec.NodeName != "" || s.viewOf(member) != s.viewOf(p) ||
				!slices.ContainsFunc(member.hard, func(other spreadRule) bool {
					return other.group == rule.group && other.participation == rule.participation && other.MaxSkew() == 1 && other.MinDomains() == rule.MinDomains()
				})
		})
}
