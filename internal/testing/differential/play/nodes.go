//go:build differential

package play

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

// nodesOf lists the nodes that an event such as fail-zone is aimed at, in the order of its targets.
func (p *player) nodesOf(event, targets string) (nodes []*corev1.Node) {
	_, scope, _ := strings.Cut(event, "-")
	for target := range strings.SplitSeq(targets, ",") {
		for _, node := range only[*corev1.Node](p.inventory) {
			if isTarget(node, scope, target) {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes
}

func isTarget(node *corev1.Node, scope, target string) bool {
	switch scope {
	case "zone":
		return node.Labels[corev1.LabelTopologyZone] == target
	case "pool":
		return slices.ContainsFunc(kube.PoolLabels, func(label string) bool { return node.Labels[label] == target })
	}
	return node.Name == target
}

// podsOn lists the pods on the nodes by workload, and then by ordinal or else by age.
func (p *player) podsOn(nodes ...*corev1.Node) []*corev1.Pod {
	pods := lists.Filter(p.plane.Pods(), func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(nodes, func(node *corev1.Node) bool { return node.Name == pod.Spec.NodeName })
	})
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		// The hostname of a StatefulSet's pod ends in its ordinal.
		return cmp.Or(cmp.Compare(ownerOf(a), ownerOf(b)), cmp.Compare(a.Spec.Hostname, b.Spec.Hostname))
	})
	return pods
}

func addTaint(node *corev1.Node, key string, effect corev1.TaintEffect) {
	taint := corev1.Taint{Key: key, Effect: effect}
	if !slices.Contains(node.Spec.Taints, taint) {
		node.Spec.Taints = append(node.Spec.Taints, taint)
	}
}

// updateNode sends the node's taints, and cordons or uncordons it.
func (p *player) updateNode(ctx context.Context, node *corev1.Node, cordoned bool) error {
	taints, err := json.Marshal(node.Spec.Taints)
	if err != nil {
		return err
	}
	return p.plane.Patch(ctx, node, fmt.Sprintf(`{"spec": {"unschedulable": %t, "taints": %s}}`, cordoned, taints))
}

// disconnect stops the kubelets and cordons the nodes, so that they are lost at the
// same time. Otherwise a Pending pod could land on one while another is dealt with.
func (p *player) disconnect(ctx context.Context, nodes []*corev1.Node) error {
	return together(ctx, p, nodes, func(ctx context.Context, node *corev1.Node) error {
		p.plane.KillKubelet(node.Name)
		return p.updateNode(ctx, node, true)
	})
}

// fail does what the node controller and the taint eviction controller have
// done once the pods' tolerations have run out.
func (p *player) fail(ctx context.Context, nodes []*corev1.Node) error {
	pods := p.podsOn(nodes...)
	if err := p.disconnect(ctx, nodes); err != nil {
		return err
	}
	if err := together(ctx, p, nodes, p.markUnreachable); err != nil {
		return err
	}
	if err := together(ctx, p, pods, p.markNotReady); err != nil {
		return err
	}
	return inTurn(ctx, p, slices.DeleteFunc(pods, toleratesUnreachableForever), p.terminate)
}

// markUnreachable also lifts the cordon that disconnect set, since the taints take its place.
func (p *player) markUnreachable(ctx context.Context, node *corev1.Node) error {
	addTaint(node, corev1.TaintNodeUnreachable, corev1.TaintEffectNoSchedule)
	addTaint(node, corev1.TaintNodeUnreachable, corev1.TaintEffectNoExecute)
	return p.updateNode(ctx, node, node.Spec.Unschedulable)
}

func (p *player) markNotReady(ctx context.Context, pod *corev1.Pod) error {
	return p.plane.SetReady(ctx, pod, corev1.ConditionFalse)
}

// terminate deletes a pod with its grace period. On a dead node it then stays Terminating.
func (p *player) terminate(ctx context.Context, pod *corev1.Pod) error {
	options := metav1.NewPreconditionDeleteOptions(string(pod.UID))
	return controlplane.IgnoreGone(p.plane.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, *options))
}

func toleratesUnreachableForever(pod *corev1.Pod) bool {
	for _, t := range pod.Spec.Tolerations {
		matchesKey := t.Key == "" || t.Key == corev1.TaintNodeUnreachable
		matchesEffect := t.Effect == "" || t.Effect == corev1.TaintEffectNoExecute
		if matchesKey && matchesEffect {
			return t.TolerationSeconds == nil
		}
	}
	return false
}

// remove deletes the nodes, and then their pods as the garbage collector does.
func (p *player) remove(ctx context.Context, nodes []*corev1.Node) error {
	pods := p.podsOn(nodes...)
	if err := p.disconnect(ctx, nodes); err != nil {
		return err
	}
	if err := together(ctx, p, nodes, p.deleteNode); err != nil {
		return err
	}
	return inTurn(ctx, p, pods, p.deletePod)
}

func (p *player) deleteNode(ctx context.Context, node *corev1.Node) error {
	return p.plane.Delete(ctx, node)
}

func (p *player) deletePod(ctx context.Context, pod *corev1.Pod) error {
	return p.plane.Delete(ctx, pod)
}
