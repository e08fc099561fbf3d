package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/source"
)

var budgetCountsUnready = rule{
	id:         "budget-counts-unready",
	summary:    "A budget protects pods that are not Ready, so a crash loop can block a drain.",
	severities: onlyNote,
	explanation: `
		By default, once fewer pods are healthy than a budget requires, even the crashing ones cannot be evicted. A
		broken release then blocks every node upgrade. 'unhealthyPodEvictionPolicy: AlwaysAllow' lets those pods be
		evicted, and still protects the healthy ones.`,
	example: example{
		documents: documents{
			app{spec: "replicas: 2"},
			budget("web", "maxUnavailable: 1\nunhealthyPodEvictionPolicy: AlwaysAllow #+"+selectsWeb),
		},
	},
	check: checkUnhealthyPodPolicy,
}

func checkUnhealthyPodPolicy(p *pass) {
	alreadyReported := map[*cluster.Budget]bool{}
	for _, f := range p.analysis.Faults {
		for _, b := range f.Cause().Budgets {
			alreadyReported[b] = true
		}
	}
	isDrained := func(w *cluster.Workload) bool { return !w.Existing && w.Controller != cluster.DaemonSet }
	for _, b := range p.Budgets {
		if !isWrittenInUnit(b) || b.AlwaysAllowsUnready() || alreadyReported[b] {
			continue
		}
		if workloads := lists.Filter(b.Workloads, isDrained); len(workloads) > 0 {
			p.report(unhealthyPodPolicyDraft(b, workloads))
		}
	}
}

func unhealthyPodPolicyDraft(b *cluster.Budget, workloads []*cluster.Workload) draft {
	const remedy = "set unhealthyPodEvictionPolicy: AlwaysAllow"
	const tradeoff = "a drain may evict a pod that is still starting"
	field := source.Field{"spec", "unhealthyPodEvictionPolicy"}
	message := fmt.Sprintf("if the pods of %s crash, %s blocks even their eviction, and a drain hangs",
		workloadsText(workloads), b.Ref)
	return draft{
		scenario:  string(scenario.Drain),
		at:        inObject(b.Object, field, ""),
		related:   namesOf(workloads, ""),
		message:   message,
		remedy:    remedy,
		proposals: propose(remedy, tradeoff, set(b.Object, field, "AlwaysAllow")),
	}
}
