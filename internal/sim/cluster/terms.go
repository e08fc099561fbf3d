package cluster

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

// The field names of required and preferred terms.
const (
	RequiredKey  = "requiredDuringSchedulingIgnoredDuringExecution"
	PreferredKey = "preferredDuringSchedulingIgnoredDuringExecution"
)

// Term is a pod affinity or anti-affinity term.
type Term struct {
	Scope
	Declared *corev1.PodAffinityTerm
	Anti     bool
	Required bool
	// Weight is that of a preferred term.
	Weight int
	// Index is the term's place in its list.
	Index int
}

// Key is the term's topology key.
func (t *Term) Key() string { return t.Declared.TopologyKey }

// Item is the term's entry in its list, below the pod's spec.
func (t *Term) Item() source.Field {
	kind, list := "podAffinity", PreferredKey
	if t.Anti {
		kind = "podAntiAffinity"
	}
	if t.Required {
		list = RequiredKey
	}
	return source.Field{"affinity", kind, list}.Index(t.Index)
}

// Field is the mapping that holds the term's topologyKey, below the pod's spec.
func (t *Term) Field() source.Field {
	if t.Required {
		return t.Item()
	}
	return t.Item().Key("podAffinityTerm")
}

// Spread is a topology spread constraint.
type Spread struct {
	Scope
	Declared *corev1.TopologySpreadConstraint
	Index    int
	// OfProfile is set for a default of the scheduler's config.
	OfProfile bool
}

// Key is the constraint's topology key.
func (s *Spread) Key() string { return s.Declared.TopologyKey }

// Hard reports whether the constraint is DoNotSchedule.
func (s *Spread) Hard() bool { return s.Declared.WhenUnsatisfiable == corev1.DoNotSchedule }

// MaxSkew is the constraint's maxSkew.
func (s *Spread) MaxSkew() int { return int(s.Declared.MaxSkew) }

// MinDomains is the constraint's minDomains, by default 1.
func (s *Spread) MinDomains() int { return intOr(s.Declared.MinDomains, 1) }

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

// emptySelectorsSince is the release from which an empty selector means every pod
// to a spread constraint and to preemption too, as it does everywhere else.
const emptySelectorsSince kube.Version = 38

// compileTerms fills in Terms and Spreads, which depend on the pod's labels.
func (p *Pod) compileTerms() {
	p.Terms, p.Spreads = nil, nil
	if affinity := p.Spec.Affinity; affinity != nil {
		if a := affinity.PodAffinity; a != nil {
			p.addTerms(
				false,
				a.RequiredDuringSchedulingIgnoredDuringExecution,
				a.PreferredDuringSchedulingIgnoredDuringExecution,
			)
		}
		if a := affinity.PodAntiAffinity; a != nil {
			p.addTerms(
				true,
				a.RequiredDuringSchedulingIgnoredDuringExecution,
				a.PreferredDuringSchedulingIgnoredDuringExecution,
			)
		}
	}
	for i := range p.Spec.TopologySpreadConstraints {
		declared := &p.Spec.TopologySpreadConstraints[i]
		if declared.WhenUnsatisfiable == corev1.DoNotSchedule && p.Skips("PodTopologySpread") {
			continue
		}
		selector := withOwnLabels(declared.LabelSelector, p.Labels, declared.MatchLabelKeys, nil)
		if selector.Empty() && p.version < emptySelectorsSince {
			selector = labels.Nothing()
		}
		p.Spreads = append(
			p.Spreads,
			&Spread{Scope{Selector: selector, Namespaces: []string{p.Namespace}}, declared, i, false},
		)
	}
}

func (p *Pod) addTerms(anti bool, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
	if p.Skips("InterPodAffinity") {
		required = nil
	}
	for i := range required {
		p.Terms = append(
			p.Terms,
			&Term{Scope: p.scopeOf(&required[i]), Declared: &required[i], Anti: anti, Required: true, Index: i},
		)
	}
	for i := range preferred {
		term := &preferred[i].PodAffinityTerm
		p.Terms = append(
			p.Terms,
			&Term{Scope: p.scopeOf(term), Declared: term, Anti: anti, Weight: int(preferred[i].Weight), Index: i},
		)
	}
}

func (p *Pod) scopeOf(term *corev1.PodAffinityTerm) Scope {
	scope := Scope{
		Selector:   withOwnLabels(term.LabelSelector, p.Labels, term.MatchLabelKeys, term.MismatchLabelKeys),
		Namespaces: term.Namespaces,
	}
	if term.NamespaceSelector != nil {
		scope.NamespaceSelector = Compile(term.NamespaceSelector)
	} else if len(term.Namespaces) == 0 {
		scope.Namespaces = []string{p.Namespace}
	}
	return scope
}

func intOr(value *int32, fallback int) int {
	if value == nil {
		return fallback
	}
	return int(*value)
}

// AvoidsItself lists the required anti-affinity terms that keep all of a
// workload's pods apart. Pods that name their node obey none.
func (c *Cluster) AvoidsItself(w *Workload, acrossRevisions bool) []*Term {
	var terms []*Term
	for i, term := range w.Pod.Terms {
		if term.Anti && term.Required && w.Pod.Spec.NodeName == "" &&
			c.SelectsOwn(w, func(p *Pod) *Scope { return &p.Terms[i].Scope }, acrossRevisions) &&
			// One that lets the pods of a revision be together bounds nothing.
			(w.Replicas < 2 || !acrossRevisions || c.SelectsOwn(w, func(p *Pod) *Scope { return &p.Terms[i].Scope }, false)) {
			terms = append(terms, term)
		}
	}
	return terms
}
