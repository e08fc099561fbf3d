//go:build differential

package controlplane

import (
	"context"
	"errors"
	"math"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The probe is a ReplicaSet of one pod that fits no node and has the lowest priority. Once
// that pod has been deleted, replaced and found unschedulable, the servers have caught up.
// Unlike a fixed wait, this takes longer when the machine is busy.
const probeName = "probe"

func (p *Plane) installProbe(ctx context.Context) error {
	labels := map[string]string{probeName: probeName}
	priorityClass := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: probeName}, Value: math.MinInt32}
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec: corev1.PodSpec{
			Containers:        []corev1.Container{{Name: probeName, Image: probeName}},
			NodeSelector:      labels,
			PriorityClassName: probeName,
		},
	}
	replicaSet := &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: probeName, Name: probeName},
		Spec:       appsv1.ReplicaSetSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: template},
	}
	for _, object := range []Object{priorityClass, replicaSet} {
		if err := p.Create(ctx, object); err != nil {
			return err
		}
	}
	p.created = nil // Reset must not delete the probe.
	return p.awaitProbe(ctx, startTimeout)
}

// probe returns when the controllers, the scheduler and the stand-in kubelet
// have all seen every change to pods that came before the call.
func (p *Plane) probe(ctx context.Context) error {
	if err := p.Delete(ctx, p.probePod); err != nil {
		return err
	}
	return p.awaitProbe(ctx, settleTimeout)
}

func (p *Plane) awaitProbe(ctx context.Context, timeout time.Duration) error {
	select {
	case p.probePod = <-p.probed:
		return nil
	case <-time.After(timeout):
		return errors.New("the scheduler or the controller manager does not answer")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// observeProbe passes each probe pod on once, when the scheduler has tried it.
func (p *Plane) observeProbe(object Object) {
	pod, isPod := object.(*corev1.Pod)
	// On a busy machine the last pod may still be going when its successor has been tried. Passing
	// it on again would fill the channel, and so hold up the stand-in kubelets.
	if !isPod || pod.DeletionTimestamp != nil || pod.UID == p.lastProbed {
		return
	}
	if Condition(pod, corev1.PodScheduled).Status != "" {
		p.lastProbed = pod.UID
		p.probed <- pod
	}
}
