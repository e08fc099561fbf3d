package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var priorityInversion = rule{
	id:         "priority-inversion",
	summary:    "Batch work can preempt a service.",
	severities: onlyWarning,
	explanation: `
		A Job or CronJob that outranks a Deployment or StatefulSet preempts its pods whenever the nodes are full. This
		often happens by omission: the batch PriorityClass has the value 100, and the services have no class, so their
		priority is 0.

		Services with a negative priority are assumed to be placeholders that are meant to be preempted.`,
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
			if mayOutrankService(job, workloads) {
				p.holdBack(job.Object, "its priority, or that of a service, is not known")
			}
			continue
		}
		message := fmt.Sprintf("%s has %s, so it can preempt %s",
			job.Ref, priorityText(job.Pod), workloadsText(services))
		p.report(draft{
			at:      priorityOf(job),
			related: prioritiesOf(services),
			message: message,
			remedy: "give the services a higher priority, " +
				"or give the batch PriorityClass preemptionPolicy: Never or a negative value" + recreateClass,
		})
	}
}

// mayOutrankService reports whether only an unknown priority keeps a Job from being compared with a service.
func mayOutrankService(job *cluster.Workload, workloads []*cluster.Workload) bool {
	return job.Pod.PriorityClass.Preempts && slices.ContainsFunc(workloads, func(w *cluster.Workload) bool {
		return w.Controller.Scales() && (job.Pod.PriorityUnknown || w.Pod.PriorityUnknown)
	})
}
