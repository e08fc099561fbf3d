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
	example: example{inventory: threeNodes, documents: documents{
		priorityClass("critical", "value: 100000"),
		app{
			name:      "worker",
			spec:      "replicas: 3",
			container: "resources: {requests: {cpu: 3}} #-\nresources: {requests: {cpu: 1}} #+",
		},
		app{pod: "priorityClassName: critical", container: "resources: {requests: {cpu: 2}}"},
	}},
	otherReasons: []analysis.Reason{analysis.Priority},
	word:         wordPreemption,
}

// wordPreemption is about the victim, or about the preemptor if its victims are existing pods.
func wordPreemption(_ *pass, f *analysis.Fault) draft {
	w := f.Workload
	pods := text.Count(f.Size, "pod")
	d := draft{
		at:      priorityOf(w),
		related: prioritiesOf(f.Rivals),
		remedy:  "add a node or lower the requests, so that both fit",
	}
	if f.Effect == analysis.Preempts {
		d.message = fmt.Sprintf("%s, with %s, preempts %s of the inventory%s: %s",
			w.Ref, priorityText(w.Pod), pods, when(f), workloadsText(f.Rivals))
		return d
	}
	d.message = fmt.Sprintf("%s loses %s to preemption by %s%s; %s",
		w.Ref, pods, workloadsText(f.Rivals), when(f), replacementsText(f))
	if !w.Pod.Preempts {
		d.message += " (preemptionPolicy: Never does not protect it)"
	}
	return d
}

// replacementsText says what becomes of the replacements of preempted pods.
func replacementsText(f *analysis.Fault) string {
	controller := f.Workload.Controller
	alwaysReplaces := controller.Scales() || controller == cluster.DaemonSet
	switch {
	case f.Pending == 1:
		return "1 replacement finds no room and stays Pending"
	case f.Pending > 1:
		return fmt.Sprintf("%d replacements find no room and stay Pending", f.Pending)
	case f.Running < f.Desired && !alwaysReplaces:
		return "nothing replaces " + text.Plural(f.Size, "it", "them")
	}
	return text.Plural(f.Size, "its replacement finds", "the replacements find") + " room again"
}
