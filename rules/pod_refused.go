package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/text"
)

var podRefused = rule{
	id:         "pod-refused",
	summary:    "A LimitRange, ResourceQuota or RuntimeClass prevents the pods from being created.",
	severities: errorOrWarning,
	explanation: `
		These apply to pods, never to templates. The workload is accepted, no pod shows as Pending, and the only trace
		is an event on the ReplicaSet, StatefulSet, DaemonSet or Job.

		A quota on CPU or memory makes that request or limit mandatory for every container, including init containers.
		Pending pods use up quota just as running ones do.

		If several workloads exceed a quota only together, the error says that one of them is refused. It is a warning
		if only the autoscaler's maximum exceeds the quota, if a pod that finishes or is preempted could free enough
		quota, or if a RuntimeClass is merely unknown.`,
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
	for w, refusal := range p.refusals(admission.Policy) {
		p.reportRefusedPods(w, refusal)
	}
}

func wordOverQuota(p *pass, f *analysis.Fault) draft {
	w := f.Workload
	c := f.Cause()
	d := draft{
		at:      replicasOf(w),
		related: []fieldRef{inObject(c.Quota.Object, c.Quota.Field(), "the quota")},
		remedy:  fmt.Sprintf("raise the quota for %s, or reduce the usage", c.Quota.Name),
	}
	if f.Event.Kind == scenario.HPAMax {
		d.related = append(d.related, inObject(w.Autoscaler.Object, w.Autoscaler.MaxField, "the maximum"))
		d.message = fmt.Sprintf("%s cannot scale beyond %s, although its autoscaler allows %d: %s",
			w.Ref, text.Count(f.Desired-f.Size, "replica"), f.Desired, c.Clause)
		return d
	}
	verb := "refuses"
	if f.Proved {
		verb = "will refuse"
	}
	d.scenario = admissionScenario
	d.related = append(d.related, namesOf(f.Rivals, "uses the same quota")...)
	d.message = fmt.Sprintf("the API server %s %s: %s", verb, podsOverQuota(p, f), c.Clause)
	return d
}

func podsOverQuota(p *pass, f *analysis.Fault) string {
	switch {
	case len(f.Rivals) > 0:
		return "pods of " + possibleLosers(f)
	case f.Workload.Controller == cluster.DaemonSet && !p.HasInventory:
		// How many pods a DaemonSet has is known only with an inventory.
		return podsOf(f.Workload)
	}
	return affectedPods(f)
}
