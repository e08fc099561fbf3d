package rules

import (
	"fmt"
	"iter"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/proof"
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

		It is a warning when only the autoscaler's maximum exceeds the quota, when a Job that ends would free it, and when a RuntimeClass is merely not known.`,
	example: example{documents: documents(plain(`
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec:
  hard: {requests.cpu: 2} #-
  hard: {requests.cpu: 4} #+`), app{spec: "replicas: 3", container: "resources: {requests: {cpu: 1}}"})},
	check: func(p *pass) {
		for w, refusal := range p.refusals(cluster.Policy) {
			p.refusePods(w, refusal)
		}
		for _, w := range p.Workloads {
			if short := p.quotas.Short[w]; short != nil {
				// How many pods a DaemonSet has is known only with an inventory.
				wanted := share(short.Wanted-short.Admitted, short.Wanted, w)
				if w.Controller == cluster.DaemonSet && p.survey == nil {
					wanted = "the pods of " + w.Ref.String()
				}
				p.refuseByQuota(w, short, draft{severity: certainty(short.Certain), scenario: admission, message: "the API server will refuse " + wanted})
				p.claim(w.Object, rollout)
			} else if more := w.MostReplicas() - w.Replicas; more > 0 && w.Refusal() == nil {
				if short := p.quotas.Refuses(w, more); short != nil {
					p.refuseByQuota(w, short, draft{severity: finding.Warning, scenario: string(scenario.HPAMax),
						message: fmt.Sprintf("%s cannot scale beyond %d of its autoscaler's %d replicas", w.Ref, w.Replicas+short.Admitted, w.MostReplicas()),
						related: []spot{{w.Autoscaler.Object, w.Autoscaler.MaxField, "the maximum"}}})
				}
			}
		}
	},
}

func (p *pass) refuseByQuota(w *cluster.Workload, short *proof.QuotaShortfall, d draft) {
	limit := short.Charge.Limit
	d.at, d.message = replicasOf(w), d.message+": "+short.Reason
	d.related = append(d.related, spot{limit.Object, limit.Field(), "the quota"})
	d.remedy = fmt.Sprintf("raise %s in the quota, or ask for less", limit.Name)
	p.report(d)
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
		message = fmt.Sprintf("%s; unless the cluster makes up for that, the API server refuses %s", refusal.Reason, pods)
	}
	p.report(draft{severity: certainty(!refusal.Doubtful), scenario: admission, at: spot{object: w.Object, field: refusal.Field},
		message: message, remedy: refusal.Remedy, related: []spot{{refusal.By, refusal.ByField, "admission goes by this"}}})
}
