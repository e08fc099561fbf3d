package rules

import (
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
)

var priorityConflict = rule{
	id:         "priority-conflict",
	summary:    "A pod sets a priority or preemptionPolicy that differs from its PriorityClass.",
	severities: onlyError,
	explanation: `
		Admission copies 'priority' and 'preemptionPolicy' from the PriorityClass into the pod, and refuses a pod that
		sets anything else. A pod without a class gets the values of the global default, or else 0 and
		'PreemptLowerPriority'.

		So 'preemptionPolicy: Never' belongs on a PriorityClass, not on the pod.`,
	example: example{documents: documents{priorityClass("patient", "value: 100\npreemptionPolicy: Never"), app{pod: `
preemptionPolicy: Never #-
priorityClassName: patient #+`}}},
	check: checkPriorityConflicts,
}

func checkPriorityConflicts(p *pass) {
	for w, refusal := range p.refusals(admission.PriorityConflict) {
		p.reportRefusedPods(w, refusal)
	}
}
