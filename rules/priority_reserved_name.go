package rules

import (
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

var priorityReservedName = rule{
	id:         "priority-reserved-name",
	summary:    "The name of a PriorityClass starts with system-.",
	severities: onlyError,
	explanation: `
		The prefix 'system-' is reserved for 'system-cluster-critical' and 'system-node-critical', which every cluster
		already has and whose values are fixed. The API server refuses any other class with that prefix.`,
	example: example{documents: documents{plain(`
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: system-platform} #-
metadata: {name: platform} #+
value: 100000`)}},
	check: checkReservedNames,
}

func checkReservedNames(p *pass) {
	for _, c := range p.PriorityClasses.All {
		if c.Provenance != provenance.InUnit || !c.ReservedName() {
			continue
		}
		// Only the manifest of a built-in class is judged by its value.
		builtIn := p.PriorityClasses.Named(c.Name)
		if builtIn.System && c.ValueUnknown {
			p.holdBack(c.Object, unknownClassValue)
			continue
		}
		d := draft{
			at:      inObject(c.Object, nameField, "a reserved name"),
			message: "names that start with system- are reserved",
			remedy:  fmt.Sprintf("rename it, for example to %s", strings.TrimPrefix(c.Name, priorities.SystemPrefix)),
		}
		if builtIn.System {
			d.message = fmt.Sprintf("it is built in, with the value %d, and cannot be changed", builtIn.Value)
			d.remedy = "delete this manifest; every cluster already has this PriorityClass"
		} else if c.ReservedValue() {
			d.remedy += ", and give it a value of at most 1000000000"
		}
		p.reportRefusedClass(c, d)
	}
}
