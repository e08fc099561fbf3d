package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

var preemptionTopTierWaits = rule{
	id:         "preemption-top-tier-waits",
	summary:    "Services in the highest priority tier have preemptionPolicy: Never.",
	severities: onlyWarning,
	explanation: `
		With 'Never', a pod goes to the front of the scheduling queue but preempts nothing. When the nodes are full,
		for example after a node failure, the most important service stays Pending while less important work keeps
		running.

		That suits urgent batch work, so Jobs are exempt.`,
	example: example{
		documents: documents{
			priorityClass("critical", "value: 100000\npreemptionPolicy: Never #-"),
			priorityClass("batch", "value: 100"),
			app{pod: "priorityClassName: critical"},
		},
	},
	check: checkTopTierPreempts,
}

func checkTopTierPreempts(p *pass) {
	for _, c := range p.ownClassesOfUnknownValue() {
		if !c.Preempts && len(servicesOf(p, c)) > 0 {
			p.holdBack(c.Object, unknownClassValue)
		}
	}

	classes := p.userClasses()
	for _, c := range classes {
		isTopTier := c.Value == classes[0].Value
		if !isTopTier || c.Preempts || !hasWorkBelow(p, c) {
			continue
		}
		if services := servicesOf(p, c); len(services) > 0 {
			p.report(topTierWaitsDraft(c, services))
		}
	}
}

func servicesOf(p *pass, c *priorities.PriorityClass) []*cluster.Workload {
	return lists.Filter(p.Accepted(), func(w *cluster.Workload) bool {
		return w.Pod.PriorityClass == c && w.Controller.Scales()
	})
}

func hasWorkBelow(p *pass, c *priorities.PriorityClass) bool {
	isLowerClass := func(other *priorities.PriorityClass) bool { return other.Value < c.Value }
	isLowerWorkload := func(w *cluster.Workload) bool { return !w.Pod.PriorityUnknown && w.Pod.Priority < c.Value }
	return slices.ContainsFunc(p.userClasses(), isLowerClass) ||
		slices.ContainsFunc(slices.Concat(p.Workloads, p.ExistingWorkloads), isLowerWorkload)
}

func topTierWaitsDraft(c *priorities.PriorityClass, services []*cluster.Workload) draft {
	message := fmt.Sprintf("the highest PriorityClass, %s, never preempts, "+
		"so when the nodes are full, %s will wait behind lower-priority pods",
		classText(c), workloadsText(services))
	d := draft{
		at:      inClass(c, "preemptionPolicy", "the highest tier never preempts"),
		related: prioritiesOf(services),
		message: message,
		remedy:  "remove preemptionPolicy: Never from the PriorityClass" + recreateClass,
	}
	// A finding must stand on an object of the unit.
	if c.Provenance != provenance.InUnit {
		d.at, d.related[0] = d.related[0], d.at
	}
	return d
}
