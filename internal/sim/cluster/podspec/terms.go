package podspec

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/source"
)

// The field names of required and preferred terms.
const (
	RequiredKey  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredKey = "preferredDuringSchedulingIgnoredDuringExecution"
)

// Term is a pod affinity or anti-affinity term.
type Term struct {
	selectors.Scope
	Declared *corev1.PodAffinityTerm
	Anti     bool
	Required bool
	// Weight is that of a preferred term.
	Weight int
	// Index is the term's place in its list.
	Index int
}

// Terms compiles a pod's affinity terms, and then its anti-affinity terms.
// They depend on its labels through matchLabelKeys.
func Terms(spec *corev1.PodSpec, namespace string, podLabels labels.Set) []*Term {
	if spec.Affinity == nil {
		return nil
	}
	var terms []*Term
	add := func(term *Term) {
		term.Scope = scopeOf(term.Declared, namespace, podLabels)
		terms = append(terms, term)
	}
	addAll := func(affinity *corev1.PodAffinity, anti bool) {
		if affinity == nil {
			return
		}
		required := affinity.RequiredDuringSchedulingIgnoredDuringExecution
		for i := range required {
			add(&Term{Declared: &required[i], Anti: anti, Required: true, Index: i})
		}
		preferred := affinity.PreferredDuringSchedulingIgnoredDuringExecution
		for i := range preferred {
			add(&Term{Declared: &preferred[i].PodAffinityTerm, Anti: anti, Weight: int(preferred[i].Weight), Index: i})
		}
	}
	addAll(spec.Affinity.PodAffinity, false)
	// The two types have the same fields.
	addAll((*corev1.PodAffinity)(spec.Affinity.PodAntiAffinity), true)
	return terms
}

func scopeOf(term *corev1.PodAffinityTerm, namespace string, podLabels labels.Set) selectors.Scope {
	selector := selectors.CompileWithKeys(term.LabelSelector, podLabels, term.MatchLabelKeys, term.MismatchLabelKeys)
	scope := selectors.Scope{Selector: selector, Namespaces: term.Namespaces}
	if term.NamespaceSelector != nil {
		scope.NamespaceSelector = selectors.Compile(term.NamespaceSelector)
	} else if len(term.Namespaces) == 0 {
		scope.Namespaces = []string{namespace}
	}
	return scope
}

// Key is the term's topology key.
func (t *Term) Key() string { return t.Declared.TopologyKey }

// Item is the term's entry in its list, below the pod's spec.
func (t *Term) Item() source.Field {
	kind := "podAffinity"
	if t.Anti {
		kind = "podAntiAffinity"
	}
	list := preferredKey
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

// NamesOrdinal reports whether the term tells the pods of one revision apart.
func (t *Term) NamesOrdinal() bool {
	return HasOrdinalKey(selectors.Keys(t.Declared.LabelSelector)) ||
		HasOrdinalKey(t.Declared.MatchLabelKeys) ||
		HasOrdinalKey(t.Declared.MismatchLabelKeys)
}

// NamesAssignedLabel reports whether the selector looks at a label whose value is
// chosen when a pod is made or placed, and which the model can only make up.
func (t *Term) NamesAssignedLabel() bool {
	return slices.ContainsFunc(selectors.Keys(t.Declared.LabelSelector), isAssignedKey)
}
