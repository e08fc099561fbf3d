package rules

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

var insufficientCapacity = rule{
	id:             "insufficient-capacity",
	summary:        "The pods do not all fit, at the declared replicas or at the autoscaler's maximum.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		The scheduler goes by requests, not by actual usage, and a pod must fit on a single node: free CPU that is
		scattered across several nodes does not help. The same holds for the devices of resource claims.

		This is an error if the workload cannot fit even on its own, or if the workloads that are restricted to the
		same nodes request more than those nodes have. One of them must then lose, and the error is reported on the
		one that lacks the most pods in the simulation. It is a warning if the pods might fit when they arrive in
		another order, and at the autoscaler's maximum. 'schedlint capacity' says how many nodes to add.`,
	example: example{
		inventory: threeNodes,
		documents: documents{
			app{spec: "replicas: 8 #-\nreplicas: 4 #+", container: "resources: {requests: {cpu: 1500m}}"},
		},
	},
	explains: explainers{
		analysis.NoRoom:         explainNoRoom,
		analysis.Oversubscribed: explainOversubscription,
		analysis.AttachLimit:    explainAttachLimit,
		analysis.DevicesTaken:   explainDevicesTaken,
	},
	word: wordPending,
}

func explainNoRoom(_ *pass, c pendingCause) draft {
	if c.Bound != nil {
		return explainRoomBound(c)
	}
	w := c.Workload
	d := draft{
		at:      requestOf(w, c.Resource),
		related: competitorsOf(c),
		remedy:  "add a node, or lower the requests",
	}
	request := c.requestClause()
	free := quantityText(c.Resource, c.Free)
	switch {
	case c.Node == nil:
		d.message = "no eligible node is left"
	case c.Resource == corev1.ResourcePods:
		d.message = "every eligible node is at its pod limit"
		d.remedy = "add a node, or raise the nodes' pod limit"
	case w.Controller == cluster.DaemonSet && c.Free == 0:
		d.message = fmt.Sprintf("%s, and node %s has no free %s", request, c.Node.Name, resourceText(c.Resource))
	case w.Controller == cluster.DaemonSet:
		d.message = fmt.Sprintf("%s, and node %s has only %s free", request, c.Node.Name, free)
	case c.Free == 0:
		d.message = fmt.Sprintf("%s, and no eligible node has free %s", request, resourceText(c.Resource))
	default:
		d.message = fmt.Sprintf("%s, and no eligible node has more than %s free", request, free)
	}
	if c.PoolAtMaximum && !w.Pod.Expendable() {
		d.message += "; no pool can scale up for it"
		d.remedy = "raise the pool's maximum size or limits, or lower the requests"
	}
	d.message += whyNoPreemption(c, "it")
	return d
}

// explainRoomBound is for a workload that would not fit even with every movable pod out of its way.
func explainRoomBound(c pendingCause) draft {
	w := c.Workload
	request := c.requestClause() + requestBreakdown(w, c.Resource)
	d := draft{
		at:      replicasOf(w),
		related: competitorsOf(c),
		message: request + ", and " + roomText(c.Bound.Nodes, c.Bound.MaxPods) + whyNoPreemption(c, "it"),
		remedy:  "add a node or lower the requests",
	}
	if written := requestOf(w, c.Resource); !slices.Equal(written.field, d.at.field) {
		d.related = slices.Insert(d.related, 0, written)
	}
	return d
}

func explainOversubscription(_ *pass, c pendingCause) draft {
	o := c.Oversubscription
	d := draft{
		at:     replicasOf(c.Workload),
		remedy: "add nodes, or lower requests or replicas; `schedlint capacity` says how many nodes",
	}
	// With a size, the demand and the supply are numbers of pods.
	if o.PodSize > 0 {
		d.message = fmt.Sprintf("their %d pods each request at least %s, and %s",
			o.Demand, amountText(o.Resource, o.PodSize), roomText(o.Nodes, int(o.Supply)))
	} else {
		d.message = fmt.Sprintf("together they %s %s, and %s %s available", requestVerb(o.Resource),
			amountText(o.Resource, o.Demand), eligibleNodesHave(o.Nodes), quantityText(o.Resource, o.Supply))
	}
	d.message += whyNoPreemption(c, c.Workload.Ref.String())
	for _, other := range lists.Without(o.Workloads, c.Workload) {
		request := requestOf(other, o.Resource)
		request.label = text.Count(other.Replicas, "pod") + " at " + requestText(other, o.Resource) + " per pod"
		d.related = append(d.related, request)
	}
	return d
}

func explainAttachLimit(_ *pass, c pendingCause) draft {
	limit := slices.Min(slices.Collect(maps.Values(c.Node.AttachLimits)))
	message := fmt.Sprintf("no eligible node can attach more volumes; the limit of node %s is %d", c.Node.Name, limit)
	return draft{
		at:      inObject(c.Workload.Object, c.Mount.Field, "must be attached"),
		message: message,
		remedy:  "add a node, or give each pod fewer volumes",
	}
}

// competitorsOf names the workloads that hold the resource which is lacking.
func competitorsOf(c pendingCause) []fieldRef {
	var refs []fieldRef
	for _, other := range c.Others {
		if other.Pod.Requests.Get(c.Resource) > 0 {
			refs = append(refs, nameOf(other, "takes "+requestText(other, c.Resource)+" per pod"))
		}
	}
	return refs
}

// whyNoPreemption is a clause for a pod that outranks those in its way and still waits. It is empty for any other.
func whyNoPreemption(c pendingCause, subject string) string {
	pod := c.Workload.Pod
	isLower := func(other *cluster.Workload) bool { return other.Pod.Priority < pod.Priority }
	if pod.Preempts || pod.PriorityUnknown || !slices.ContainsFunc(c.Others, isLower) {
		return ""
	}
	reason := "has preemptionPolicy: Never"
	if pod.Skips("DefaultPreemption") {
		reason = "uses a scheduler that does not preempt"
	}
	return fmt.Sprintf("; %s %s, so it waits behind lower-priority pods", subject, reason)
}

// roomText writes "the 3 eligible nodes have room for 6 such pods".
func roomText(nodes, pods int) string {
	if pods == 0 {
		return "no eligible node has room for such a pod"
	}
	return eligibleNodesHave(nodes) + " room for " + text.Count(pods, "such pod")
}

func eligibleNodesHave(nodes int) string {
	return text.Plural(nodes, "the only eligible node has", fmt.Sprintf("the %d eligible nodes have", nodes))
}
