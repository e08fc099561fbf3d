package selectors

import (
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Index holds values under selectors, and finds those that match a pod without trying them all.
// The zero value is empty.
type Index[T any] struct {
	byNamespace map[string]*namespaceIndex[T]
}

// namespaceIndex is compiled when it is first asked, since a unit asks about few of a dump's namespaces.
type namespaceIndex[T any] struct {
	entries     []entry[T]
	compileOnce sync.Once
	// byLabel has the position of each entry under one label that its selector requires,
	// or under the zero Label if it requires none.
	byLabel map[Label][]int
}

type entry[T any] struct {
	declared *metav1.LabelSelector
	compiled labels.Selector
	value    T
}

// Add must not be called once Matching has been.
func (x *Index[T]) Add(namespace string, selector *metav1.LabelSelector, value T) {
	if x.byNamespace == nil {
		x.byNamespace = map[string]*namespaceIndex[T]{}
	}
	n := x.byNamespace[namespace]
	if n == nil {
		n = &namespaceIndex[T]{}
		x.byNamespace[namespace] = n
	}
	n.entries = append(n.entries, entry[T]{declared: selector, value: value})
}

// Matching returns the values whose selectors match a pod, in the order in which they were added.
// It is safe for concurrent use.
func (x *Index[T]) Matching(namespace string, podLabels labels.Set) []T {
	n := x.byNamespace[namespace]
	if n == nil {
		return nil
	}
	n.compileOnce.Do(n.compile)
	candidates := slices.Clone(n.byLabel[Label{}])
	for key, value := range podLabels {
		if key != "" {
			candidates = append(candidates, n.byLabel[Label{Key: key, Value: value}]...)
		}
	}
	slices.Sort(candidates)
	var values []T
	for _, i := range candidates {
		if n.entries[i].compiled.Matches(podLabels) {
			values = append(values, n.entries[i].value)
		}
	}
	return values
}

func (n *namespaceIndex[T]) compile() {
	n.byLabel = make(map[Label][]int, len(n.entries))
	for i := range n.entries {
		e := &n.entries[i]
		e.compiled = Compile(e.declared)
		label := n.rarest(RequiredLabels("", e.compiled))
		n.byLabel[label] = append(n.byLabel[label], i)
	}
}

// rarest picks the label that has the fewest entries so far, which keeps the lists of candidates short.
func (n *namespaceIndex[T]) rarest(required []Label) Label {
	if len(required) == 0 {
		return Label{}
	}
	return slices.MinFunc(required, func(a, b Label) int { return len(n.byLabel[a]) - len(n.byLabel[b]) })
}
