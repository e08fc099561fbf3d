//go:build differential

package play

import (
	"context"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

// change replaces the running manifests with the changed ones, as kubectl apply --prune does.
// It returns the objects whose update the API server refused.
func (p *player) change(ctx context.Context) (refused []string, err error) {
	running := slices.Concat(p.workloads, p.manifests)
	before := byKey(running)
	after := byKey(p.changed)
	removed := lists.Filter(running, func(o object) bool { return after[keyOf(o)] == nil })
	p.setManifests(p.changed)
	if err := inTurn(ctx, p, removed, p.prune); err != nil {
		return nil, err
	}
	createOrUpdate := func(ctx context.Context, o object) error {
		p.waitOutBackoff()
		old := before[keyOf(o)]
		if old == nil {
			return p.plane.Create(ctx, o)
		}
		err := p.update(ctx, old, o)
		if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
			refused = append(refused, keyOf(o))
			return nil
		}
		return err
	}
	err = inTurn(ctx, p, slices.Concat(p.manifests, p.workloads), createOrUpdate)
	return refused, err
}

func byKey(objects []object) map[string]object {
	index := map[string]object{}
	for _, o := range objects {
		index[keyOf(o)] = o
	}
	return index
}

func (p *player) update(ctx context.Context, old, changed object) error {
	before, err := json.Marshal(old)
	if err != nil {
		return err
	}
	after, err := json.Marshal(changed)
	if err != nil {
		return err
	}
	patch, err := strategicpatch.CreateTwoWayMergePatch(before, after, changed)
	if err != nil {
		return err
	}
	return p.plane.Patch(ctx, changed, string(patch))
}

// prune deletes an object, and then what it owns as the garbage collector does.
func (p *player) prune(ctx context.Context, o object) error {
	controllers := []object{o}
	for _, set := range controlplane.All[*appsv1.ReplicaSet](p.plane) {
		owner := metav1.GetControllerOf(set)
		if owner != nil && owner.Kind == kindOf(o) && owner.Name == o.GetName() {
			controllers = append(controllers, set)
		}
	}
	if err := together(ctx, p, controllers, p.plane.Delete); err != nil {
		return err
	}
	pods := lists.Filter(p.plane.Pods(), func(pod *corev1.Pod) bool { return ownerOf(pod) == keyOf(o) })
	return each(ctx, pods, p.deletePod)
}
