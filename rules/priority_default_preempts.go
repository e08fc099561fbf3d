package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/text"
)

var priorityDefaultPreempts = rule{
	id:         "priority-default-preempts",
	summary:    "A positive global default outranks another PriorityClass, or pods that are already running.",
	severities: onlyWarning,
	explanation: `
		A pod without a PriorityClass does not always have priority 0: once a class has 'globalDefault: true', every
		new pod that names none gets its value. Any forgotten manifest can then preempt the workloads that chose a
		lower class on purpose.

		Priority is set when a pod is created, so pods that predate the default stay at 0, and their own replacements
		can preempt them. Classes below zero are exempt, because they rank below pods without a class anyway.`,
	example: example{
		documents: documents{
			priorityClass("standard", "value: 1000\nglobalDefault: true\npreemptionPolicy: Never #+"),
			priorityClass("reporting", "value: 500"),
		},
	},
	otherReasons: []analysis.Reason{analysis.DefaultPriority},
	// All the preemptions that the default causes go into the one finding of the check.
	check: checkGlobalDefault,
}

func checkGlobalDefault(p *pass) {
	c := p.PriorityClasses.Default
	if c == nil || c.Provenance != provenance.InUnit {
		return
	}
	if c.ValueUnknown && c.Preempts {
		p.holdBack(c.Object, unknownClassValue)
		return
	}
	if c.Value <= 0 || !c.Preempts {
		return
	}
	lower := lists.Filter(p.userClasses(), func(other *priorities.PriorityClass) bool {
		return other.Value >= 0 && other.Value < c.Value
	})
	victims := victimsOfDefault(p, lower)
	if len(victims) == 0 {
		return
	}
	d := draft{
		at: inClass(c, "globalDefault", fmt.Sprintf("pods without a PriorityClass get %d", c.Value)),
		remedy: "give the default the value 0 or preemptionPolicy: Never, " +
			"and set priorityClassName on the important workloads" + recreateClass,
	}
	d.message = fmt.Sprintf("the global default %s gives priority %d to new pods without a PriorityClass, "+
		"so they can preempt %s",
		c.Name, c.Value, text.List(victims))
	for _, other := range lower {
		d.related = append(d.related, inClass(other, "value", "ranks below the default"))
	}
	for _, f := range p.faults {
		d.related = append(d.related, nameOf(f.Workload, "gets the default, and preempts "+workloadsText(f.Rivals)))
		d.related = append(d.related, namesOf(f.Rivals, "is preempted")...)
	}
	if len(p.faults) > 0 {
		d.scenario = string(scenario.Applied)
		d.message += "; this happens when the manifests are applied"
	}
	p.report(d)
}

// victimsOfDefault describes the pods that the global default outranks.
func victimsOfDefault(p *pass, lower []*priorities.PriorityClass) []string {
	var victims []string
	for _, c := range lower {
		victims = append(victims, "pods of PriorityClass "+classText(c))
	}
	if count := countPodsBeforeDefault(p); count > 0 {
		clause := text.Plural(count, "predates the default and still has", "predate the default and still have")
		victims = append(victims, fmt.Sprintf("%s that %s priority 0", text.Count(count, "existing pod"), clause))
	}
	if len(victims) == 0 && len(p.faults) > 0 {
		return []string{"existing pods of lower priority"}
	}
	return victims
}

func countPodsBeforeDefault(p *pass) (count int) {
	for _, w := range p.ExistingWorkloads {
		for _, existing := range w.ExistingPods {
			if existing.Pod.Spec.PriorityClassName == "" && existing.Pod.Priority == 0 {
				count++
			}
		}
	}
	return count
}
