//go:build differential

package play

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

// nodesOf lists the nodes that an event such as fail-zone is aimed at.
func (p *player) nodesOf(event, targets string) (nodes []*corev1.Node) {
	_, scope, _ := strings.Cut(event, "-")
	for target := range strings.SplitSeq(targets, ",") {
		nodes = append(nodes, slices.DeleteFunc(only[*corev1.Node](p.inventory), func(node *corev1.Node) bool {
			switch scope {
			case "zone":
				return node.Labels[corev1.LabelTopologyZone] != target
			case "pool":
				return !slices.ContainsFunc(
					kube.PoolLabels,
					func(label string) bool { return node.Labels[label] == target },
				)
			}
			return node.Name != target
		})...)
	}
	return nodes
}

// upgrade replaces the nodes one at a time, the new one first, until a drain cannot finish.
func (p *player) upgrade(ctx context.Context, nodes []*corev1.Node) (undrained []string, err error) {
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	for _, old := range nodes {
		fresh := &corev1.Node{
			TypeMeta:   old.TypeMeta,
			ObjectMeta: metav1.ObjectMeta{Name: old.Name + "-new", Labels: maps.Clone(old.Labels)},
			Status:     *old.Status.DeepCopy(),
		}
		fresh.Labels[corev1.LabelHostname], fresh.Spec.Taints = fresh.Name, slices.Clone(old.Spec.Taints)
		p.inventory = append(p.inventory, fresh)
		if err := together(ctx, p, []object{fresh}, p.plane.Create); err != nil {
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

// podsOn sorts by workload, then by ordinal or else by age.
func (p *player) podsOn(nodes []*corev1.Node) []*corev1.Pod {
	pods := slices.DeleteFunc(p.plane.Pods(), func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(nodes, func(node *corev1.Node) bool { return node.Name == pod.Spec.NodeName })
	})
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(ownerOf(a), ownerOf(b)), cmp.Compare(a.Spec.Hostname, b.Spec.Hostname))
	})
	return pods
}

func addTaint(node *corev1.Node, key string, effect corev1.TaintEffect) {
	if taint := (corev1.Taint{Key: key, Effect: effect}); !slices.Contains(node.Spec.Taints, taint) {
		node.Spec.Taints = append(node.Spec.Taints, taint)
	}
}

// updateNode sends the node's taints, and cordons it or not.
func (p *player) updateNode(ctx context.Context, node *corev1.Node, cordoned bool) error {
	taints, err := json.Marshal(node.Spec.Taints)
	if err != nil {
		return err
	}
	return p.plane.Patch(ctx, node, fmt.Sprintf(`{"spec": {"unschedulable": %t, "taints": %s}}`, cordoned, taints))
}

// drain cordons the nodes and empties each in turn. It returns the workloads whose pods could not be evicted.
func (p *player) drain(ctx context.Context, nodes []*corev1.Node) (undrained []string, err error) {
	err = together(ctx, p, nodes, func(ctx context.Context, node *corev1.Node) error {
		addTaint(node, corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule)
		return p.updateNode(ctx, node, true)
	})
	for i := range nodes {
		left := slices.DeleteFunc(
			p.podsOn(nodes[i:i+1]),
			func(pod *corev1.Pod) bool { return strings.HasPrefix(ownerOf(pod), "DaemonSet/") },
		)
		for before := len(left) + 1; err == nil && len(left) < before; {
			before = len(left)
			left, err = p.evictInTurn(ctx, left)
		}
		for _, pod := range left {
			undrained = append(undrained, ownerOf(pod))
		}
	}
	return undrained, err
}

func (p *player) evictInTurn(ctx context.Context, pods []*corev1.Pod) (refused []*corev1.Pod, err error) {
	for _, pod := range pods {
		if !slices.ContainsFunc(p.plane.Pods(), func(live *corev1.Pod) bool { return live.UID == pod.UID }) {
			continue // preempted meanwhile
		}
		eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name}}
		err := p.plane.Client.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).
			SubResource("eviction").MaxRetries(0).Body(eviction).Do(ctx).Error()
		if apierrors.IsTooManyRequests(err) ||
			apierrors.ReasonForError(err) == metav1.StatusReasonUnknown && apierrors.IsInternalError(err) {
			refused = append(refused, pod)
			continue
		}
		err = cmp.Or(err, p.settle(ctx))
		if err != nil {
			return nil, err
		}
	}
	return refused, nil
}

// silence stops the kubelets and cordons the nodes, so that they are lost
// together: no Pending pod slips onto one while another is dealt with.
func (p *player) silence(ctx context.Context, nodes []*corev1.Node) error {
	return together(ctx, p, nodes, func(ctx context.Context, node *corev1.Node) error {
		p.plane.KillKubelet(node.Name)
		return p.updateNode(ctx, node, true)
	})
}

// fail does what the node controller and the taint eviction controller have
// done once the pods' tolerations have run out.
func (p *player) fail(ctx context.Context, nodes []*corev1.Node) error {
	pods := p.podsOn(nodes)
	if err := p.silence(ctx, nodes); err != nil {
		return err
	}
	err := together(ctx, p, nodes, func(ctx context.Context, node *corev1.Node) error {
		addTaint(node, corev1.TaintNodeUnreachable, corev1.TaintEffectNoSchedule)
		addTaint(node, corev1.TaintNodeUnreachable, corev1.TaintEffectNoExecute)
		return p.updateNode(ctx, node, node.Spec.Unschedulable)
	})
	if err != nil {
		return err
	}
	err = together(ctx, p, pods, func(ctx context.Context, pod *corev1.Pod) error {
		return p.plane.SetReady(ctx, pod, corev1.ConditionFalse)
	})
	if err != nil {
		return err
	}
	return inTurn(ctx, p, slices.DeleteFunc(pods, outlastsNode), func(ctx context.Context, pod *corev1.Pod) error {
		options := metav1.NewPreconditionDeleteOptions(string(pod.UID))
		return controlplane.IgnoreGone(p.plane.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, *options))
	})
}

// outlastsNode reports whether the pod tolerates an unreachable node for ever.
func outlastsNode(pod *corev1.Pod) bool {
	for _, t := range pod.Spec.Tolerations {
		if (t.Key == "" || t.Key == corev1.TaintNodeUnreachable) &&
			(t.Effect == "" || t.Effect == corev1.TaintEffectNoExecute) {
			return t.TolerationSeconds == nil
		}
	}
	return false
}

// remove deletes the nodes, and then their pods as the garbage collector does.
func (p *player) remove(ctx context.Context, nodes []*corev1.Node) error {
	pods := p.podsOn(nodes)
	if err := p.silence(ctx, nodes); err != nil {
		return err
	}
	if err := together(
		ctx,
		p,
		nodes,
		func(ctx context.Context, node *corev1.Node) error { return p.plane.Delete(ctx, node) },
	); err != nil {
		return err
	}
	return inTurn(ctx, p, pods, func(ctx context.Context, pod *corev1.Pod) error { return p.plane.Delete(ctx, pod) })
}
