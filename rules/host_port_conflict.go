package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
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
	example: example{documents: documents{
		app{kind: "DaemonSet", name: "exporter", container: "ports: [{containerPort: 9100, hostPort: 9100}]"},
		app{kind: "DaemonSet", name: "probe", container: `
ports: [{containerPort: 9100, hostPort: 9100}] #-
ports: [{containerPort: 9100, hostPort: 9101}] #+`},
	}},
	explains: explainers{
		analysis.PortTaken:  explainPortTaken,
		analysis.DaemonPort: explainDaemonSetPort,
	},
	word: wordPending,
}

func explainPortTaken(_ *pass, c *analysis.Cause) draft {
	const useService = "reach the pods through a Service instead of a host port"
	if c.Bound != nil {
		nodes := text.Count(c.Bound.Most, "node")
		return draft{
			at:      replicasOf(c.Workload),
			related: []fieldRef{hostPortOf(c)},
			message: fmt.Sprintf("each holds host port %s, and %s can take it", c.Port, nodes),
			remedy:  useService,
		}
	}
	holders := "its own pods"
	if len(c.Others) > 0 {
		holders = workloadsText(c.Others)
	}
	return draft{
		at:      hostPortOf(c),
		related: clashingPortsOf(c),
		message: fmt.Sprintf("host port %s is held by %s on the nodes that it could take", c.Port, holders),
		remedy:  useService + ", or choose another port",
	}
}

func explainDaemonSetPort(_ *pass, c *analysis.Cause) draft {
	return draft{
		at:      hostPortOf(c),
		related: clashingPortsOf(c),
		message: fmt.Sprintf("both need host port %s on the same nodes", c.Port),
		remedy:  "give one of them another port, or other nodes",
	}
}

func hostPortOf(c *analysis.Cause) fieldRef {
	return inPod(c.Workload, c.Port.Field, "one pod on each node can hold this port")
}

func clashingPortsOf(c *analysis.Cause) []fieldRef {
	var ports []fieldRef
	for _, other := range c.Others {
		if _, theirs := c.Workload.Pod.Clash(other.Pod); theirs != nil {
			ports = append(ports, inPod(other, theirs.Field, "holds the same port"))
		}
	}
	return ports
}
