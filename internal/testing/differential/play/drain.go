//go:build differential

package play

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// upgrade replaces the nodes one at a time, the new one first, until a drain cannot finish.
func (p *player) upgrade(ctx context.Context, nodes []*corev1.Node) (undrained []string, err error) {
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	for _, old := range nodes {
		successor := successorOf(old)
		p.inventory = append(p.inventory, successor)
		if err := together(ctx, p, []object{successor}, p.plane.Create); err != nil {
			return nil, err
		}
		undrained, err = p.drain(ctx, []*corev1.Node{old})
		if err != nil || len(undrained) > 0 {
			return undrained, err
		}
		if err := p.remove(ctx, []*corev1.Node{old}); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func successorOf(old *corev1.Node) *corev1.Node {
	node := &corev1.Node{
		TypeMeta:   old.TypeMeta,
		ObjectMeta: metav1.ObjectMeta{Name: old.Name + "-new", Labels: maps.Clone(old.Labels)},
		Spec:       corev1.NodeSpec{Taints: slices.Clone(old.Spec.Taints)},
		Status:     *old.Status.DeepCopy(),
	}
	node.Labels[corev1.LabelHostname] = node.Name
	return node
}

// drain cordons the nodes and empties each in turn. It returns the workloads whose pods could not be evicted.
func (p *player) drain(ctx context.Context, nodes []*corev1.Node) (undrained []string, err error) {
	if err := together(ctx, p, nodes, p.cordon); err != nil {
		return nil, err
	}
	for _, node := range nodes {
		left, err := p.evictAll(ctx, slices.DeleteFunc(p.podsOn(node), isDaemonSetPod))
		if err != nil {
			return nil, err
		}
		for _, pod := range left {
			undrained = append(undrained, ownerOf(pod))
		}
	}
	return undrained, nil
}

func (p *player) cordon(ctx context.Context, node *corev1.Node) error {
	node.Spec.Unschedulable = true
	addTaint(node, corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule)
	return p.updateNode(ctx, node, true)
}

// evictAll retries the refused evictions until a whole round of them is refused.
func (p *player) evictAll(ctx context.Context, pods []*corev1.Pod) (left []*corev1.Pod, err error) {
	for {
		refused, err := p.evictInTurn(ctx, pods)
		if err != nil || len(refused) == len(pods) {
			return refused, err
		}
		pods = refused
	}
}

func (p *player) evictInTurn(ctx context.Context, pods []*corev1.Pod) (refused []*corev1.Pod, err error) {
	for _, pod := range pods {
		stillExists := slices.ContainsFunc(p.plane.Pods(), func(live *corev1.Pod) bool { return live.UID == pod.UID })
		if !stillExists {
			continue // It has been preempted meanwhile.
		}
		err := p.evict(ctx, pod)
		if isRefusedByBudget(err) {
			refused = append(refused, pod)
			continue
		}
		if err != nil {
			return nil, err
		}
		if err := p.settle(ctx); err != nil {
			return nil, err
		}
	}
	return refused, nil
}

// evict builds its own request, because the typed client would retry a refusal.
func (p *player) evict(ctx context.Context, pod *corev1.Pod) error {
	eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
	request := p.plane.Client.CoreV1().RESTClient().Post().MaxRetries(0)
	request = request.Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction")
	return request.Body(eviction).Do(ctx).Error()
}

func isRefusedByBudget(err error) bool {
	// For a pod that several budgets select, the API server answers 500 and gives no reason.
	hasSeveralBudgets := apierrors.IsInternalError(err) && apierrors.ReasonForError(err) == metav1.StatusReasonUnknown
	return apierrors.IsTooManyRequests(err) || hasSeveralBudgets
}
