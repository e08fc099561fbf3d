//go:build differential

package play

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

// rollOut changes the pod template of each workload in turn, as kubectl rollout restart does.
func (p *player) rollOut(ctx context.Context) error {
	rollingKinds := []string{"Deployment", "StatefulSet", "DaemonSet"}
	rolling := lists.Filter(p.workloads, func(w object) bool { return slices.Contains(rollingKinds, kindOf(w)) })
	return inTurn(ctx, p, rolling, func(ctx context.Context, w object) error {
		return p.plane.Patch(ctx, w, `{"spec": {"template": {"metadata": {"annotations": {"revision": "2"}}}}}`)
	})
}

// stalled lists the workloads for which `kubectl rollout status` would wait.
func (p *player) stalled() []string {
	stalled := []string{}
	for _, d := range controlplane.All[*appsv1.Deployment](p.plane) {
		if !d.Spec.Paused && !deploymentDone(d) {
			stalled = append(stalled, differential.Key("Deployment", d.Namespace, d.Name))
		}
	}
	for _, set := range controlplane.All[*appsv1.StatefulSet](p.plane) {
		if !statefulSetDone(set) {
			stalled = append(stalled, differential.Key("StatefulSet", set.Namespace, set.Name))
		}
	}
	for _, set := range controlplane.All[*appsv1.DaemonSet](p.plane) {
		if !daemonSetDone(set) {
			stalled = append(stalled, differential.Key("DaemonSet", set.Namespace, set.Name))
		}
	}
	slices.Sort(stalled)
	return stalled
}

func deploymentDone(d *appsv1.Deployment) bool {
	updated := d.Status.UpdatedReplicas
	isReplaced := updated >= *d.Spec.Replicas && updated == d.Status.Replicas
	// The status stays that of the old template if the new ReplicaSet cannot be created.
	isObserved := d.Status.ObservedGeneration == d.Generation
	return isObserved && isReplaced && d.Status.AvailableReplicas >= updated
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
	if d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return true
	}
	desired := d.Status.DesiredNumberScheduled
	return d.Status.UpdatedNumberScheduled >= desired && d.Status.NumberAvailable >= desired
}
