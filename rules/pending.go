package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/text"
)

// wordPending words pods that stay Pending, in any event and for any cause.
func wordPending(p *pass, f *analysis.Fault) draft {
	w, c := f.Workload, f.Cause()
	d := p.explain(c)
	if f.Effect == analysis.NoPods {
		d.message = fmt.Sprintf("%s will get no pods: %s", w.Ref, d.message)
		return d
	}
	d.message = consequence(f) + ": " + d.message
	if len(f.Rivals) > 0 && f.Pending > 0 {
		d.message += fmt.Sprintf("; in the simulation it is %s", share(f.Pending, f.Desired, w))
	}
	if c.Bound != nil && c.Bound.Most > 0 && c.Reason != analysis.Skewed && c.Reason != analysis.ClaimInUse {
		d.remedy += ", or " + fewerReplicas(f, c.Bound.Most)
	}
	switch scaler := w.Autoscaler; {
	case scaler == nil || f.Event.Kind.Scope() != "":
	case f.Event.Kind == scenario.HPAMax:
		d.related = append(
			d.related,
			fieldRef{scaler.Object, scaler.MaxField, "up to " + text.Count(scaler.Max, "replica")},
		)
	case scaler.Min > w.Declared:
		d.related = append(
			d.related,
			fieldRef{scaler.Object, scaler.MinField, "at least " + text.Count(scaler.Min, "replica")},
		)
	}
	for _, further := range f.Causes[1:] {
		if further.Reason != analysis.Mixed {
			also := p.explain(&further)
			d.related = append(d.related, fieldRef{also.at.object, also.at.field, "and besides, " + also.message})
		}
	}
	return d
}

// consequence says how many pods stay Pending, and when.
func consequence(f *analysis.Fault) string {
	w := f.Workload
	verb := text.Plural(f.Size, "stays", "stay")
	if len(f.Rivals) > 0 {
		return oneOf(
			f,
		) + map[bool]string{true: " will have", false: " has"}[f.Proved] + " pods that stay Pending"
	}
	if w.Live && f.Event.Kind == scenario.Applied {
		verb = text.Plural(f.Size, "is", "are")
	} else if f.Proved {
		verb = "will stay"
	}
	words := fmt.Sprintf("%s %s Pending", suffering(f), verb)
	if unborn := f.Desired - f.Running - f.Pending; unborn > 0 && f.Pending > 0 && w.Ordered &&
		f.Event.Kind.Scope() == "" {
		words += fmt.Sprintf(", holding back the %s after it", text.Plural(unborn, "one", strconv.Itoa(unborn)))
	}
	if f.Event.Kind == scenario.HPAMax && w.Autoscaler != nil {
		return words + " at its autoscaler's maximum"
	}
	return words + when(f)
}

// suffering writes "at least 2 of 5 pods of Deployment shop/web".
func suffering(f *analysis.Fault) string {
	if f.AtLeast {
		return "at least " + share(f.Size, f.Desired, f.Workload)
	}
	return share(f.Size, f.Desired, f.Workload)
}

// oneOf is the subject of a certain loss with an uncertain loser.
func oneOf(f *analysis.Fault) string {
	return "one of " + refs(slices.Concat([]*cluster.Workload{f.Workload}, f.Rivals))
}

// fewerReplicas is the remedy of running no more pods than fit.
func fewerReplicas(f *analysis.Fault, most int) string {
	if f.Event.Kind == scenario.HPAMax {
		return fmt.Sprintf("lower the autoscaler's maximum to %d", most)
	}
	return "run at most " + text.Count(most, "replica")
}
