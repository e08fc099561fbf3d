//go:build differential

package play

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/differential"
)

// apply creates the cluster, and then the workloads one at a time.
func (p *player) apply(ctx context.Context) error {
	var withImages []object
	for _, node := range only[*corev1.Node](p.inventory) {
		if node.Spec.Unschedulable {
			addTaint(node, corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule)
		}
		if len(node.Status.Images) > 0 {
			withImages = append(withImages, node)
		}
	}
	if err := p.createAll(ctx, p.inventory); err != nil {
		return err
	}
	// The scheduler counts the nodes that share an image when it copies a node,
	// which it may have done before the others existed. A touch makes it count again.
	if err := together(ctx, p, withImages, p.touch); err != nil {
		return err
	}
	if err := together(ctx, p, p.existingPods, p.plane.Create); err != nil {
		return err
	}
	if err := p.createAll(ctx, p.manifests); err != nil {
		return err
	}
	return inTurn(ctx, p, p.workloads, p.createWorkload)
}

// createAll creates PersistentVolumeClaims last, so that each sees every volume and StorageClass.
func (p *player) createAll(ctx context.Context, objects []object) error {
	var claims, others []object
	for _, o := range objects {
		if kindOf(o) == "PersistentVolumeClaim" {
			claims = append(claims, o)
		} else {
			others = append(others, o)
		}
	}
	if err := together(ctx, p, others, p.plane.Create); err != nil {
		return err
	}
	return inTurn(ctx, p, claims, p.plane.Create)
}

func (p *player) createWorkload(ctx context.Context, workload object) error {
	switch w := workload.(type) {
	case *appsv1.Deployment:
		w.Spec.Replicas = p.clampToAutoscaler(w, w.Spec.Replicas)
		w.Spec.MinReadySeconds = 0
	case *appsv1.StatefulSet:
		w.Spec.Replicas = p.clampToAutoscaler(w, w.Spec.Replicas)
		w.Spec.MinReadySeconds = 0
	}
	// The order of the queue matters only if the workload preempts, which may free room for Pending pods.
	if podSpec(workload).PriorityClassName != "" {
		p.waitOutBackoff()
	}
	return p.plane.Create(ctx, workload)
}

func (p *player) autoscalerOf(workload object) *autoscalingv2.HorizontalPodAutoscalerSpec {
	for _, autoscaler := range only[*autoscalingv2.HorizontalPodAutoscaler](p.manifests) {
		target := autoscaler.Spec.ScaleTargetRef
		if differential.Key(target.Kind, autoscaler.Namespace, target.Name) == keyOf(workload) {
			return &autoscaler.Spec
		}
	}
	return nil
}

func (p *player) clampToAutoscaler(workload object, replicas *int32) *int32 {
	autoscaler := p.autoscalerOf(workload)
	if autoscaler == nil {
		return replicas
	}
	orOne := func(count *int32) int32 {
		if count == nil {
			return 1
		}
		return *count
	}
	raised := max(orOne(replicas), orOne(autoscaler.MinReplicas))
	return new(min(raised, autoscaler.MaxReplicas))
}

func (p *player) scaleToMaximum(ctx context.Context) error {
	scaled := lists.Filter(p.workloads, func(w object) bool { return p.autoscalerOf(w) != nil })
	return inTurn(ctx, p, scaled, func(ctx context.Context, w object) error {
		return p.plane.Patch(ctx, w, fmt.Sprintf(`{"spec": {"replicas": %d}}`, p.autoscalerOf(w).MaxReplicas))
	})
}
