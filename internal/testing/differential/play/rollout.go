//go:build differential

package play

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

func (p *player) rollOut(ctx context.Context) error {
	rolling := slices.DeleteFunc(slices.Clone(p.workloads), func(w object) bool {
		return kindOf(w) == "Pod" || kindOf(w) == "ReplicaSet" || kindOf(w) == "Job"
	})
	return inTurn(ctx, p, rolling, func(ctx context.Context, w object) error {
		return p.plane.Patch(ctx, w, `{"spec": {"template": {"metadata": {"annotations": {"revision": "2"}}}}}`)
	})
}

// stalled lists the workloads for which `kubectl rollout status` would wait.
func (p *player) stalled() []string {
	stalled := []string{}
	for _, o := range controlplane.All[object](p.plane) {
		kind, done := "", true
		switch o := o.(type) {
		case *appsv1.Deployment:
			kind, done = "Deployment", o.Spec.Paused || deploymentDone(o)
		case *appsv1.StatefulSet:
			kind, done = "StatefulSet", statefulSetDone(o)
		case *appsv1.DaemonSet:
			kind, done = "DaemonSet", daemonSetDone(o)
		}
		if !done {
			stalled = append(stalled, differential.Key(kind, o.GetNamespace(), o.GetName()))
		}
	}
	slices.Sort(stalled)
	return stalled
}

func deploymentDone(d *appsv1.Deployment) bool {
	updated := d.Status.UpdatedReplicas
	return updated >= *d.Spec.Replicas && updated == d.Status.Replicas && updated <= d.Status.AvailableReplicas
}

func statefulSetDone(s *appsv1.StatefulSet) bool {
	strategy := s.Spec.UpdateStrategy
	switch {
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		return true
	case s.Status.ReadyReplicas < *s.Spec.Replicas:
		return false
	case strategy.RollingUpdate != nil:
		return s.Status.UpdatedReplicas >= *s.Spec.Replicas-*strategy.RollingUpdate.Partition
	}
	return s.Status.UpdateRevision == s.Status.CurrentRevision
}

func daemonSetDone(d *appsv1.DaemonSet) bool {
	return d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType ||
		min(d.Status.UpdatedNumberScheduled, d.Status.NumberAvailable) >= d.Status.DesiredNumberScheduled
}
