package cluster

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

// InheritedPod is a pod of the inventory with which a linted workload starts.
type InheritedPod struct {
	*Listing
	Pod *Pod
	// Ordinal is that of a StatefulSet's pod, counted from the first.
	Ordinal int
	// Outdated is set if the pod was not made from the workload's template, so that a rollout replaces it.
	Outdated bool
}

// StayingPods lists the inherited pods that applying the workload leaves where they are.
func (w *Workload) StayingPods() []InheritedPod {
	return lists.Filter(w.Inherited, func(p InheritedPod) bool { return !p.Outdated })
}

// handOver gives a running pod to the workload that takes it over, or to that one as the base has it.
func (c *snapshotCopy) handOver(entry *snapshotEntry, node *Node, successor *Workload) {
	w := successor
	if w.Before != nil {
		w = w.Before
	}
	isLeaving := entry.Pod == nil || node.Unreachable() || !entry.Pod.IsNeverEvictedBy(node.Spec.Taints)
	if isLeaving || w.OffPeak() {
		return
	}
	inherited := InheritedPod{Listing: entry.Listing, Pod: entry.Pod}
	if w.Controller == StatefulSet {
		ordinal, isKnown := w.ordinalOf(entry.Ref.Name)
		if !isKnown || ordinal < 0 {
			return
		}
		inherited.Ordinal = ordinal
	}
	// The base is what runs, whatever webhooks and autoscalers have made of its pods.
	isOfBase := w != successor || slices.Contains(c.removedWorkloads(), w)
	isCurrent := isOfBase || w.couldHaveMade(entry.Pod, node) && c.couldHaveSized(w, entry.Pod)
	inherited.Outdated = !isCurrent
	w.Inherited = append(w.Inherited, inherited)
}

// finishInheriting gives the workload its own copies of the pods that were handed over.
func (b *builder) finishInheriting(w *Workload) {
	w.keepResizedPods()
	// How an operator replaces its pods is not known, and a Job or a bare pod must be created anew.
	startsAfresh := w.Partial || w.Controller == Job || w.Controller == BarePod
	if startsAfresh && w.CreatesPods() {
		w.Inherited = w.StayingPods()
	}
	copies := map[*Pod]*Pod{}
	for i := range w.Inherited {
		inherited := &w.Inherited[i]
		shared := inherited.Pod
		if copies[shared] == nil {
			copies[shared] = b.resolveExisting(shared)
			copies[shared].selectedBy = nil
			if !inherited.Outdated && w.CreatesPods() {
				copies[shared] = w.Pod.runningAs(copies[shared])
			}
		}
		inherited.Pod = copies[shared]
	}
	if w.Autoscaler != nil && b.Change == nil && w.Replicas > 0 {
		// An apply does not take away the pods that the autoscaler has added.
		w.Replicas = max(w.Replicas, w.Autoscaler.clamp(len(w.StayingPods())))
	}
}

// keepResizedPods finds the pods that differ from the template although others of their revision do not.
func (w *Workload) keepResizedPods() {
	isCurrent := map[string]bool{}
	for _, inherited := range w.StayingPods() {
		isCurrent[inherited.Pod.Labels[w.RevisionLabel()]] = true
	}
	for i, inherited := range w.Inherited {
		if revision := inherited.Pod.Labels[w.RevisionLabel()]; revision != "" && isCurrent[revision] {
			w.Inherited[i].Outdated = false
		}
	}
}

// runningAs returns a template's pod with the size, the priority and the further labels of one that runs.
func (p *Pod) runningAs(running *Pod) *Pod {
	pod := *p
	pod.Labels = labels.Merge(running.Labels, p.Labels)
	pod.Requests = running.Requests
	pod.ScoredCPU = running.ScoredCPU
	pod.ScoredMemory = running.ScoredMemory
	pod.Charges = running.Charges
	// Its gates are gone, or it would not run.
	if p.IsGated() {
		pod.Spec = running.Spec
	}
	if running.Spec.Priority != nil && !p.PriorityUnknown {
		pod.Priority = running.Priority
	}
	pod.compileTerms()
	return &pod
}

// couldHaveMade reports whether a running pod agrees with the template in what the scheduler reads, its size aside.
// A dump does not show the template that a pod was made from, and the short form has no images.
func (w *Workload) couldHaveMade(running *Pod, node *Node) bool {
	hasLabels := labels.SelectorFromValidatedSet(w.Template.Labels).Matches(running.Labels)
	class := w.Template.Spec.PriorityClassName
	hasClass := class == "" || class == running.Spec.PriorityClassName
	hasDevices := equality.Semantic.DeepEqual(running.Spec.ResourceClaims, w.Pod.Spec.ResourceClaims)
	takesTheSame := hasClass && hasDevices && hasClaimsOf(running, w.Pod)
	usesSameNodes := w.selectsNodesLike(running, node) && w.toleratesLike(running, node)
	meetsSamePods := hasLabels && haveLikeConstraints(running, w.Pod)
	return takesTheSame && usesSameNodes && meetsSamePods
}

