package proof

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Oversubscription proves that some pod of several workloads stays Pending:
// they are confined to the same nodes, and ask for more than those have.
type Oversubscription struct {
	Resource       corev1.ResourceName
	Demand, Supply int64
	Nodes          int
	// Runs are the workloads, the hungriest first.
	Runs []*scenario.Run
	// Loser is the one that the simulation leaves shortest.
	Loser *scenario.Run
}

// Together returns the oversubscription of the nodes that welcome a workload,
// or nil if there is none.
func (p *Prover) Together(run *scenario.Run) *Oversubscription {
	outlook := p.sim.Scheduler.Eligibility(run.PodInfo())
	known, asked := p.pools[outlook]
	if !asked {
		known = p.oversubscription(run.PodInfo())
		p.pools[outlook] = known
	}
	return known
}

func (p *Prover) oversubscription(info *scheduler.PodInfo) *Oversubscription {
	var supply cluster.Resources
	nodes := 0
	for i, node := range p.nodes {
		if p.sim.Scheduler.Welcomes(info, node) {
			nodes++
			for _, amount := range p.room[i].Amounts() {
				supply.Accumulate(amount.Name, max(amount.Value, 0))
			}
		}
	}
	runs := p.confinedLike(info)
	var demand cluster.Resources
	for _, run := range runs {
		for _, amount := range run.Pod.Requests.Amounts() {
			demand.Accumulate(amount.Name, cluster.Times(amount.Value, run.Replicas))
		}
	}
	for _, wanted := range demand.Amounts() {
		if have := supply.Get(wanted.Name); wanted.Value > have {
			return p.describe(&Oversubscription{Resource: wanted.Name, Demand: wanted.Value, Supply: have, Nodes: nodes, Runs: runs})
		}
	}
	return nil
}

// confinedLike lists the workloads that can go nowhere but where a info
// can, and that nothing else is known to hold back.
func (p *Prover) confinedLike(info *scheduler.PodInfo) []*scenario.Run {
	s := p.sim.Scheduler
	confined := map[*scheduler.Eligibility]bool{}
	var runs []*scenario.Run
	for _, run := range p.sim.Runs {
		// Jobs end, and need not run at the same time.
		if !run.Simulated() || run.Controller == cluster.DaemonSet || run.Controller == cluster.Job || run.Pod.Spec.NodeName != "" || len(run.Pod.Charges) > 0 {
			continue
		}
		outlook := s.Eligibility(run.PodInfo())
		if _, asked := confined[outlook]; !asked {
			confined[outlook] = !slices.ContainsFunc(p.shapes, func(shape *cluster.Node) bool { return s.WelcomesShape(run.PodInfo(), shape) }) &&
				!slices.ContainsFunc(p.nodes, func(n *scheduler.Node) bool { return s.Welcomes(run.PodInfo(), n) && !s.Welcomes(info, n) })
		}
		if confined[outlook] && (p.sim.Pending(run) == 0 || p.Tightest(run, false).Most >= run.Replicas) {
			runs = append(runs, run)
		}
	}
	return runs
}

func (p *Prover) describe(o *Oversubscription) *Oversubscription {
	share := func(run *scenario.Run, pods int) int64 { return cluster.Times(run.Pod.Requests.Get(o.Resource), pods) }
	o.Runs = slices.DeleteFunc(o.Runs, func(run *scenario.Run) bool { return share(run, run.Replicas) == 0 })
	var worst int64
	for _, run := range o.Runs {
		if short := share(run, run.Replicas-run.Running()); short >= worst && p.sim.Pending(run) > 0 {
			o.Loser, worst = run, short
		}
	}
	slices.SortStableFunc(o.Runs, func(a, b *scenario.Run) int { return cmp.Compare(share(b, b.Replicas), share(a, a.Replicas)) })
	return o
}
