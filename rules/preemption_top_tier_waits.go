package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var preemptionTopTierWaits = rule{
	id:         "preemption-top-tier-waits",
	summary:    "Services of the highest tier have preemptionPolicy: Never.",
	severities: onlyWarning,
	explanation: `
		With 'Never' a pod goes to the front of the queue, but evicts nobody. When the nodes are full, after a node has failed
		for example, the most important service stays Pending while less important work keeps running.

		That suits urgent batch work, so Jobs are spared.`,
	example: example{
		documents: documents(
			class("critical", "value: 100000\npreemptionPolicy: Never #-"),
			class("batch", "value: 100"),
			app{pod: "priorityClassName: critical"},
		),
	},
	check: func(p *pass) {
		classes := p.userClasses()
		for _, c := range classes {
			if c.Value < classes[0].Value || c.Preempts || !p.hasWorkBelow(c) {
				continue
			}
			services := slices.DeleteFunc(
				p.Accepted(),
				func(w *cluster.Workload) bool { return w.Pod.PriorityClass != c || !w.Controller.Scales() },
			)
			if len(services) == 0 {
				continue
			}
			d := draft{
				at:     inClass(c, "preemptionPolicy", "the highest tier never preempts"),
				remedy: "remove preemptionPolicy: Never from the class",
				message: fmt.Sprintf(
					"the highest class, %s (%d), never preempts, so on full nodes %s will wait behind pods of lower priority",
					c.Name,
					c.Value,
					refs(services),
				),
			}
			for _, service := range services {
				d.related = append(d.related, classOf(service))
			}
			if c.Provenance != cluster.InUnit {
				d.at, d.related[0] = d.related[0], d.at
			}
			p.report(d)
		}
	},
}

func (p *pass) hasWorkBelow(c *cluster.PriorityClass) bool {
	return slices.ContainsFunc(
		p.userClasses(),
		func(other *cluster.PriorityClass) bool { return other.Value < c.Value },
	) ||
		slices.ContainsFunc(
			slices.Concat(p.Workloads, p.ExistingWorkloads),
			func(w *cluster.Workload) bool { return !w.Pod.PriorityUnknown && w.Pod.Priority < c.Value },
		)
}
