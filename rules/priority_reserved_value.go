package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

var priorityReservedValue = rule{
	id:         "priority-reserved-value",
	summary:    "A PriorityClass has a value above 1,000,000,000.",
	severities: onlyError,
	explanation: `
		Values above one billion are reserved for the two built-in system classes. The API server refuses the class,
		and then every pod that names it.

		Only the order of the values matters, so a lower number works just as well.`,
	example: example{documents: documents{priorityClass("critical", `
value: 2000000000 #-
value: 1000000 #+`)}},
	check: checkReservedValues,
}

func checkReservedValues(p *pass) {
	for _, c := range p.PriorityClasses.All {
		// A class whose name is reserved too is left to priority-reserved-name.
		if c.Provenance != provenance.InUnit || !c.ReservedValue() || c.ReservedName() {
			continue
		}
		p.reportRefusedClass(c, draft{
			at:      inClass(c, "value", "above 1000000000"),
			message: fmt.Sprintf("its value %d is above 1000000000, the maximum for a user-defined class", c.Value),
			remedy:  "choose a value of at most 1000000000",
		})
	}
}
