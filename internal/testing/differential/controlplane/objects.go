//go:build differential

package controlplane

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// Object is a typed Kubernetes object. A namespaced one must name its namespace.
type Object interface {
	metav1.Object
	runtime.Object
}

// request addresses the collection that the object belongs to.
func (p *Plane) request(verb string, object Object) (*rest.Request, error) {
	kinds, _, err := scheme.Scheme.ObjectKinds(object)
	if err != nil {
		return nil, err
	}
	kind := kinds[0]
	clients := map[string]rest.Interface{
		"":                  p.Client.CoreV1().RESTClient(),
		"apps":              p.Client.AppsV1().RESTClient(),
		"autoscaling":       p.Client.AutoscalingV2().RESTClient(),
		"batch":             p.Client.BatchV1().RESTClient(),
		"node.k8s.io":       p.Client.NodeV1().RESTClient(),
		"policy":            p.Client.PolicyV1().RESTClient(),
		"resource.k8s.io":   p.Client.ResourceV1().RESTClient(),
		"scheduling.k8s.io": p.Client.SchedulingV1().RESTClient(),
		"storage.k8s.io":    p.Client.StorageV1().RESTClient(),
	}
	client, known := clients[kind.Group]
	if !known {
		return nil, fmt.Errorf("this control plane has no controller for a %s", kind.Kind)
	}
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	namespace := object.GetNamespace()
	return client.Verb(verb).NamespaceIfScoped(namespace, namespace != "").Resource(resource.Resource), nil
}

// Create creates an object, and its namespace if that is missing. A pod will start at
// its status.startTime, if it has one.
func (p *Plane) Create(ctx context.Context, object Object) error {
	switch object := object.(type) {
	case *corev1.Namespace:
		return p.putNamespace(ctx, object)
	case *corev1.Pod:
		p.keepStartTime(object)
	}
	if name := object.GetNamespace(); name != "" && name != metav1.NamespaceDefault {
		if err := p.ensureNamespace(ctx, name); err != nil {
			return err
		}
	}
	request, err := p.request("POST", object)
	if err != nil {
		return err
	}
	p.created = append(p.created, object)
	return request.Body(object).Do(ctx).Error()
}

// Patch applies a strategic merge patch to the object of this kind and name.
func (p *Plane) Patch(ctx context.Context, object Object, patch string) error {
	request, err := p.request("PATCH", object)
	if err != nil {
		return err
	}
	request.SetHeader("Content-Type", string(types.StrategicMergePatchType))
	return request.Name(object.GetName()).Body([]byte(patch)).Do(ctx).Error()
}

// Delete removes an object at once. One that has gone already is no error.
func (p *Plane) Delete(ctx context.Context, object Object) error {
	request, err := p.request("DELETE", object)
	if err != nil {
		return err
	}
	options := metav1.NewDeleteOptions(0)
	// A Job would otherwise wait for a garbage collector to orphan its pods.
	options.PropagationPolicy = new(metav1.DeletePropagationBackground)
	if uid := object.GetUID(); uid != "" {
		options.Preconditions = &metav1.Preconditions{UID: &uid}
	}
	return IgnoreGone(request.Name(object.GetName()).Body(options).Do(ctx).Error())
}

// IgnoreGone drops the error for an object that has been deleted, or replaced
// under its name.
func IgnoreGone(err error) error {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

func (p *Plane) ensureNamespace(ctx context.Context, name string) error {
	_, err := p.Client.CoreV1().Namespaces().Create(ctx, namespaceNamed(name), metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// putNamespace creates or overwrites a namespace. Without the namespace
// controller, one that an earlier case made cannot be deleted.
func (p *Plane) putNamespace(ctx context.Context, namespace *corev1.Namespace) error {
	if err := p.ensureNamespace(ctx, namespace.Name); err != nil {
		return err
	}
	p.created = append(p.created, namespace)
	_, err := p.Client.CoreV1().Namespaces().Update(ctx, namespace, metav1.UpdateOptions{})
	return err
}

func namespaceNamed(name string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

// Reset deletes all that the last case made, itself or through controllers.
func (p *Plane) Reset(ctx context.Context) error {
	// The newest go first, so that workloads go before what they depend on.
	remaining := slices.Clone(p.created)
	slices.Reverse(remaining)
	for len(remaining) > 0 {
		for _, object := range remaining {
			if err := p.clear(ctx, object); err != nil {
				return err
			}
		}
		if err := p.probe(ctx); err != nil {
			return err
		}
		remaining = p.live.everything()
	}
	p.created = nil
	p.withHistory(func(h *history) { *h = newHistory() })
	return nil
}

// clear deletes an object, or strips a namespace of its labels and annotations.
func (p *Plane) clear(ctx context.Context, object Object) error {
	if _, ok := object.(*corev1.Namespace); ok {
		return p.putNamespace(ctx, namespaceNamed(object.GetName()))
	}
	return p.Delete(ctx, object)
}
