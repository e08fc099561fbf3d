package rules

import (
	"fmt"
	"slices"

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
	example: example{documents: documents(class("batch", "value: 100\npreemptionPolicy: Never #+"),
		app{kind: "Job", name: "report", pod: "priorityClassName: batch"}, app{})},
	check: func(p *pass) {
		workloads := p.Accepted()
		for _, batch := range workloads {
			if c := batch.Pod.PriorityClass; batch.Controller != cluster.Job || c == nil || c.System ||
				batch.Pod.Spec.PriorityClassName == "" {
				continue
			}
			below := slices.DeleteFunc(slices.Clone(workloads), func(w *cluster.Workload) bool {
				return !w.Controller.Scales() || w.Pod.Priority < 0 || !batch.Pod.Outranks(w.Pod)
			})
			if len(below) == 0 {
				continue
			}
			d := draft{
				at:      classOf(batch),
				message: fmt.Sprintf("%s has %s, so it can preempt %s", batch.Ref, classText(batch.Pod), refs(below)),
				remedy:  "give the services a higher class, or the batch class preemptionPolicy: Never or a negative value",
			}
			for _, service := range below {
				d.related = append(d.related, classOf(service))
			}
			p.report(d)
		}
	},
}
