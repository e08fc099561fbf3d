package rules

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

// holdBack says in the report that the rule has no verdict on an object, because something is not known. The report
// has one line for each reason, so a reason should not name the object.
func (p *pass) holdBack(object *manifest.Object, reason string) {
	skipped := finding.Skipped{
		Rule:   p.rule.id,
		Object: object.Ref,
		Reason: p.rule.id + " cannot tell: " + reason,
	}
	if object.Origin != nil {
		skipped.Path = object.Origin.File()
	}
	p.heldBack = append(p.heldBack, skipped)
}

// reportUnless reports a finding, or holds it back if there is a doubt about it.
func (p *pass) reportUnless(doubt string, d draft) {
	if doubt == "" {
		p.report(d)
	} else {
		p.holdBack(d.at.object, doubt)
	}
}

// The reasons that several rules have for holding back.
const (
	unknownClassValue = "the value of the PriorityClass is not known"
	unknownToleration = "a toleration holds a placeholder"
	unknownReplicas   = "a placeholder stands for the number of replicas"
	unknownRequest    = "a placeholder may stand for the request"
)

// mayHideRequest reports whether a placeholder in a container, or in the pod if the field is nil, may stand for its
// request of a resource. A limit counts too, since it is the default of the request.
func mayHideRequest(w *cluster.Workload, container source.Field, name corev1.ResourceName) bool {
	for _, key := range []string{"requests", "limits"} {
		if w.MayHaveKey(w.InPod(container.Key("resources", key)...), string(name)) {
			return true
		}
	}
	return false
}

// knownToleration finds the first toleration that passes a test, or gives -1. A placeholder leaves a field empty, so a
// toleration that has one and no key does not count. mayHaveOne is set if such a toleration passes.
func knownToleration(w *cluster.Workload, passes func(corev1.Toleration) bool) (index int, mayHaveOne bool) {
	for i, toleration := range w.Template.Spec.Tolerations {
		if !passes(toleration) || w.Fields.Implies(source.Field{"tolerations"}.Index(i)) {
			continue
		}
		if toleration.Key != "" || !w.Undecided(tolerationOf(w, i, "").field) {
			return i, true
		}
		mayHaveOne = true
	}
	return -1, mayHaveOne
}
