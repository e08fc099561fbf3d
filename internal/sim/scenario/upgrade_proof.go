package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// UpgradesSmoothly reports whether an upgrade is sure to end with no pod refused,
// waiting or preempted. It is so if nodes are replaced one at a time, each after
// its successor has come, and every pod can be evicted and follow to that.
func (s *Simulation) UpgradesSmoothly(event Event) bool {
	nodes := s.NodesOf(event)
	if s.Scheduler.AnyWaits() || len(s.daemonSets)+len(s.starved) > 0 ||
		slices.ContainsFunc(nodes, func(node *scheduler.Node) bool {
			return node.Pool.Upgrade.MaxSurge != 1 || node.Pool.Upgrade.MaxUnavailable != 0 ||
				node.State() != scheduler.Ready ||
				!node.IsFresh()
		}) {
		return false
	}
	replaced := make([]bool, len(s.Scheduler.Nodes()))
	for _, node := range nodes {
		replaced[node.Index] = true
	}
	return !slices.ContainsFunc(s.pods, func(pod *Pod) bool {
		return pod.Node != nil && replaced[pod.Node.Index] && pod.Pin == nil &&
			(!s.isReplacedAtOnce(pod) || !s.Scheduler.CanFollow(&pod.Pod))
	})
}

// isReplacedAtOnce reports whether an eviction is allowed, and leaves no count or budget lower for good.
func (s *Simulation) isReplacedAtOnce(pod *Pod) bool {
	switch run := pod.Run; {
	case len(pod.Budgets) > 1, len(pod.Budgets) == 1 && s.allowances.Of(pod.Budgets[0].Index) == 0:
		return false
	case run.Controller == cluster.BarePod && run.OfPods():
		return len(pod.Budgets) == 0 && !pod.IsCounted()
	default:
		return run.OfPods() ||
			run.Controller.Scales() && len(pod.Charges)+run.stranded == 0 && run.previous == nil && !s.Short(run)
	}
}
