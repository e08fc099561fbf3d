package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// spreadBounds caps each domain at maxSkew above what the poorest domain can
// ever hold. That needs a constraint that counts the workload's pods and no
// others, since those could raise the poorest domain, and nodes that stay the same.
func (a *Analysis) spreadBounds(
	run *scenario.WorkloadState,
	sites []site,
	avoided []*cluster.Term,
	acrossRevisions bool,
) []Cause {
	if len(run.Pod.Spreads) == 0 || slices.ContainsFunc(sites, func(s site) bool { return s.Added }) {
		return nil
	}
	c := a.cluster
	onePerNode := len(run.Pod.Ports) > 0 ||
		slices.ContainsFunc(avoided, func(t *cluster.Term) bool { return t.Key() == corev1.LabelHostname })
	var bounds []Cause
	for i, spread := range run.Pod.Spreads {
		countsOwn := c.Selects(&spread.Scope, run.Pod) &&
			c.SelectsOwn(
				run.Workload,
				func(p *cluster.Pod) *cluster.Scope { return &p.Spreads[i].Scope },
				acrossRevisions,
			)
		if !spread.Hard() || !countsOwn || len(c.Matching(&spread.Scope)) > 1 || c.PodsMayAppear(run.Ref.Namespace) {
			continue
		}
		capacity := a.domains(run, spread)
		for _, s := range sites {
			count, _ := s.holds(run.Pod)
			if onePerNode {
				count = min(count, 1)
			}
			capacity[s.Labels[spread.Key()]] += int64(count)
		}
		for _, passing := range c.TransientPods {
			// While it is there, it raises its domain for the pods that come.
			if passing.Node != nil && c.Selects(&spread.Scope, &passing.Pod) {
				if _, counted := capacity[passing.Node.Labels[spread.Key()]]; counted {
					capacity[passing.Node.Labels[spread.Key()]]++
				}
			}
		}
		bounds = append(
			bounds,
			Cause{
				Reason: Skewed,
				Bound:  &Bound{Most: mostUnderSkew(spread, capacity, len(c.TemplateNodes()) > 0)},
				Spread: spread,
			},
		)
	}
	return bounds
}

// domains lists, each with no capacity yet, the domains that a constraint counts.
func (a *Analysis) domains(run *scenario.WorkloadState, spread *cluster.Spread) map[string]int64 {
	domains := map[string]int64{}
	for _, node := range a.sim.Scheduler.Nodes()[:len(a.cluster.Nodes)] {
		lacksKey := slices.ContainsFunc(run.Pod.Spreads, func(other *cluster.Spread) bool {
			_, has := node.Labels[other.Key()]
			return other.Hard() && !has
		})
		switch {
		case lacksKey:
		case spread.HonorsAffinity() && !a.sim.Scheduler.View(run.PodInfo()).Selects(node):
		case spread.HonorsTaints() && run.Pod.Untolerated(node.Spec.Taints) != nil:
		default:
			domains[node.Labels[spread.Key()]] = 0
		}
	}
	return domains
}

// mostUnderSkew does not rely on minDomains in a cluster that grows: a node
// added for another workload may make one more domain.
func mostUnderSkew(spread *cluster.Spread, capacity map[string]int64, grows bool) int {
	floor := int64(plenty)
	for _, most := range capacity {
		floor = min(floor, most)
	}
	if len(capacity) < spread.MinDomains() && !grows {
		floor = 0
	}
	var total int64
	for _, most := range capacity {
		total += min(most, floor+int64(spread.MaxSkew()))
	}
	return int(min(total, plenty))
}
