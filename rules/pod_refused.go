package rules

import (
	"fmt"
	"iter"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

var podRefused = rule{
	id:         "pod-refused",
	summary:    "A LimitRange, ResourceQuota or RuntimeClass keeps the pods from being created.",
	severities: errorOrWarning,
	explanation: `
		These act on pods, never on templates. The workload is accepted, no pod turns Pending, and the only trace is an
		event on the ReplicaSet, StatefulSet, DaemonSet or Job.

		A quota on CPU or memory makes that request or limit compulsory for every container, init containers included, and
		Pending pods use up quota as running ones do.

		Where several workloads exceed a quota only together, the error says that one of them is refused. It is a warning when
		only the autoscaler's maximum exceeds the quota, when a pod that ends or is preempted could free it, and when a
		RuntimeClass is merely not known.`,
	example: example{documents: documents(plain(`
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec:
  hard: {requests.cpu: 2} #-
  hard: {requests.cpu: 4} #+`), app{spec: "replicas: 3", container: "resources: {requests: {cpu: 1}}"})},
	word: wordQuota,
	check: func(p *pass) {
		for w, refusal := range p.refusals(cluster.Policy) {
			p.refusePods(w, refusal)
		}
	},
}

func wordQuota(p *pass, f *analysis.Fault) draft {
	w, limit := f.Workload, f.Cause().Quota
	d := draft{at: replicasOf(w), scenario: admission, related: allNamed(f.Rivals, "takes from the same quota"),
		remedy: fmt.Sprintf("raise %s in the quota, or ask for less", limit.Name)}
	pods, verb := suffering(f), "refuses"
	if f.Proved {
		verb = "will refuse"
	}
	if len(f.Rivals) > 0 {
		pods = "pods of " + oneOf(f)
	} else if w.Controller == cluster.DaemonSet && !p.HasInventory {
		// How many pods a DaemonSet has is known only with an inventory.
		pods = "the pods of " + w.Ref.String()
	}
	d.message = fmt.Sprintf("the API server %s %s: %s", verb, pods, f.Cause().Clause)
	if f.Event.Kind == scenario.HPAMax {
		d.scenario = ""
		d.related = []fieldRef{{w.Autoscaler.Object, w.Autoscaler.MaxField, "the maximum"}}
		d.message = fmt.Sprintf(
			"%s cannot scale beyond %d of its autoscaler's %d replicas: %s",
			w.Ref,
			f.Desired-f.Size,
			f.Desired,
			f.Cause().Clause,
		)
	}
	d.related = slices.Insert(d.related, 0, fieldRef{limit.Object, limit.Field(), "the quota"})
	return d
}

// refusals yields each workload's first refusal with a cause. Further ones
// mostly repeat it for another container or resource.
func (p *pass) refusals(cause cluster.Cause) iter.Seq2[*cluster.Workload, cluster.Refusal] {
	return func(yield func(*cluster.Workload, cluster.Refusal) bool) {
		for _, w := range p.Workloads {
			i := slices.IndexFunc(w.Refusals, func(r cluster.Refusal) bool { return r.Cause == cause })
			if i >= 0 && !yield(w, w.Refusals[i]) {
				return
			}
		}
	}
}

func (p *pass) refusePods(w *cluster.Workload, refusal cluster.Refusal) {
	pods := "the pods of " + w.Ref.String()
	if w.Controller == cluster.BarePod {
		pods = w.Ref.String()
	}
	message := fmt.Sprintf("the API server will refuse %s: %s", pods, refusal.Reason)
	if refusal.Doubtful {
		message = fmt.Sprintf(
			"%s; unless the cluster makes up for that, the API server refuses %s",
			refusal.Reason,
			pods,
		)
	}
	p.report(
		draft{
			severity: certainty(!refusal.Doubtful),
			scenario: admission,
			at:       fieldRef{object: w.Object, field: refusal.Field},
			message:  message,
			remedy:   refusal.Remedy,
			related:  []fieldRef{{refusal.By, refusal.ByField, "admission goes by this"}},
		},
	)
}
