package rules

import (
	"fmt"
	"iter"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/source"
)

// reportValidation reports the faults of one kind that the API server's validation finds in the unit's objects.
func (p *pass) reportValidation(kind manifest.FieldErrorKind) {
	for _, object := range p.Objects {
		for _, fault := range p.FieldErrors[object] {
			if fault.Kind == kind {
				p.report(validationDraft(object, fault))
			}
		}
	}
}

func validationDraft(object *manifest.Object, fault manifest.FieldError) draft {
	d := draft{scenario: admissionScenario, at: inObject(object, fault.Field, ""), remedy: fault.Remedy}
	switch {
	case fault.Tolerated:
		d.severity = finding.Warning
		d.scenario = ""
		d.message = fmt.Sprintf("in %s, %s", object.Ref, fault.Message)
	case fault.PodsOnly:
		d.message = fmt.Sprintf("the API server will refuse the pods of %s: %s", object.Ref, fault.Message)
	default:
		d.message = fmt.Sprintf("the API server will refuse %s: %s", object.Ref, fault.Message)
	}
	if len(fault.Meant) > 0 {
		d.proposals = propose(moveTitle(fault.Field, fault.Meant), "", move(object, fault.Field, fault.Meant))
	}
	return d
}

func moveTitle(from, to source.Field) string {
	last := len(from) - 1
	if len(to) == len(from) && to.Within(from.Parent()) {
		return fmt.Sprintf("rename %s to %s", from[last], to[last])
	}
	return fmt.Sprintf("move %s to %s", from[last], to)
}

// refusals yields each workload's first refusal with a cause. Further ones mostly repeat it for another container
// or resource.
func (p *pass) refusals(cause admission.Cause) iter.Seq2[*cluster.Workload, admission.Refusal] {
	return func(yield func(*cluster.Workload, admission.Refusal) bool) {
		for _, w := range p.Workloads {
			i := slices.IndexFunc(w.Refusals, func(r admission.Refusal) bool { return r.Cause == cause })
			if i >= 0 && !yield(w, w.Refusals[i]) {
				return
			}
		}
	}
}

// reportRefusedPods reports a workload that the API server accepts, although admission refuses its pods.
func (p *pass) reportRefusedPods(w *cluster.Workload, refusal admission.Refusal) {
	message := fmt.Sprintf("the API server will refuse %s: %s", podsOf(w), refusal.Reason)
	if refusal.Doubtful {
		message = fmt.Sprintf("%s; %s, the API server refuses %s", refusal.Reason, unlessText(refusal), podsOf(w))
	}
	p.report(draft{
		severity: errorIf(!refusal.Doubtful),
		scenario: admissionScenario,
		at:       inObject(w.Object, refusal.Field, ""),
		related:  []fieldRef{inObject(refusal.By, refusal.ByField, "admission enforces this")},
		message:  message,
		remedy:   refusal.Remedy,
	})
}

// unlessText says what would make an uncertain refusal harmless.
func unlessText(refusal admission.Refusal) string {
	if refusal.Unless != "" {
		return refusal.Unless
	}
	// Either a quota needs a request that the pods lack, or a class is not defined.
	if refusal.By != nil {
		return "unless a LimitRange in the cluster sets a default"
	}
	return "unless it already exists in the cluster"
}

// reportRefusedClass reports a PriorityClass that the API server refuses, and names the workloads whose pods need it.
// The draft's message is only the reason.
func (p *pass) reportRefusedClass(class *priorities.PriorityClass, d draft) {
	d.scenario = admissionScenario
	d.message = fmt.Sprintf("the API server will refuse PriorityClass %s: %s", class.Name, d.message)
	for _, w := range p.Workloads {
		// The name may also be that of a class which does exist, such as a built-in one.
		if w.Pod.Spec.PriorityClassName == class.Name && p.PriorityClasses.Named(class.Name) == class {
			const label = "its pods are refused, because the PriorityClass will not exist"
			d.related = append(d.related, inPod(w, source.Field{"priorityClassName"}, label))
		}
	}
	p.report(d)
}
