//go:build differential

package controlplane

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
)

// caches mirror the watched kinds, each owner before what it creates.
type caches []cache.Store

func (p *Plane) watch(ctx context.Context) error {
	factory := informers.NewSharedInformerFactory(p.Client, 0)
	apps := factory.Apps().V1()
	core := factory.Core().V1()
	handler := cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { p.observe(ctx, object, false) },
		UpdateFunc: func(_, object any) { p.observe(ctx, object, false) },
		DeleteFunc: func(object any) { p.observe(ctx, object, true) },
	}
	watched := []cache.SharedIndexInformer{
		apps.Deployments().Informer(),
		apps.StatefulSets().Informer(),
		apps.DaemonSets().Informer(),
		factory.Batch().V1().Jobs().Informer(),
		apps.ReplicaSets().Informer(),
		apps.ControllerRevisions().Informer(),
		core.Pods().Informer(),
		factory.Resource().V1().ResourceClaims().Informer(),
		core.PersistentVolumeClaims().Informer(),
		core.PersistentVolumes().Informer(),
		core.Nodes().Informer(),
		core.ResourceQuotas().Informer(),
		factory.Policy().V1().PodDisruptionBudgets().Informer(),
	}
	for _, informer := range watched {
		if _, err := informer.AddEventHandler(handler); err != nil {
			return err
		}
		p.live = append(p.live, informer.GetStore())
	}
	factory.Start(ctx.Done())
	for _, synced := range factory.WaitForCacheSync(ctx.Done()) {
		if !synced {
			return errors.New("the watches did not start")
		}
	}
	return nil
}

func (p *Plane) observe(ctx context.Context, event any, deleted bool) {
	object, ok := event.(Object)
	if !ok {
		return
	}
	if object.GetNamespace() == probeName {
		if !deleted {
			p.observeProbe(object)
		}
		return
	}
	p.withHistory(func(h *history) { h.observe(object) })
	err := p.act(ctx, object, deleted)
	if err != nil {
		p.withHistory(func(h *history) { h.failure = errors.Join(h.failure, err) })
	}
}

// act plays the parts of the programs that do not run here.
func (p *Plane) act(ctx context.Context, object Object, deleted bool) error {
	switch object := object.(type) {
	case *corev1.Pod:
		if deleted {
			return p.collectClaimsOf(ctx, object)
		}
		return p.actAsKubelet(ctx, object)
	case *corev1.PersistentVolumeClaim:
		if !deleted {
			return p.actAsProvisioner(ctx, object)
		}
	}
	return nil
}

// everything lists the watched objects, except those of the probe.
func (c caches) everything() []Object {
	var objects []Object
	for _, store := range c {
		for _, item := range store.List() {
			if object := item.(Object); object.GetNamespace() != probeName {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

// All lists the objects of a watched kind. They must not be changed.
func All[T Object](p *Plane) []T {
	var objects []T
	for _, object := range p.live.everything() {
		if object, ok := object.(T); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// Pods lists the pods in the order of their creation.
func (p *Plane) Pods() []*corev1.Pod {
	pods := All[*corev1.Pod](p)
	p.withHistory(func(h *history) {
		slices.SortFunc(pods, func(a, b *corev1.Pod) int { return h.clock.created[a.UID] - h.clock.created[b.UID] })
	})
	return pods
}

// Condition returns a condition of the pod, or the zero value.
func Condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}
