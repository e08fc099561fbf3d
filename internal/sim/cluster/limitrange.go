package cluster

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	podresource "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// limitItem is one entry of a LimitRange.
type limitItem struct {
	*corev1.LimitRangeItem
	object *manifest.Object
	field  source.Field
}

func (c *Cluster) limitItems(namespace string) []limitItem {
	var items []limitItem
	for _, object := range c.limitRanges[namespace] {
		if declared, ok := object.Value.(*corev1.LimitRange); ok {
			for i := range declared.Spec.Limits {
				items = append(
					items,
					limitItem{&declared.Spec.Limits[i], object, source.Field{"spec", "limits"}.Index(i)},
				)
			}
		}
	}
	return items
}

func (c *Cluster) applyLimitRanges(w *Workload) {
	items := c.limitItems(w.Ref.Namespace)
	if len(items) == 0 || len(w.Unchecked) > 0 {
		return
	}
	for container := range Containers(w.Pod.Spec) {
		for _, item := range items {
			if item.Type == corev1.LimitTypeContainer {
				item.fillDefaults(w, container)
			}
		}
	}
	for _, item := range items {
		switch item.Type {
		case corev1.LimitTypeContainer:
			for container := range Containers(w.Pod.Spec) {
				item.enforce(w, container.Title(), w.InPod(container.Field()...).Key("resources"), container.Resources)
			}
		case corev1.LimitTypePod:
			requests := podresource.PodRequests(
				&corev1.Pod{Spec: *w.Pod.Spec},
				podresource.PodResourcesOptions{ExcludeOverhead: true},
			)
			item.enforce(
				w,
				"the pod",
				w.InPod("containers"),
				corev1.ResourceRequirements{Requests: requests, Limits: w.Pod.limits()},
			)
		}
	}
}

func (item limitItem) fillDefaults(w *Workload, container Container) {
	resources := &container.Resources
	declaredLimits := resources.Limits
	limits := filled(item.Default, item.Max)
	resources.Limits = filled(resources.Limits, limits)
	resources.Requests = filled(resources.Requests, filled(filled(item.DefaultRequest, limits), item.Min))
	for _, name := range sortedNames(limits) {
		request := resources.Requests[name]
		limit := limits[name]
		if _, declared := declaredLimits[name]; declared || request.Cmp(limit) <= 0 {
			continue
		}
		giver := "default"
		if _, ok := item.Default[name]; !ok {
			giver = "max"
		}
		w.refuse(Refusal{
			Cause:   Policy,
			Field:   w.InPod(container.Field()...).Key("resources", "requests", string(name)),
			By:      item.object,
			ByField: item.field.Key(giver, string(name)),
			Reason: fmt.Sprintf(
				"%s requests %s %s, above the limit of %s that %s gives it",
				container.Title(),
				&request,
				name,
				&limit,
				item.object.Ref,
			),
			Remedy: fmt.Sprintf(
				"set a %s limit of at least %s that the LimitRange allows, or request at most %s",
				name,
				&request,
				&limit,
			),
		})
	}
}

func (item limitItem) enforce(w *Workload, subject string, at source.Field, have corev1.ResourceRequirements) {
	refuse := func(bound string, name corev1.ResourceName, side, fault string, allowed fmt.Stringer) {
		w.refuse(
			Refusal{
				Cause:   Policy,
				Field:   at.Key(side, string(name)),
				By:      item.object,
				ByField: item.field.Key(bound, string(name)),
				Reason:  fmt.Sprintf("%s %s, and %s has %s %s", subject, fault, item.object.Ref, bound, allowed),
				Remedy: fmt.Sprintf(
					"give %s a %s request and limit within the LimitRange, or widen it",
					subject,
					name,
				),
			},
		)
	}
	for _, name := range sortedNames(item.Min) {
		least := item.Min[name]
		if request, set := have.Requests[name]; !set {
			refuse("min", name, "requests", fmt.Sprintf("requests no %s", name), &least)
		} else if request.Cmp(least) < 0 {
			refuse("min", name, "requests", fmt.Sprintf("requests %s %s", &request, name), &least)
		}
	}
	for _, name := range sortedNames(item.Max) {
		most := item.Max[name]
		request := have.Requests[name]
		switch limit, set := have.Limits[name]; {
		case !set:
			refuse("max", name, "limits", fmt.Sprintf("has no %s limit", name), &most)
		case limit.Cmp(most) > 0:
			refuse("max", name, "limits", fmt.Sprintf("has a %s limit of %s", name, &limit), &most)
		case request.Cmp(most) > 0:
			refuse("max", name, "requests", fmt.Sprintf("requests %s %s", &request, name), &most)
		}
	}
	for _, name := range sortedNames(item.MaxLimitRequestRatio) {
		ratio := item.MaxLimitRequestRatio[name]
		request := have.Requests[name]
		limit := have.Limits[name]
		if request.IsZero() || limit.IsZero() {
			refuse("maxLimitRequestRatio", name, "limits", fmt.Sprintf("lacks a %s request or limit", name), &ratio)
		} else if float64(ValueOf(name, limit))/float64(ValueOf(name, request))*1000 > float64(ratio.MilliValue()) {
			refuse(
				"maxLimitRequestRatio",
				name,
				"limits",
				fmt.Sprintf("has a %s limit of %s for a request of %s", name, &limit, &request),
				&ratio,
			)
		}
	}
}

func sortedNames(list corev1.ResourceList) []corev1.ResourceName {
	return slices.Sorted(maps.Keys(list))
}

// LimitRangeCaps reports whether a LimitRange of the namespace has a maximum for a resource.
func (c *Cluster) LimitRangeCaps(namespace string, name corev1.ResourceName) bool {
	return slices.ContainsFunc(
		c.limitItems(namespace),
		func(item limitItem) bool { _, set := item.Max[name]; return set },
	)
}
