package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// labelIndex answers which pods a selector matches, and which selectors match a pod.
type labelIndex struct {
	// namespaces has the labels of those that are defined.
	namespaces map[string]labels.Set
	// services has the selector of each Service.
	services        selectors.Index[labels.Set]
	budgets         selectors.Index[*Budget]
	budgetsByObject map[*manifest.Object]*Budget
	// namesOrdinals is set when some selector tells the pods of one revision apart.
	namesOrdinals bool
	// pods is built when it is first asked for.
	pods func() *podIndex
}

func (b *builder) indexNamespaces() {
	b.index.namespaces = map[string]labels.Set{}
	for object, namespace := range visibleOfType[*corev1.Namespace](b) {
		name := object.Ref.Name
		b.index.namespaces[name] = labels.Merge(namespace.Labels, labels.Set{corev1.LabelMetadataName: name})
	}
}

func (b *builder) indexServices() {
	for object, service := range visibleOfType[*corev1.Service](b) {
		if selected := service.Spec.Selector; len(selected) > 0 {
			b.index.services.Add(object.Ref.Namespace, &metav1.LabelSelector{MatchLabels: selected}, selected)
		}
	}
}

// NamespaceLabels returns the labels that a namespace is known to have, and whether it is defined.
func (c *Cluster) NamespaceLabels(name string) (known labels.Set, isDefined bool) {
	if defined, ok := c.index.namespaces[name]; ok {
		return defined, true
	}
	return labels.Set{corev1.LabelMetadataName: name}, false
}

// Selects reports whether the scope holds the pod.
func (c *Cluster) Selects(scope *selectors.Scope, pod *Pod) bool {
	return c.selectsNamespace(scope, pod.Namespace) && scope.Selector.Matches(pod.Labels)
}

func (c *Cluster) selectsNamespace(scope *selectors.Scope, namespace string) bool {
	if slices.Contains(scope.Namespaces, namespace) {
		return true
	}
	if scope.NamespaceSelector == nil {
		return false
	}
	namespaceLabels, _ := c.NamespaceLabels(namespace)
	return scope.NamespaceSelector.Matches(namespaceLabels)
}

// Peers selects the pods that the scheduler spreads a pod among when it has no constraints of its
// own: those of the same Services and the same controller. It returns nil if there are none.
func (c *Cluster) Peers(w *Workload, pod *Pod) *selectors.Scope {
	if pod.selectedBy != nil {
		return pod.selectedBy.peers
	}
	selector := metav1.LabelSelector{MatchLabels: map[string]string{}}
	for _, selected := range c.index.services.Matching(pod.Namespace, pod.Labels) {
		maps.Copy(selector.MatchLabels, selected)
	}
	if w.Selector != nil && w.Controller.Scales() {
		maps.Copy(selector.MatchLabels, w.Selector.MatchLabels)
		selector.MatchExpressions = w.Selector.MatchExpressions
	}
	// The controller of a Deployment's pod is the ReplicaSet of its revision.
	if hash, ok := pod.Labels[w.RevisionLabel()]; ok && w.Controller == Deployment {
		selector.MatchLabels[w.RevisionLabel()] = hash
	}
	if selectors.IsEmpty(&selector) {
		return nil
	}
	return &selectors.Scope{Selector: selectors.Compile(&selector), Namespaces: []string{pod.Namespace}}
}

// podIndex has the pods of all workloads, the existing ones included.
type podIndex struct {
	all []indexedPod
	// byLabel has each pod under each of its labels, both with its namespace and with none.
	byLabel map[selectors.Label][]indexedPod
}

type indexedPod struct {
	workload *Workload
	pod      *Pod
}

func (c *Cluster) indexPods() *podIndex {
	x := &podIndex{byLabel: map[selectors.Label][]indexedPod{}}
	for _, w := range slices.Concat(c.Workloads, c.ExistingWorkloads) {
		for _, pod := range c.PodsOf(w) {
			x.add(indexedPod{workload: w, pod: pod})
		}
	}
	return x
}

func (x *podIndex) add(entry indexedPod) {
	x.all = append(x.all, entry)
	for key, value := range entry.pod.Labels {
		for _, namespace := range [...]string{entry.pod.Namespace, ""} {
			label := selectors.Label{Namespace: namespace, Key: key, Value: value}
			x.byLabel[label] = append(x.byLabel[label], entry)
		}
	}
}

// Matching lists the workloads that have pods in a scope: the unit's, and then the existing ones.
func (c *Cluster) Matching(scope *selectors.Scope) []*Workload {
	pods := c.index.pods()
	candidates := pods.all
	for _, label := range scope.RequiredLabels() {
		if labelled := pods.byLabel[label]; len(labelled) < len(candidates) {
			candidates = labelled
		}
	}
	var matching []*Workload
	for _, candidate := range candidates {
		if c.Selects(scope, candidate.pod) {
			matching = append(matching, candidate.workload)
		}
	}
	return slices.Compact(matching)
}
