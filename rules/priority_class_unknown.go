package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/text"
)

var priorityClassUnknown = rule{
	id:         "priority-class-unknown",
	summary:    "A workload names a PriorityClass that is not defined.",
	severities: errorOrWarning,
	explanation: `
		The workload is accepted, but each of its pods is refused, so nothing shows as Pending: there are no pods at
		all.

		The PriorityClass may exist in the cluster without being in the repository, so this is a warning unless the
		inventory or 'policy.tiers' lists the classes. The two system classes are built in.`,
	example: example{documents: documents{priorityClass("production", "value: 100000"), app{pod: `
priorityClassName: prodution #-
priorityClassName: production #+`}}},
	check: checkClassesExist,
}

func checkClassesExist(p *pass) {
	var known []string
	for _, c := range p.PriorityClasses.All {
		known = append(known, c.Name)
	}
	for w, refusal := range p.refusals(admission.UnknownPriorityClass) {
		refusal.Remedy = "define the PriorityClass, " +
			"or list it under priorityClasses in the inventory if it is created elsewhere"
		if similar, found := text.Closest(w.Pod.Spec.PriorityClassName, known); found {
			refusal.Remedy = fmt.Sprintf("did you mean %s? If not, %s", similar, refusal.Remedy)
		}
		p.reportRefusedPods(w, refusal)
	}
}
