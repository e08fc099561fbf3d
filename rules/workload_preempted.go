package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

var workloadPreempted = rule{
	id:             "workload-preempted",
	summary:        "In the simulation, a workload of higher priority evicts another's pods.",
	severities:     warningOrNote,
	needsInventory: true,
	explanation: `
		When a pod fits nowhere, the scheduler deletes pods of lower priority to make room. What decides is the requests, not
		the actual use. A controller replaces the victims, but the replacements need room too.

		Workloads arrive from the lowest priority up, because that order shows it. Preemption during a drain or an outage is
		what priorities are for, so that is a note.`,
	example: example{inventory: threeNodes, documents: documents(
		class("critical", "value: 100000"),
		app{
			name:      "worker",
			spec:      "replicas: 3",
			container: "resources: {requests: {cpu: 3}} #-\nresources: {requests: {cpu: 1}} #+",
		},
		app{pod: "priorityClassName: critical", container: "resources: {requests: {cpu: 2}}"},
	)},
	word: wordPreemption,
}

func wordPreemption(_ *pass, f *analysis.Fault) draft {
	w := f.Workload
	pods := text.Count(f.Size, "pod")
	d := draft{
		at:     classOf(w),
		remedy: "add a node or lower the requests, so that both fit",
		message: fmt.Sprintf(
			"%s loses %s to preemption by %s%s; %s",
			w.Ref,
			pods,
			refs(f.Rivals),
			when(f),
			aftermath(f),
		),
	}
	if f.Effect == analysis.Preempts {
		d.message = fmt.Sprintf(
			"%s, with %s, preempts %s of the inventory%s: %s",
			w.Ref,
			classText(w.Pod),
			pods,
			when(f),
			refs(f.Rivals),
		)
	} else if !w.Pod.Preempts {
		d.message += " (preemptionPolicy: Never does not protect it)"
	}
	for _, other := range f.Rivals {
		d.related = append(d.related, classOf(other))
	}
	return d
}

func aftermath(f *analysis.Fault) string {
	switch {
	case f.Pending > 0:
		return fmt.Sprintf(
			"%s no room and %s Pending",
			text.Plural(f.Pending, "1 replacement finds", fmt.Sprintf("%d replacements find", f.Pending)),
			text.Plural(f.Pending, "stays", "stay"),
		)
	case f.Running < f.Desired && !f.Workload.Controller.Scales() && f.Workload.Controller != cluster.DaemonSet:
		return "nothing replaces " + text.Plural(f.Size, "it", "them")
	}
	return text.Plural(f.Size, "its replacement finds", "the replacements find") + " room again"
}
