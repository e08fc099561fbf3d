package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

var hostPortConflict = rule{
	id:         "host-port-conflict",
	summary:    "Several pods need one host port on the same nodes.",
	severities: errorOrWarning,
	explanation: `
		A node gives each host port and protocol to one pod, so a workload with one cannot have more replicas than nodes, nor
		share a node with another that wants it. With 'hostNetwork', every declared container port is a host port.

		Without an inventory, the rule speaks when a DaemonSet holds the port on every node that the other workload selects.`,
	example: example{
		documents: documents(
			app{kind: "DaemonSet", name: "exporter", container: "ports: [{containerPort: 9100, hostPort: 9100}]"},
			app{
				kind:      "DaemonSet",
				name:      "probe",
				container: "ports: [{containerPort: 9100, hostPort: 9100}] #-\nports: [{containerPort: 9100, hostPort: 9101}] #+",
			},
		),
	},
	word: wordPending,
}

func explainPort(w *cluster.Workload, d *analysis.Cause) draft {
	if d.Bound != nil {
		return draft{
			at:      replicasOf(w),
			related: []fieldRef{inPod(w, d.Port.Field, "one pod on each node can hold this port")},
			message: fmt.Sprintf(
				"each holds host port %s, and %s can take it",
				d.Port,
				text.Count(d.Bound.Most, "node"),
			),
			remedy: "reach the pods through a Service instead of a host port",
		}
	}
	holders := "its own pods"
	if len(d.Others) > 0 {
		holders = refs(d.Others)
	}
	why := draft{
		message: fmt.Sprintf("host port %s is held by %s on the nodes that it could take", d.Port, holders),
		at:      inPod(w, d.Port.Field, "one pod on each node can hold this port"),
		remedy:  "reach the pods through a Service instead of a host port, or choose another port",
	}
	if d.Reason == analysis.DaemonPort {
		why.message = fmt.Sprintf("both need host port %s on the same nodes", d.Port)
		why.remedy = "give one of them another port, or other nodes"
	}
	for _, rival := range d.Others {
		if _, theirs := w.Pod.Clash(rival.Pod); theirs != nil {
			why.related = append(why.related, inPod(rival, theirs.Field, "holds the same port"))
		}
	}
	return why
}
