package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// pendingCause is why some pods stay Pending.
type pendingCause struct {
	*analysis.Cause
	// isOnePod is set if the message is about a single pod.
	isOnePod bool
}

// requestClause writes "it requests 6 CPU", or "each pod requests 6 CPU", for the resource that is lacking.
func (c pendingCause) requestClause() string {
	subject := "each pod"
	if c.isOnePod {
		subject = "it"
	}
	return fmt.Sprintf("%s %ss %s", subject, requestVerb(c.Resource), requestText(c.Workload, c.Resource))
}

// wordPending words pods that stay Pending, in any event and for any cause: first the consequence, and then the
// explanation of the main cause. Further causes become related fields.
func wordPending(p *pass, f *analysis.Fault) draft {
	w := f.Workload
	isOnePod := (f.Size == 1 || w.Sample != "") && !f.SizeIsMinimum && len(f.Rivals) == 0
	d := p.explain(pendingCause{Cause: f.Cause(), isOnePod: isOnePod})
	if f.Effect == analysis.NoPods {
		d.message = fmt.Sprintf("%s will create no pods: %s", w.Ref, d.message)
		return d
	}
	d.message = consequence(f) + ": " + d.message
	if len(f.Rivals) > 0 && f.Pending > 0 {
		d.message += fmt.Sprintf("; in the simulation, %s %s Pending",
			podsText(f.Pending, f.Desired, w), text.Plural(f.Pending, "stays", "stay"))
	}
	if w.Gang != nil && w.Gang.Minimum > 1 && !hasTarget(f) && f.Event.Kind != scenario.HPAMax {
		d.message += fmt.Sprintf("; its gang starts only if %d pods fit together", w.Gang.Minimum)
	}
	d.related = append(d.related, flavorsOf(w)...)
	if remedy := fewerReplicas(p, f); remedy != "" {
		d.remedy += ", or " + remedy
	}
	d.related = append(d.related, autoscalerLimit(f)...)
	for _, further := range f.Causes[1:] {
		if further.Reason != analysis.SeveralReasons {
			also := p.explain(pendingCause{Cause: &further, isOnePod: isOnePod})
			also.at.label = "also, " + also.message
			d.related = append(d.related, also.at)
		}
	}
	return d
}

// explain calls the explainer of a cause, and adds what can apply to several reasons.
func (p *pass) explain(c pendingCause) draft {
	w := c.Workload
	d := p.index.explainerOf(c.Reason)(p, c)
	if c.Spread != nil && c.Spread.OfProfile {
		d.at = nameOf(w, "has no spread constraints of its own")
		d.related = nil
		d.proposals = nil
		d.message += " (this is a default constraint of the scheduler profile)"
		d.remedy = "give it its own topologySpreadConstraints, or add capacity"
	}
	if c.PoolAtMaximum && w.Pod.Expendable() {
		d.message += fmt.Sprintf("; its priority is %d, and by default the cluster autoscaler adds no nodes below %d",
			w.Pod.Priority, cluster.ExpendableBelow)
		d.remedy = fmt.Sprintf("give it a priority of %d or more, if it should get new nodes", cluster.ExpendableBelow)
	}
	return d
}

// consequence says how many pods stay Pending, and when.
func consequence(f *analysis.Fault) string {
	w := f.Workload
	if len(f.Rivals) > 0 {
		if f.Proved {
			return possibleLosers(f) + " will have Pending pods"
		}
		return possibleLosers(f) + " has Pending pods"
	}
	verb := text.Plural(f.Size, "stays", "stay")
	switch {
	case w.Sample != "":
		verb = "stays"
	case w.Live && f.Event.Kind == scenario.Applied:
		verb = text.Plural(f.Size, "is", "are")
	case f.Proved:
		verb = "will stay"
	}
	occasion := when(f)
	if f.Event.Kind == scenario.HPAMax && w.Autoscaler != nil {
		occasion = " at its autoscaler's maximum"
	}
	return fmt.Sprintf("%s %s Pending%s%s", affectedPods(f), verb, occasion, laterOrdinals(f))
}

// laterOrdinals is a clause on the pods that a StatefulSet does not create while an earlier one is Pending.
func laterOrdinals(f *analysis.Fault) string {
	uncreated := f.Desired - f.Running - f.Pending
	isBlocked := f.Workload.Ordered && f.Pending > 0 && uncreated > 0
	if !isBlocked || hasTarget(f) {
		return ""
	}
	return ", which blocks the next " + text.Plural(uncreated, "pod", text.Count(uncreated, "pod"))
}

// fewerReplicas is the remedy of running no more pods than fit, or is empty where that would not help.
func fewerReplicas(p *pass, f *analysis.Fault) string {
	c := f.Cause()
	someFit := c.Bound != nil && c.Bound.MaxPods > 0
	hasOwnRemedy := c.Reason == analysis.Skewed || c.Reason == analysis.ClaimInUse
	if !someFit || hasOwnRemedy || f.Workload.Controller == cluster.DaemonSet {
		return ""
	}
	if f.Event.Kind == scenario.HPAMax {
		return fmt.Sprintf("lower the autoscaler's maximum to %d", c.Bound.MaxPods)
	}

	w := f.Workload
	remedy := "run at most " + text.Count(c.Bound.MaxPods, "replica")
	if w.Autoscaler != nil {
		remedy = "let its autoscaler " + remedy
	}

	// That many pods leave no place for the extra one of a rollout.
	fewer := *w
	fewer.Replicas = c.Bound.MaxPods
	blocksSurge := c.Reason == analysis.NoRoom || p.Exclusion(w, acrossRevisions) != nil
	if blocksSurge && fewer.MustSurge() && !w.Strategy.KeepsStable {
		remedy += " and " + noSurgeRemedy
	}
	return remedy
}

// flavorsOf points at the labels that Kueue adds to a workload's node selector.
func flavorsOf(w *cluster.Workload) (refs []fieldRef) {
	for _, flavor := range w.Flavors {
		if len(flavor.Value.(*manifest.ResourceFlavor).Spec.NodeLabels) > 0 {
			refs = append(
				refs,
				inObject(flavor, source.Dotted("spec.nodeLabels"), "Kueue sends the pods to these nodes"),
			)
		}
	}
	return refs
}

// autoscalerLimit points at the autoscaler's minimum or maximum, if that decides how many pods the fault is about.
func autoscalerLimit(f *analysis.Fault) []fieldRef {
	scaler := f.Workload.Autoscaler
	if scaler == nil || hasTarget(f) {
		return nil
	}
	if f.Event.Kind == scenario.HPAMax {
		return []fieldRef{inObject(scaler.Object, scaler.MaxField, "up to "+text.Count(scaler.Max, "replica"))}
	}
	if scaler.Min > f.Workload.DeclaredReplicas {
		return []fieldRef{inObject(scaler.Object, scaler.MinField, "at least "+text.Count(scaler.Min, "replica"))}
	}
	return nil
}
