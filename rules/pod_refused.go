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
	summary:    "A LimitRange, ResourceQuota, RuntimeClass or Pod Security level prevents the pods from being created.",
	severities: anySeverity,
	explanation: `
		These apply to pods, never to templates. The workload is accepted, no pod shows as Pending, and the only trace
		is an event on the ReplicaSet, StatefulSet, DaemonSet or Job.

		A quota on CPU or memory makes that request or limit mandatory for every container, including init containers.
		Pending pods use up quota just as running ones do.

		If several workloads exceed a quota only together, the error says that one of them is refused. It is a warning
		if only the autoscaler's maximum exceeds the quota, if a pod that finishes or is preempted could free enough
		quota, or if a RuntimeClass is merely unknown.

		A quota on storage refuses a StatefulSet's claim, and with it the pod. One on devices refuses the claim that is
		made for a pod, which then stays Pending. A quota that holds the replicas but not all of a rollout's surge is
		a note: the rollout ends, but the ReplicaSet backs off after each refusal, which can outlast a deployment's
		time limit.

		The Pod Security level is the one that the Namespace's 'enforce' label sets. The rule reports the refusal, and
		gives no advice on security. Where only the restricted level refuses the pods, that is a warning unless the
		cluster is known to be EKS, GKE or AKS, since OpenShift fills in what that level asks for.`,
	example: example{documents: documents{plain(`
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec:
  hard: {requests.cpu: 2} #-
  hard: {requests.cpu: 4} #+`), app{spec: "replicas: 3", container: "resources: {requests: {cpu: 1}}"}}},
	otherReasons: []analysis.Reason{analysis.OverQuota},
	explains:     explainers{analysis.ClaimOverQuota: explainClaimOverQuota},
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
	if f.Effect == analysis.Pending {
		return wordPending(p, f)
	}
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
	if f.Event.Kind == scenario.Rollout {
		d.at = rolloutLimitsOf(w)
		d.message = fmt.Sprintf("a rollout of %s is slowed down, as its quota refuses %d of its %s: %s",
			w.Ref, f.Size, text.Count(f.Desired, "surge pod"), c.Clause)
		d.remedy = fmt.Sprintf("raise the quota for %s, or set maxSurge: %d", c.Quota.Name, f.Desired-f.Size)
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

func explainClaimOverQuota(_ *pass, c pendingCause) draft {
	return draft{
		at:      replicasOf(c.Workload),
		related: []fieldRef{inObject(c.Quota.Object, c.Quota.Field(), "the quota")},
		message: "the claim that is made for it is refused, since " + c.Clause,
		remedy:  "raise the quota for " + string(c.Quota.Name),
	}
}
