package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var priorityReservedValue = rule{
	id:         "priority-reserved-value",
	summary:    "A PriorityClass has a value above 1,000,000,000.",
	severities: onlyError,
	explanation: `
		Values above one billion are kept for the two built-in system classes. The API server refuses the class, and then
		every pod that names it.

		Only the order of values matters, so a lower number loses nothing.`,
	example: example{documents: documents(class("critical", `
value: 2000000000 #-
value: 1000000 #+`))},
	check: func(p *pass) {
		for _, c := range p.PriorityClasses.All {
			if c.Provenance == cluster.InUnit && c.ReservedValue() && !c.ReservedName() {
				p.refuseClass(c, inClass(c, "value", "above 1000000000"),
					fmt.Sprintf("its value %d is above 1000000000, the highest that a user's class may have", c.Value),
					"choose a value of at most 1000000000")
			}
		}
	},
}

// refuseClass reports a refused class, together with the workloads that lose
// their pods to it.
func (p *pass) refuseClass(c *cluster.PriorityClass, at fieldRef, reason, remedy string, related ...fieldRef) {
	for _, w := range p.Workloads {
		if w.Pod.Spec.PriorityClassName == c.Name && p.PriorityClasses.Named(c.Name) == c {
			related = append(
				related,
				inPod(w, source.Field{"priorityClassName"}, "its pods are refused, since the class will not exist"),
			)
		}
	}
	p.report(draft{at: at, scenario: admission, related: related, remedy: remedy,
		message: fmt.Sprintf("the API server will refuse PriorityClass %s: %s", c.Name, reason)})
}
