package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/survey"
)

// cause is a diagnosis in words. Placement, rollout, drain and outage rules
// share it, so one cause reads the same wherever it bites.
type cause struct {
	// because is a clause in which "it" is the workload.
	because, remedy string
	at              spot
	related         []spot
	proposals       []finding.Proposal
}

func (p *pass) explain(d *survey.Diagnosis) cause {
	w := d.Run.Workload
	switch d.Cause {
	case survey.NoNodeMatches:
		return p.explainSelection(w)
	case survey.Tainted:
		return explainTaint(w, d.Taint, d.Node.Name)
	case survey.Closed:
		return cause{because: "every node that it may use is cordoned, unreachable or gone", at: selectionOf(w, ""),
			remedy: "let it use more nodes, or add one that it selects and tolerates"}
	case survey.VolumeElsewhere, survey.ClaimInUse:
		return explainVolume(w, d)
	case survey.KeyMissing:
		return p.explainKey(w, d)
	case survey.TooLarge:
		return explainSize(w, d)
	case survey.NoRoom:
		return explainRoom(w, d)
	case survey.PortTaken:
		return explainPort(w, d)
	case survey.OwnAntiAffinity, survey.CatchesOthers, survey.Avoids, survey.Repelled, survey.NoPartner:
		return explainTerm(w, d)
	case survey.TooFewDomains:
		return explainMinDomains(w, d)
	case survey.UnusableDomain:
		return explainUnusable(w, d)
	case survey.Skewed:
		return explainSkew(w, d.Spread, d)
	case survey.Mixed:
	}
	return cause{because: "no node passes all of its constraints at once", at: replicasOf(w),
		remedy: fmt.Sprintf("see what refuses each node with `schedlint simulate --why %s`, and relax that constraint or add a node", w.Ref.Name)}
}

func explainRoom(w *cluster.Workload, d *survey.Diagnosis) cause {
	why := cause{at: requestOf(w, d.Resource), remedy: "add a node, or lower the requests"}
	need := amountOf(d.Resource, w.Pod.Requests.Get(d.Resource))
	switch {
	case d.Node == nil:
		why.because = "no node that it may use is left"
	case d.Resource == corev1.ResourcePods:
		why.because, why.remedy = "the nodes that it could take run as many pods as they may", "add a node, or raise the nodes' limit on pods"
	case w.Controller == cluster.DaemonSet:
		why.because = fmt.Sprintf("it needs %s, and node %s has %s left", need, d.Node.Name, cluster.Format(d.Resource, d.Free))
	case d.Free == 0:
		why.because = fmt.Sprintf("each needs %s, and no node that it could take has any left", need)
	default:
		why.because = fmt.Sprintf("each needs %s, and no node that it could take has more than %s left", need, cluster.Format(d.Resource, d.Free))
	}
	if d.Capped {
		why.because += ", with no pool able to grow for it"
		why.remedy = "raise the pool's maximum, or lower the requests"
	}
	for _, rival := range d.Rivals {
		why.related = append(why.related, named(rival, "takes "+amountOf(d.Resource, rival.Pod.Requests.Get(d.Resource))+" for each pod"))
	}
	why.because += waitsBehind(w, d)
	return why
}

// waitsBehind is a clause for a pod that could preempt, but may not.
func waitsBehind(w *cluster.Workload, d *survey.Diagnosis) string {
	if !w.Pod.Preempts && !w.Pod.Unranked && slices.ContainsFunc(d.Rivals, func(r *cluster.Workload) bool { return r.Pod.Priority < w.Pod.Priority }) {
		return "; with preemptionPolicy Never it waits behind pods of lower priority"
	}
	return ""
}

func explainPort(w *cluster.Workload, d *survey.Diagnosis) cause {
	holders := "its own pods"
	if len(d.Rivals) > 0 {
		holders = refs(d.Rivals)
	}
	why := cause{
		because: fmt.Sprintf("host port %s is held by %s on the nodes that it could take", d.Port, holders),
		at:      inPod(w, d.Port.Field, "one pod on each node can hold this port"),
		remedy:  "reach the pods through a Service instead of a host port, or choose another port",
	}
	for _, rival := range d.Rivals {
		if _, theirs := w.Pod.Clash(rival.Pod); theirs != nil {
			why.related = append(why.related, inPod(rival, theirs.Field, "holds the same port"))
		}
	}
	return why
}

func explainTerm(w *cluster.Workload, d *survey.Diagnosis) cause {
	noun := domainNoun(d.Term.Key())
	selector := inPod(d.TermOwner, d.Term.Field().Key("labelSelector"), "selects "+selectorText(d.Term.Declared.LabelSelector))
	why := cause{at: selector, related: allNamed(d.Rivals, "its pods are selected")}
	if d.TermOwner != w {
		why.at, why.related = named(w, "its pods are selected"), []spot{selector}
	}
	switch d.Cause {
	case survey.OwnAntiAffinity:
		why.because = fmt.Sprintf("its anti-affinity allows one pod in each %s, and each %s that it may use has one", noun, noun)
		why.at = keyOfTerm(w, d.Term, "at most one pod in each "+noun)
		why.remedy = fmt.Sprintf("add a %s, or use a topologySpreadConstraint with whenUnsatisfiable: ScheduleAnyway instead", noun)
	case survey.CatchesOthers:
		caught := w.Ref.String()
		if d.TermOwner == w {
			caught = refs(d.Rivals)
		}
		why.because = fmt.Sprintf("the anti-affinity that keeps the pods of %s apart also matches those of %s, so they cannot share a %s", d.TermOwner.Ref, caught, noun)
		why.remedy = "add a label to the term's selector that only the workload's own pods have"
	case survey.Avoids:
		why.because = fmt.Sprintf("its anti-affinity keeps it out of every %s with a pod of %s", noun, refs(d.Rivals))
		why.remedy = fmt.Sprintf("make the term a preference, or add a %s", noun)
	case survey.Repelled:
		why.because = fmt.Sprintf("the anti-affinity of %s keeps it out of every %s that it could take", d.TermOwner.Ref, noun)
		why.remedy = fmt.Sprintf("narrow that term's selector or make it a preference, or add a %s", noun)
	default:
		partner := "a pod that matches all its affinity terms"
		if len(d.Rivals) > 0 {
			partner = "a pod of " + refs(d.Rivals)
		}
		why.because = fmt.Sprintf("it must share a %s with %s, and none runs where it may", noun, partner)
		why.remedy = "let the partner run on nodes that this workload may use, or make the affinity a preference"
	}
	return why
}

// stateOf says in a word or two why a node takes no pod.
func stateOf(taint corev1.Taint) string {
	switch taint.Key {
	case corev1.TaintNodeUnschedulable:
		return "cordoned"
	case corev1.TaintNodeUnreachable, corev1.TaintNodeNotReady:
		return "unreachable"
	}
	return "tainted with " + taint.ToString()
}
