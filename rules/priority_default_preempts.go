package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/text"
)

var priorityDefaultPreempts = rule{
	id:         "priority-default-preempts",
	summary:    "A positive global default outranks a named class, or pods that already run.",
	severities: onlyWarning,
	explanation: `
		No class does not mean priority 0: once a class has 'globalDefault: true', every new pod that names none gets its
		value. Any forgotten manifest can then preempt the workloads that chose a lower class on purpose.

		Priority is fixed when a pod is created, so the pods that predate the default stay at 0, and their own successors
		can preempt them. Classes below zero are spared, since they rank under pods without a class in any case.`,
	example: example{
		documents: documents(
			class("standard", "value: 1000\nglobalDefault: true\npreemptionPolicy: Never #+"),
			class("reporting", "value: 500"),
		),
	},
	check: func(p *pass) {
		c := p.PriorityClasses.Default
		if c == nil || c.Provenance != cluster.InUnit || c.ValueUnknown || c.Value <= 0 || !c.Preempts {
			return
		}
		d := draft{
			at:     inClass(c, "globalDefault", fmt.Sprintf("pods without a class get %d", c.Value)),
			remedy: "give the default the value 0 or preemptionPolicy: Never, and name a class on the workloads that matter",
		}
		var outranked []string
		for _, other := range p.userClasses() {
			if other.Value >= 0 && other.Value < c.Value {
				outranked = append(outranked, fmt.Sprintf("the pods of class %s (%d)", other.Name, other.Value))
				d.related = append(d.related, inClass(other, "value", "ranks below the default"))
			}
		}
		if older := p.podsBeforeDefault(); older > 0 {
			outranked = append(
				outranked,
				fmt.Sprintf("%s of the inventory that %s the default and so %s 0", text.Count(older, "pod"),
					text.Plural(older, "predates", "predate"), text.Plural(older, "has", "have")),
			)
		}
		if len(outranked) == 0 && len(p.faults) == 0 {
			return
		}
		if len(outranked) == 0 {
			outranked = []string{"the inventory's pods of lower priority"}
		}
		d.message = fmt.Sprintf(
			"the global default %s gives every new pod without a class the priority %d, so it can preempt %s",
			c.Name,
			c.Value,
			text.List(outranked),
		)
		for _, f := range p.faults {
			d.related = slices.Concat(
				d.related,
				[]fieldRef{named(f.Workload, "names no class, and preempts "+refs(f.Rivals))},
				allNamed(f.Rivals, "is preempted"),
			)
		}
		if len(p.faults) > 0 {
			d.scenario = string(scenario.Applied)
			d.message = d.message + ", as happens when the unit is applied"
		}
		p.report(d)
	},
}

func (p *pass) podsBeforeDefault() int {
	count := 0
	for _, owner := range p.ExistingWorkloads {
		for _, resident := range owner.ExistingPods {
			if resident.Pod.Spec.PriorityClassName == "" && resident.Pod.Priority == 0 {
				count++
			}
		}
	}
	return count
}
