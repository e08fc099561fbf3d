package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

var workloadPreempted = rule{
	id:             "workload-preempted",
	summary:        "In the simulation, a higher-priority workload preempts another's pods.",
	severities:     warningOrNote,
	needsInventory: true,
	explanation: `
		When a pod fits on no node, the scheduler deletes lower-priority pods to make room. It goes by requests, not
		by actual usage. A controller replaces the victims, but the replacements need room too.

		The simulation deploys workloads from the lowest priority up, because that order reveals preemption.
		Preemption during a drain or an outage is what priorities are for, so that is a note.`,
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
	d := draft{
		at:      priorityOf(w),
		related: prioritiesOf(f.Rivals),
		remedy:  "add a node or lower the requests so that both fit",
	}
	if f.Effect == analysis.Preempts {
		d.message = fmt.Sprintf("%s, with %s, preempts %s%s: %s",
			w.Ref, priorityText(w.Pod), text.Count(f.Size, "existing pod"), when(f), workloadsText(f.Rivals))
		return d
	}
	d.message = fmt.Sprintf("%s loses %s to preemption by %s%s; %s",
		w.Ref, text.Count(f.Size, "pod"), workloadsText(f.Rivals), when(f), replacementsText(f))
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
		return "1 replacement does not fit and stays Pending"
	case f.Pending > 1:
		return fmt.Sprintf("%d replacements do not fit and stay Pending", f.Pending)
	case f.Running < f.Desired && !alwaysReplaces:
		return "nothing replaces " + text.Plural(f.Size, "it", "them")
	}
	return text.Plural(f.Size, "its replacement is", "the replacements are") + " scheduled successfully"
}
