package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

// explain words why a pod stays Pending, as a clause in which "it" is the
// workload. So one cause reads the same in whichever event it bites.
func (p *pass) explain(d *analysis.Cause) draft {
	why := p.explainReason(d)
	if d.Spread != nil && d.Spread.OfProfile {
		why.at = named(d.Workload, "has no constraints of its own")
		why.related = nil
		why.message = why.message + " (that is the default constraint of the scheduler's profile)"
		why.remedy = "give it topologySpreadConstraints of its own, or add room"
	}
	if pod := d.Workload.Pod; d.Capped && pod.Expendable() {
		why.message += fmt.Sprintf(
			"; the cluster autoscaler by default adds no node for a priority below %d, and it has %d",
			cluster.ExpendableBelow,
			pod.Priority,
		)
		why.remedy = fmt.Sprintf("give it a priority of %d or more, if it should get nodes", cluster.ExpendableBelow)
	}
	return why
}

func (p *pass) explainReason(d *analysis.Cause) draft {
	w := d.Workload
	switch d.Reason {
	case analysis.NoNodeMatches:
		return p.explainSelection(w)
	case analysis.Contradiction, analysis.NoPartner, analysis.PartnerWaits:
		return explainAffinity(w, d)
	case analysis.Tainted:
		return explainTaint(w, d.Taint, d.Node.Name)
	case analysis.Closed:
		return draft{message: "every node that it may use is cordoned, unreachable or gone", at: selectionOf(w, ""),
			remedy: "let it use more nodes, or add one that it selects and tolerates"}
	case analysis.VolumeElsewhere, analysis.ClaimInUse:
		return explainVolume(w, d)
	case analysis.AttachLimit:
		return draft{
			at:     fieldRef{w.Object, d.Mount.Field, "must be attached"},
			remedy: "add a node, or give each pod fewer volumes",
			message: fmt.Sprintf(
				"no node that it may use can attach more volumes; node %s takes %d",
				d.Node.Name,
				slices.Min(slices.Collect(maps.Values(d.Node.AttachLimits))),
			),
		}
	case analysis.KeyMissing:
		return explainKey(w, d)
	case analysis.TooLarge:
		return explainSize(w, d)
	case analysis.NoRoom:
		return explainRoom(w, d)
	case analysis.Oversubscribed:
		return explainOversubscription(w, d)
	case analysis.PortTaken, analysis.DaemonPort:
		return explainPort(w, d)
	case analysis.OwnAntiAffinity,
		analysis.CatchesOthers,
		analysis.Avoids,
		analysis.Repelled,
		analysis.PartnerElsewhere:
		return explainTerm(w, d)
	case analysis.Fits:
		return p.explainFit(w, d.Node)
	case analysis.Withheld:
		return draft{
			at:      named(w, ""),
			message: d.Clause,
			remedy:  "see the pod's events; this is not the default scheduler's doing",
		}
	case analysis.TooFewDomains:
		return explainMinDomains(w, d)
	case analysis.UnusableDomain:
		return explainUnusable(w, d)
	case analysis.Skewed:
		return explainSkew(w, d)
	}
	if w.Live {
		return draft{
			message: "no node passes all of its constraints at once",
			at:      named(w, ""),
			remedy:  "relax one of them, or add a node",
		}
	}
	return draft{
		message: "no node passes all of its constraints at once",
		at:      replicasOf(w),
		remedy: fmt.Sprintf(
			"see what refuses each node with `schedlint simulate --why %s`, and relax that constraint or add a node",
			w.Ref.Name,
		),
	}
}

func explainTerm(w *cluster.Workload, d *analysis.Cause) draft {
	noun := domainNoun(d.Term.Key())
	if d.Bound != nil {
		return draft{
			at:        replicasOf(w),
			related:   []fieldRef{keyOfTerm(w, d.Term, "at most one pod in each "+noun)},
			proposals: spreadInstead(w, d.Term),
			message: fmt.Sprintf(
				"its anti-affinity allows one in each %s, and %s can take it",
				noun,
				text.Count(d.Bound.Most, noun),
			),
			remedy: map[bool]string{false: "use a topologySpreadConstraint with whenUnsatisfiable: ScheduleAnyway", true: "make the anti-affinity preferred"}[w.Fields.Implies(d.Term.Item())],
		}
	}
	selector := inPod(
		d.TermOwner,
		d.Term.Field().Key("labelSelector"),
		"selects "+selectorText(d.Term.Declared.LabelSelector),
	)
	why := draft{at: selector, related: allNamed(d.Others, "its pods are selected")}
	if d.TermOwner != w {
		why.at = named(w, "its pods are selected")
		why.related = []fieldRef{selector}
	}
	switch d.Reason {
	case analysis.OwnAntiAffinity:
		why.message = fmt.Sprintf(
			"its anti-affinity allows one pod in each %s, and each %s that it may use has one",
			noun,
			noun,
		)
		why.at = keyOfTerm(w, d.Term, "at most one pod in each "+noun)
		why.remedy = fmt.Sprintf(
			"add a %s, or use a topologySpreadConstraint with whenUnsatisfiable: ScheduleAnyway instead",
			noun,
		)
	case analysis.CatchesOthers:
		caught := w.Ref.String()
		if d.TermOwner == w {
			caught = refs(d.Others)
		}
		why.message = fmt.Sprintf(
			"the anti-affinity that keeps the pods of %s apart also matches those of %s, so they cannot share a %s",
			d.TermOwner.Ref,
			caught,
			noun,
		)
		why.remedy = "add a label to the term's selector that only the workload's own pods have"
	case analysis.Avoids:
		why.message = fmt.Sprintf("its anti-affinity keeps it out of every %s with a pod of %s", noun, refs(d.Others))
		why.remedy = fmt.Sprintf("make the term a preference, or add a %s", noun)
	case analysis.Repelled:
		why.message = fmt.Sprintf(
			"the anti-affinity of %s keeps it out of every %s that it could take",
			d.TermOwner.Ref,
			noun,
		)
		why.remedy = fmt.Sprintf("narrow that term's selector or make it a preference, or add a %s", noun)
	default:
		partner := "a pod that matches all its affinity terms"
		if len(d.Others) > 0 {
			partner = "a pod of " + refs(d.Others)
		}
		why.message = fmt.Sprintf("it must share a %s with %s, and none runs where it may", noun, partner)
		why.remedy = "let the partner run on nodes that this workload may use, or make the affinity a preference"
	}
	return why
}
