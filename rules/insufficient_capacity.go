package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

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
		documents: documents(
			app{spec: "replicas: 8 #-\nreplicas: 4 #+", container: "resources: {requests: {cpu: 1500m}}"},
		),
	},
	word: wordPending,
}

func explainRoom(w *cluster.Workload, d *analysis.Cause) draft {
	if d.Bound != nil {
		return explainResourceBound(w, d)
	}
	why := draft{at: requestOf(w, d.Resource), remedy: "add a node, or lower the requests"}
	need := amountOf(d.Resource, w.Pod.Requests.Get(d.Resource))
	switch {
	case d.Node == nil:
		why.message = "no node that it may use is left"
	case d.Resource == corev1.ResourcePods:
		why.message = "the nodes that it could take run as many pods as they may"
		why.remedy = "add a node, or raise the nodes' limit on pods"
	case w.Controller == cluster.DaemonSet:
		why.message = fmt.Sprintf(
			"it needs %s, and node %s has %s left",
			need,
			d.Node.Name,
			cluster.Format(d.Resource, d.Free),
		)
	case d.Free == 0:
		why.message = fmt.Sprintf("each needs %s, and no node that it could take has any left", need)
	default:
		why.message = fmt.Sprintf(
			"each needs %s, and no node that it could take has more than %s left",
			need,
			cluster.Format(d.Resource, d.Free),
		)
	}
	if d.Capped && !w.Pod.Expendable() {
		why.message += ", with no pool able to grow for it"
		why.remedy = "raise the pool's maximum or limits, or lower the requests"
	}
	why.message, why.related = why.message+waitsBehind(w, d), takers(d)
	return why
}

func takers(d *analysis.Cause) []fieldRef {
	var spots []fieldRef
	for _, other := range d.Others {
		if amount := other.Pod.Requests.Get(d.Resource); amount > 0 {
			spots = append(spots, named(other, "takes "+amountOf(d.Resource, amount)+" for each pod"))
		}
	}
	return spots
}

// waitsBehind is a clause for a pod that could preempt, but may not.
func waitsBehind(w *cluster.Workload, d *analysis.Cause) string {
	if !w.Pod.Preempts && !w.Pod.PriorityUnknown &&
		slices.ContainsFunc(d.Others, func(r *cluster.Workload) bool { return r.Pod.Priority < w.Pod.Priority }) {
		if w.Pod.Skips("DefaultPreemption") {
			return "; its scheduler preempts nothing, so it waits behind pods of lower priority"
		}
		return "; with preemptionPolicy Never it waits behind pods of lower priority"
	}
	return ""
}

func explainResourceBound(w *cluster.Workload, d *analysis.Cause) draft {
	why := draft{
		at:      replicasOf(w),
		related: takers(d),
		remedy:  "add a node or lower the requests",
		message: fmt.Sprintf(
			"each needs %s%s, and %s room for %d%s",
			amountOf(d.Resource, w.Pod.Requests.Get(d.Resource)),
			breakdown(w, d.Resource),
			nodesHave(d.Bound.Nodes, "it"),
			d.Bound.Most,
			waitsBehind(w, d),
		),
	}
	if request := requestOf(w, d.Resource); !slices.Equal(request.field, why.at.field) {
		why.related = slices.Insert(why.related, 0, request)
	}
	return why
}

func nodesHave(nodes int, user string) string {
	return fmt.Sprintf(
		"the %s that %s may use %s",
		text.Plural(nodes, "one node", text.Count(nodes, "node")),
		user,
		text.Plural(nodes, "has", "have"),
	)
}

func explainOversubscription(w *cluster.Workload, d *analysis.Cause) draft {
	o := d.Oversubscription
	why := draft{
		at:     replicasOf(w),
		remedy: "add nodes, or lower requests or replicas; `schedlint capacity` says how many nodes",
		message: fmt.Sprintf(
			"they ask for %s in all, and %s %s for them",
			amountOf(o.Resource, o.Demand),
			nodesHave(o.Nodes, "they"),
			cluster.Format(o.Resource, o.Supply),
		),
	}
	if o.Size > 0 {
		why.message = fmt.Sprintf(
			"their %d pods each need %s or more, and %s room for %d such",
			o.Demand,
			amountOf(o.Resource, o.Size),
			nodesHave(o.Nodes, "they"),
			o.Supply,
		)
	}
	why.message += waitsBehind(w, d)
	for _, rival := range o.Workloads {
		if rival != w {
			why.related = append(why.related, fieldRef{
				rival.Object,
				requestOf(rival, o.Resource).field,
				fmt.Sprintf(
					"%s with %s each",
					text.Count(rival.Replicas, "pod"),
					amountOf(o.Resource, rival.Pod.Requests.Get(o.Resource)),
				),
			})
		}
	}
	return why
}
