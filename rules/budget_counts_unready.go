package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/source"
)

var budgetCountsUnready = rule{
	id:         "budget-counts-unready",
	summary:    "A budget protects pods that are not Ready, so a crash loop can block a drain.",
	severities: onlyNote,
	explanation: `
		By default, once fewer pods are healthy than a budget asks for, not even the crashing ones can be evicted. A broken
		release then holds up every node upgrade. 'unhealthyPodEvictionPolicy: AlwaysAllow' lets those pods go, and still
		protects the healthy ones.`,
	example: example{
		documents: documents(
			app{spec: "replicas: 2"},
			budget("web", "maxUnavailable: 1\nunhealthyPodEvictionPolicy: AlwaysAllow #+"+selectsWeb),
		),
	},
	check: func(p *pass) {
		blocks := map[*cluster.Budget]bool{}
		for _, f := range p.analysis.Faults {
			for _, b := range f.Cause().Budgets {
				blocks[b] = true
			}
		}
		for _, b := range p.Budgets {
			members := slices.DeleteFunc(
				slices.Clone(b.Workloads),
				func(w *cluster.Workload) bool { return w.Existing || w.Controller == cluster.DaemonSet },
			)
			if len(members) == 0 || b.Provenance != cluster.InUnit || b.Made != nil || b.LetsUnreadyGo() || blocks[b] {
				continue
			}
			field := source.Field{"spec", "unhealthyPodEvictionPolicy"}
			p.report(
				draft{
					at:       fieldRef{b.Object, field, ""},
					related:  allNamed(members, ""),
					scenario: string(scenario.Drain),
					remedy:   "set unhealthyPodEvictionPolicy: AlwaysAllow",
					message: fmt.Sprintf(
						"if the pods of %s crash, %s keeps a drain from evicting even those",
						refs(members),
						b.Ref,
					),
					proposals: propose(
						"set unhealthyPodEvictionPolicy: AlwaysAllow",
						"a drain may evict a pod that is still starting",
						set(b.Object, field, "AlwaysAllow"),
					),
				},
			)
		}
	},
}