// couldHaveSized reports whether a running pod has the template's requests, or a VerticalPodAutoscaler's.
func (b *builder) couldHaveSized(w *Workload, running *Pod) bool {
	if hasRequestsOf(running, w.Pod) {
		return true
	}
	for object, scaler := range visibleOfType[*manifest.VerticalAutoscaler](b) {
		if scaler.Resizes && scaler.Targets(object.Ref.Namespace, w.Ref) {
			return true
		}
	}
	return false
}

// hasRequestsOf allows for the further containers that a webhook has injected.
func hasRequestsOf(running, made *Pod) bool {
	if slices.Equal(running.Requests.Amounts(), made.Requests.Amounts()) {
		return true
	}
	requestsByName := map[string]corev1.ResourceList{}
	for container := range podspec.Containers(running.Spec) {
		requestsByName[container.Name] = container.Resources.Requests
	}
	for container := range podspec.Containers(made.Spec) {
		requests, isThere := requestsByName[container.Name]
		if !isThere || !equality.Semantic.DeepEqual(requests, container.Resources.Requests) {
			return false
		}
	}
	return equality.Semantic.DeepEqual(running.Spec.Resources, made.Spec.Resources)
}

func hasClaimsOf(running, made *Pod) bool {
	return lists.All(made.Spec.Volumes, func(volume corev1.Volume) bool {
		hasClaim := func(other corev1.Volume) bool {
			return reflect.DeepEqual(other.PersistentVolumeClaim, volume.PersistentVolumeClaim)
		}
		return volume.PersistentVolumeClaim == nil || slices.ContainsFunc(running.Spec.Volumes, hasClaim)
	})
}

func (w *Workload) selectsNodesLike(running *Pod, node *Node) bool {
	spec := w.Pod.Spec
	namesOtherNode := spec.NodeName != "" && spec.NodeName != node.Name
	if namesOtherNode || !maps.Equal(spec.NodeSelector, running.Spec.NodeSelector) {
		return false
	}
	// A DaemonSet overwrites the node affinity of its pods.
	return w.Controller == DaemonSet ||
		equality.Semantic.DeepEqual(podspec.RequiredNodeAffinity(spec), podspec.RequiredNodeAffinity(running.Spec))
}

// toleratesLike allows for the tolerations that a webhook has added, unless the pod needs them where it is.
func (w *Workload) toleratesLike(running *Pod, node *Node) bool {
	isOnPod := func(toleration corev1.Toleration) bool {
		matches := func(other corev1.Toleration) bool {
			return other.Key == toleration.Key && other.Value == toleration.Value
		}
		return slices.ContainsFunc(running.Spec.Tolerations, matches)
	}
	hasLostOne := running.Untolerated(node.Spec.Taints) == nil && w.Pod.Untolerated(node.Spec.Taints) != nil
	return !hasLostOne && lists.All(w.Template.Spec.Tolerations, isOnPod)
}

// haveLikeConstraints leaves out the expressions of selectors, to which the API server adds the matchLabelKeys.
func haveLikeConstraints(a, b *Pod) bool {
	isSamePort := func(x, y podspec.HostPort) bool { return x.Port == y.Port && x.Protocol == y.Protocol }
	isLikeTerm := func(x, y *podspec.Term) bool {
		isSameKind := x.Anti == y.Anti && x.Required == y.Required && x.Key() == y.Key()
		return isSameKind &&
			maps.Equal(matchLabelsOf(x.Declared.LabelSelector), matchLabelsOf(y.Declared.LabelSelector))
	}
	isLikeSpread := func(x, y *podspec.Spread) bool {
		isAsStrict := x.Hard() == y.Hard() && x.MaxSkew() == y.MaxSkew() && x.MinDomains() == y.MinDomains()
		return isAsStrict && x.Key() == y.Key()
	}
	return slices.EqualFunc(a.Ports, b.Ports, isSamePort) &&
		slices.EqualFunc(a.Terms, b.Terms, isLikeTerm) &&
		slices.EqualFunc(a.Spreads, b.Spreads, isLikeSpread)
}

func matchLabelsOf(selector *metav1.LabelSelector) map[string]string {
	if selector == nil {
		return nil
	}
	return selector.MatchLabels
}
