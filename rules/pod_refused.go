package rules

import (
	"fmt"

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
	example: example{documents: documents{plain(`
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec:
  hard: {requests.cpu: 2} #-
  hard: {requests.cpu: 4} #+`), app{spec: "replicas: 3", container: "resources: {requests: {cpu: 1}}"}}},
	otherReasons: []analysis.Reason{analysis.OverQuota},
	takes:        func(f *analysis.Fault) bool { return f.Effect == analysis.Refused },
	word:         wordOverQuota,
	check:        checkAdmissionPolicies,
}

func checkAdmissionPolicies(p *pass) {
	for w, refusal := range p.refusals(cluster.Policy) {
		p.reportRefusedPods(w, refusal)
	}
}

func wordOverQuota(p *pass, f *analysis.Fault) draft {
	w := f.Workload
	c := f.Cause()
	d := draft{
		at:      replicasOf(w),
		related: []fieldRef{inObject(c.Quota.Object, c.Quota.Field(), "the quota")},
		remedy:  fmt.Sprintf("raise %s in the quota, or ask for less", c.Quota.Name),
	}
	if f.Event.Kind == scenario.HPAMax {
		d.related = append(d.related, inObject(w.Autoscaler.Object, w.Autoscaler.MaxField, "the maximum"))
		d.message = fmt.Sprintf("%s cannot scale beyond %d of its autoscaler's %d replicas: %s",
			w.Ref, f.Desired-f.Size, f.Desired, c.Clause)
		return d
	}
	verb := "refuses"
	if f.Proved {
		verb = "will refuse"
	}
	d.scenario = admission
	d.related = append(d.related, namesOf(f.Rivals, "takes from the same quota")...)
	d.message = fmt.Sprintf("the API server %s %s: %s", verb, podsOverQuota(p, f), c.Clause)
	return d
}

func podsOverQuota(p *pass, f *analysis.Fault) string {
	switch {
	case len(f.Rivals) > 0:
		return "pods of " + possibleLosers(f)
	case f.Workload.Controller == cluster.DaemonSet && !p.HasInventory:
		// How many pods a DaemonSet has is known only with an inventory.
		return "the pods of " + f.Workload.Ref.String()
	}
	return affectedPods(f)
}
