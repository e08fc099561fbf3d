//go:build differential

package play

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/testing/differential"
)

// dumpAfter plays the steps and dumps the cluster. Without steps, it takes no dump.
func (p *player) dumpAfter(ctx context.Context, steps []string) ([]byte, error) {
	if len(steps) == 0 {
		return nil, nil
	}
	if err := each(ctx, steps, p.playStep); err != nil {
		return nil, err
	}
	// The simulator cannot know who was preempted before the dump.
	p.plane.ForgetVictims()
	return p.plane.Dump(ctx)
}

// playStep plays an event, or one of the things that people do to a cluster and that the simulator has no event for.
func (p *player) playStep(ctx context.Context, step string) error {
	action, targets, _ := strings.Cut(step, "=")
	switch action {
	case "cordon":
		return together(ctx, p, p.nodesOf(action, targets), p.cordon)
	case "uncordon":
		return together(ctx, p, p.nodesOf(action, targets), p.uncordon)
	case "taint":
		return together(ctx, p, p.nodesOf(action, targets), p.reserve)
	case "quota":
		return together(ctx, p, []string{targets}, p.imposeQuota)
	case "lift-gate":
		return p.liftOneGate(ctx)
	}
	return p.playEvent(ctx, step, &differential.Outcome{})
}

func (p *player) uncordon(ctx context.Context, node *corev1.Node) error {
	node.Spec.Unschedulable = false
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Key == corev1.TaintNodeUnschedulable
	})
	return p.updateNode(ctx, node, false)
}

// reserve taints the node against new pods, and lets those that run there stay.
func (p *player) reserve(ctx context.Context, node *corev1.Node) error {
	addTaint(node, "reserved", corev1.TaintEffectNoSchedule)
	return p.updateNode(ctx, node, node.Spec.Unschedulable)
}

// imposeQuota creates a quota that no manifest holds, from a limit such as "pods:3".
func (p *player) imposeQuota(ctx context.Context, limit string) error {
	name, amount, _ := strings.Cut(limit, ":")
	quantity, err := resource.ParseQuantity(amount)
	if err != nil {
		return err
	}
	return p.plane.Create(ctx, &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "imposed"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourceName(name): quantity}},
	})
}

// liftOneGate lets the oldest gated pod be scheduled.
func (p *player) liftOneGate(ctx context.Context) error {
	for _, pod := range p.pending() {
		if len(pod.Spec.SchedulingGates) == 0 {
			continue
		}
		if err := p.plane.Patch(ctx, pod, `{"spec": {"schedulingGates": null}}`); err != nil {
			return err
		}
		return p.settle(ctx)
	}
	return nil
}
