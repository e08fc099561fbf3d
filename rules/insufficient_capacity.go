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
		Fit is decided by requests, not by what the pods use, and a pod needs its room on one node: free CPU that is scattered
		over several does not help.

		It is an error when the workload alone cannot fit, or when the workloads that are confined to the same nodes ask for
		more than those have. Then one of them loses, and the error stands on the one that the simulation leaves shortest. It is a warning when another
		order of arrival might pack better, and at the autoscaler's maximum. 'schedlint capacity' says how many nodes to add.`,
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
	},
	word: wordPending,
}

func explainNoRoom(_ *pass, c *analysis.Cause) draft {
	if c.Bound != nil {
		return explainRoomBound(c)
	}
	w := c.Workload
	d := draft{
		at:      requestOf(w, c.Resource),
		related: competitorsOf(c),
		remedy:  "add a node, or lower the requests",
	}
	request := requestText(w, c.Resource)
	free := cluster.Format(c.Resource, c.Free)
	switch {
	case c.Node == nil:
		d.message = "no node that it may use is left"
	case c.Resource == corev1.ResourcePods:
		d.message = "the nodes that it could take run as many pods as they may"
		d.remedy = "add a node, or raise the nodes' limit on pods"
	case w.Controller == cluster.DaemonSet:
		d.message = fmt.Sprintf("it needs %s, and node %s has %s left", request, c.Node.Name, free)
	case c.Free == 0:
		d.message = fmt.Sprintf("each needs %s, and no node that it could take has any left", request)
	default:
		d.message = fmt.Sprintf("each needs %s, and no node that it could take has more than %s left", request, free)
	}
	if c.Capped && !w.Pod.Expendable() {
		d.message += ", with no pool able to grow for it"
		d.remedy = "raise the pool's maximum or limits, or lower the requests"
	}
	d.message += whyNoPreemption(c)
	return d
}

// explainRoomBound is for a workload that would not fit even with every movable pod out of its way.
func explainRoomBound(c *analysis.Cause) draft {
	w := c.Workload
	request := requestText(w, c.Resource) + requestBreakdown(w, c.Resource)
	message := fmt.Sprintf("each needs %s, and %s room for %d", request, nodesHave(c.Bound.Nodes, "it"), c.Bound.Most)
	d := draft{
		at:      replicasOf(w),
		related: competitorsOf(c),
		message: message + whyNoPreemption(c),
		remedy:  "add a node or lower the requests",
	}
	if written := requestOf(w, c.Resource); !slices.Equal(written.field, d.at.field) {
		d.related = slices.Insert(d.related, 0, written)
	}
	return d
}

func explainOversubscription(_ *pass, c *analysis.Cause) draft {
	o := c.Oversubscription
	d := draft{
		at:     replicasOf(c.Workload),
		remedy: "add nodes, or lower requests or replicas; `schedlint capacity` says how many nodes",
	}
	// With a size, the demand and the supply are numbers of pods.
	if o.Size > 0 {
		d.message = fmt.Sprintf("their %d pods each need %s or more, and %s room for %d such",
			o.Demand, amountText(o.Resource, o.Size), nodesHave(o.Nodes, "they"), o.Supply)
	} else {
		d.message = fmt.Sprintf("they ask for %s in all, and %s %s for them",
			amountText(o.Resource, o.Demand), nodesHave(o.Nodes, "they"), cluster.Format(o.Resource, o.Supply))
	}
	d.message += whyNoPreemption(c)
	for _, other := range lists.Without(o.Workloads, c.Workload) {
		request := requestOf(other, o.Resource)
		request.label = fmt.Sprintf("%s with %s each", text.Count(other.Replicas, "pod"), requestText(other, o.Resource))
		d.related = append(d.related, request)
	}
	return d
}

func explainAttachLimit(_ *pass, c *analysis.Cause) draft {
	limit := slices.Min(slices.Collect(maps.Values(c.Node.AttachLimits)))
	return draft{
		at:      inObject(c.Workload.Object, c.Mount.Field, "must be attached"),
		message: fmt.Sprintf("no node that it may use can attach more volumes; node %s takes %d", c.Node.Name, limit),
		remedy:  "add a node, or give each pod fewer volumes",
	}
}

// competitorsOf names the workloads that hold the resource which is lacking.
func competitorsOf(c *analysis.Cause) []fieldRef {
	var refs []fieldRef
	for _, other := range c.Others {
		if other.Pod.Requests.Get(c.Resource) > 0 {
			refs = append(refs, nameOf(other, "takes "+requestText(other, c.Resource)+" for each pod"))
		}
	}
	return refs
}

// whyNoPreemption is a clause for a pod that outranks those in its way and still waits. It is empty for any other.
func whyNoPreemption(c *analysis.Cause) string {
	pod := c.Workload.Pod
	isLower := func(other *cluster.Workload) bool { return other.Pod.Priority < pod.Priority }
	if pod.Preempts || pod.PriorityUnknown || !slices.ContainsFunc(c.Others, isLower) {
		return ""
	}
	if pod.Skips("DefaultPreemption") {
		return "; its scheduler preempts nothing, so it waits behind pods of lower priority"
	}
	return "; with preemptionPolicy Never it waits behind pods of lower priority"
}

func nodesHave(nodes int, user string) string {
	return fmt.Sprintf("the %s that %s may use %s",
		text.Plural(nodes, "one node", text.Count(nodes, "node")), user, text.Plural(nodes, "has", "have"))
}
