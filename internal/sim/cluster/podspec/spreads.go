package podspec

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/source"
)

// EmptySelectorsSince is the Kubernetes version from which an empty selector means every
// pod to a spread constraint and to preemption too, as it does everywhere else.
const EmptySelectorsSince kube.Version = 38

// Spread is a topology spread constraint.
type Spread struct {
	selectors.Scope
	Declared *corev1.TopologySpreadConstraint
	Index    int
	// OfProfile is set for a default constraint of the scheduler's profile.
	OfProfile bool
}

// Spreads compiles a pod's spread constraints. They depend on its labels through matchLabelKeys.
func Spreads(spec *corev1.PodSpec, namespace string, podLabels labels.Set, version kube.Version) []*Spread {
	var spreads []*Spread
	for i := range spec.TopologySpreadConstraints {
		declared := &spec.TopologySpreadConstraints[i]
		selector := selectors.CompileWithKeys(declared.LabelSelector, podLabels, declared.MatchLabelKeys, nil)
		if selector.Empty() && version < EmptySelectorsSince {
			selector = labels.Nothing()
		}
		scope := selectors.Scope{Selector: selector, Namespaces: []string{namespace}}
		spreads = append(spreads, &Spread{Scope: scope, Declared: declared, Index: i})
	}
	return spreads
}

// Key is the constraint's topology key.
func (s *Spread) Key() string { return s.Declared.TopologyKey }

// Hard reports whether the constraint is DoNotSchedule.
func (s *Spread) Hard() bool { return s.Declared.WhenUnsatisfiable == corev1.DoNotSchedule }

// MaxSkew is the constraint's maxSkew.
func (s *Spread) MaxSkew() int { return int(s.Declared.MaxSkew) }

// MinDomains is the constraint's minDomains, by default 1.
func (s *Spread) MinDomains() int {
	if s.Declared.MinDomains == nil {
		return 1
	}
	return int(*s.Declared.MinDomains)
}

// HonorsAffinity reports whether nodes that the pod does not select are left out.
func (s *Spread) HonorsAffinity() bool {
	return s.Declared.NodeAffinityPolicy == nil || *s.Declared.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor
}

// HonorsTaints reports whether nodes with untolerated taints are left out.
func (s *Spread) HonorsTaints() bool {
	return s.Declared.NodeTaintsPolicy != nil && *s.Declared.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
}

// Field is the constraint's entry, below the pod's spec.
func (s *Spread) Field() source.Field {
	return source.Field{"topologySpreadConstraints"}.Index(s.Index)
}

// NamesOrdinal reports whether the constraint tells the pods of one revision apart.
func (s *Spread) NamesOrdinal() bool {
	return HasOrdinalKey(selectors.Keys(s.Declared.LabelSelector)) || HasOrdinalKey(s.Declared.MatchLabelKeys)
}
