//go:build differential

package play

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

// change goes from the manifests that run to the next ones, as kubectl apply --prune does.
func (p *player) change(ctx context.Context) (refused []string, err error) {
	old := map[string]object{}
	for _, o := range slices.Concat(p.workloads, p.manifests) {
		old[keyOf(o)] = o
	}
	removed := slices.DeleteFunc(slices.Concat(p.workloads, p.manifests), func(o object) bool {
		return slices.ContainsFunc(p.next, func(next object) bool { return keyOf(next) == keyOf(o) })
	})
	p.workloads, p.manifests = splitWorkloads(p.next)
	sortByArrival(p.workloads, only[*schedulingv1.PriorityClass](slices.Concat(p.inventory, p.manifests)))
	if err := inTurn(ctx, p, removed, p.prune); err != nil {
		return nil, err
	}
	err = inTurn(ctx, p, slices.Concat(p.manifests, p.workloads), func(ctx context.Context, o object) error {
		p.orderQueue()
		if old[keyOf(o)] == nil {
			return p.plane.Create(ctx, o)
		}
		err := p.update(ctx, old[keyOf(o)], o)
		if apierrors.IsInvalid(err) {
			refused = append(refused, keyOf(o))
			err = nil
		}
		return err
	})
	return refused, err
}

func (p *player) update(ctx context.Context, old, next object) error {
	before, beforeErr := json.Marshal(old)
	after, afterErr := json.Marshal(next)
	patch, err := strategicpatch.CreateTwoWayMergePatch(before, after, next)
	err = errors.Join(beforeErr, afterErr, err)
	if err != nil {
		return err
	}
	return p.plane.Patch(ctx, next, string(patch))
}

// prune deletes an object, and then what it owns as the garbage collector does.
func (p *player) prune(ctx context.Context, o object) error {
	doomed := []object{o}
	for _, set := range controlplane.All[*appsv1.ReplicaSet](p.plane) {
		if owner := metav1.GetControllerOf(set); owner != nil && owner.Kind == kindOf(o) && owner.Name == o.GetName() {
			doomed = append(doomed, set)
		}
	}
	if err := together(ctx, p, doomed, p.plane.Delete); err != nil {
		return err
	}
	for _, pod := range p.plane.Pods() {
		if ownerOf(pod) == keyOf(o) {
			if err := p.plane.Delete(ctx, pod); err != nil {
				return err
			}
		}
	}
	return nil
}
