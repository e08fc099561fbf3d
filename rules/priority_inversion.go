package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var priorityInversion = rule{
	id:         "priority-inversion",
	summary:    "Batch work can preempt a service.",
	severities: onlyWarning,
	explanation: `
		A Job or CronJob whose class outranks a Deployment or StatefulSet evicts its pods whenever the nodes are full. This
		often happens by omission: a class named for batch work has the value 100, and the services have no class and so 0.

		Services of negative priority are taken to be placeholders that are meant to give way.`,
	example: example{documents: documents{
		priorityClass("batch", "value: 100\npreemptionPolicy: Never #+"),
		app{kind: "Job", name: "report", pod: "priorityClassName: batch"},
		app{},
	}},
	check: checkPriorityInversion,
}

func checkPriorityInversion(p *pass) {
	workloads := p.Accepted()
	for _, job := range workloads {
		if job.Controller != cluster.Job || !namesUserClass(job.Pod) {
			continue
		}
		services := lists.Filter(workloads, func(w *cluster.Workload) bool {
			return w.Controller.Scales() && w.Pod.Priority >= 0 && job.Pod.Outranks(w.Pod)
		})
		if len(services) == 0 {
			continue
		}
		message := fmt.Sprintf("%s has %s, so it can preempt %s", job.Ref, priorityText(job.Pod), workloadsText(services))
		p.report(draft{
			at:      priorityOf(job),
			related: prioritiesOf(services),
			message: message,
			remedy:  "give the services a higher class, or the batch class preemptionPolicy: Never or a negative value",
		})
	}
}
