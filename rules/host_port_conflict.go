package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
)

var hostPortConflict = rule{
	id:         "host-port-conflict",
	summary:    "Several pods need the same host port on the same nodes.",
	severities: errorOrWarning,
	explanation: `
		Only one pod per node can use a given host port and protocol. A workload with a host port therefore cannot
		have more replicas than there are nodes, or share a node with another that needs that port. With
		'hostNetwork', every declared container port is a host port.

		Without an inventory, this is reported if a DaemonSet uses the port on every node that the other workload
		selects.`,
	example: example{documents: documents{
		app{kind: "DaemonSet", name: "exporter", container: "ports: [{containerPort: 9100, hostPort: 9100}]"},
		app{kind: "DaemonSet", name: "probe", container: `
ports: [{containerPort: 9100, hostPort: 9100}] #-
ports: [{containerPort: 9100, hostPort: 9101}] #+`},
	}},
	explains: explainers{
		analysis.PortTaken:            explainPortTaken,
		analysis.PortTakenByDaemonSet: explainDaemonSetPort,
	},
	word: wordPending,
}

func explainPortTaken(_ *pass, c pendingCause) draft {
	const useService = "reach the pods through a Service instead of a host port"
	if c.Bound != nil {
		return draft{
			at:      replicasOf(c.Workload),
			related: []fieldRef{hostPortOf(c)},
			message: fmt.Sprintf("each pod needs host port %s, and %s", c.Port, onlyCanRun(c.Bound.MaxPods, "node")),
			remedy:  useService,
		}
	}
	holders := "its own pods"
	if len(c.Others) > 0 {
		holders = alternatives(workloadNames(c.Others))
	}
	return draft{
		at:      hostPortOf(c),
		related: clashingPortsOf(c),
		message: fmt.Sprintf("host port %s is already used by %s on every eligible node", c.Port, holders),
		remedy:  useService + ", or choose another port",
	}
}

func explainDaemonSetPort(_ *pass, c pendingCause) draft {
	return draft{
		at:      hostPortOf(c),
		related: clashingPortsOf(c),
		message: fmt.Sprintf("both need host port %s on the same nodes", c.Port),
		remedy:  "give one of them a different port, or different nodes",
	}
}

func hostPortOf(c pendingCause) fieldRef {
	return inPod(c.Workload, c.Port.Field, "only one pod per node can use this port")
}

func clashingPortsOf(c pendingCause) []fieldRef {
	var ports []fieldRef
	for _, other := range c.Others {
		if _, theirs := c.Workload.Pod.Clash(other.Pod); theirs != nil {
			ports = append(ports, inPod(other, theirs.Field, "uses the same port"))
		}
	}
	return ports
}
