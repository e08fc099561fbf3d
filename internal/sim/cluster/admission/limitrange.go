package admission

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
)

// LimitRanges holds the entries of all LimitRanges, by namespace.
type LimitRanges map[string][]limitItem

// limitItem is one entry of a LimitRange.
type limitItem struct {
	*corev1.LimitRangeItem
	object *manifest.Object
	index  int
}

// NewLimitRanges reads LimitRange objects.
func NewLimitRanges(objects []*manifest.Object) LimitRanges {
	ranges := LimitRanges{}
	for _, object := range inOrder(objects) {
		namespace := object.Ref.Namespace
		items := object.Value.(*corev1.LimitRange).Spec.Limits
		for i := range items {
			item := limitItem{LimitRangeItem: &items[i], object: object, index: i}
			ranges[namespace] = append(ranges[namespace], item)
		}
	}
	return ranges
}

// HasMax reports whether a LimitRange of the namespace has a maximum for a resource.
func (l LimitRanges) HasMax(namespace string, name corev1.ResourceName) bool {
	for _, item := range l[namespace] {
		if _, isSet := item.Max[name]; isSet {
			return true
		}
	}
	return false
}

// field is where the LimitRange writes one of its settings for a resource.
func (item limitItem) field(setting string, name corev1.ResourceName) source.Field {
	return source.Field{"spec", "limits"}.Index(item.index).Key(setting, string(name))
}

// applyLimitRanges fills in all defaults, and then checks all constraints, as the LimitRanger plugin does.
func (r *review) applyLimitRanges() {
	items := r.config.LimitRanges[r.Namespace]
	if len(items) == 0 {
		return
	}
	for container := range podspec.Containers(r.Pod.Spec) {
		for _, item := range items {
			if item.Type == corev1.LimitTypeContainer {
				r.fillDefaults(container, item)
			}
		}
	}
	for _, item := range items {
		for _, subject := range r.subjectsOf(item.Type) {
			check := limitCheck{review: r, item: item, subject: subject}
			check.enforceMin()
			check.enforceMax()
			check.enforceRatio()
		}
	}
}

// fillDefaults also refuses a container that requests more than the limit that it is given.
func (r *review) fillDefaults(container podspec.Container, item limitItem) {
	defaults := defaultsOf(item.LimitRangeItem)
	defaultLimits := r.withoutHidden(defaults.Limits)

	ownLimits := container.Resources.Limits
	container.Resources.Limits = resources.WithDefaults(ownLimits, defaultLimits)
	requests := r.withoutHidden(defaults.Requests)
	container.Resources.Requests = resources.WithDefaults(container.Resources.Requests, requests)

	const (
		reason = "%s requests %s %s, above the limit of %s that %s gives it"
		remedy = "set a %s limit of at least %s that the LimitRange allows, or request at most %s"
	)
	for _, name := range resources.SortedNames(defaultLimits) {
		request := container.Resources.Requests[name]
		limit := defaultLimits[name]
		if _, hasOwn := ownLimits[name]; hasOwn || request.Cmp(limit) <= 0 {
			continue
		}
		setting := "max"
		if _, hasDefault := item.Default[name]; hasDefault {
			setting = "default"
		}
		r.refuse(Refusal{
			Cause:   Policy,
			Field:   r.resourcesField(container).Key("requests", string(name)),
			By:      item.object,
			ByField: item.field(setting, name),
			Reason:  fmt.Sprintf(reason, container.Title(), &request, name, &limit, item.object.Ref),
			Remedy:  fmt.Sprintf(remedy, name, &request, &limit),
		})
	}
}

// limitSubject is a container or a whole pod, as a LimitRange constrains it.
type limitSubject struct {
	corev1.ResourceRequirements
	title string
	field source.Field
}

func (r *review) subjectsOf(limitType corev1.LimitType) (subjects []limitSubject) {
	spec := r.Pod.Spec
	switch limitType {
	case corev1.LimitTypeContainer:
		for container := range podspec.Containers(spec) {
			subjects = append(subjects, limitSubject{
				ResourceRequirements: container.Resources,
				title:                container.Title(),
				field:                r.resourcesField(container),
			})
		}
	case corev1.LimitTypePod:
		pod := limitSubject{title: "the pod", field: r.Fields.InPod("containers")}
		withoutOverhead := podresource.PodResourcesOptions{ExcludeOverhead: true}
		pod.Requests = podresource.PodRequests(&corev1.Pod{Spec: *spec}, withoutOverhead)
		pod.Limits = resources.PodLimits(spec)
		subjects = append(subjects, pod)
	}
	return subjects
}

// limitCheck holds one subject to one entry of a LimitRange.
type limitCheck struct {
	review  *review
	item    limitItem
	subject limitSubject
}

// constraint is one setting of a LimitRange's entry for one resource.
type constraint struct {
	setting string
	name    corev1.ResourceName
	value   resource.Quantity
}

func (c *limitCheck) constraintsOf(setting string, values corev1.ResourceList) (constraints []constraint) {
	for _, name := range resources.SortedNames(c.review.withoutHidden(values)) {
		constraints = append(constraints, constraint{setting: setting, name: name, value: values[name]})
	}
	return constraints
}

func (c *limitCheck) enforceMin() {
	for _, least := range c.constraintsOf("min", c.item.Min) {
		request, hasRequest := c.subject.Requests[least.name]
		switch {
		case !hasRequest:
			c.refuse(least, "requests", fmt.Sprintf("requests no %s", least.name))
		case request.Cmp(least.value) < 0:
			c.refuse(least, "requests", fmt.Sprintf("requests %s %s", &request, least.name))
		}
	}
}

func (c *limitCheck) enforceMax() {
	for _, most := range c.constraintsOf("max", c.item.Max) {
		request := c.subject.Requests[most.name]
		limit, hasLimit := c.subject.Limits[most.name]
		switch {
		case !hasLimit:
			c.refuse(most, "limits", fmt.Sprintf("has no %s limit", most.name))
		case limit.Cmp(most.value) > 0:
			c.refuse(most, "limits", fmt.Sprintf("has a %s limit of %s", most.name, &limit))
		case request.Cmp(most.value) > 0:
			c.refuse(most, "requests", fmt.Sprintf("requests %s %s", &request, most.name))
		}
	}
}

func (c *limitCheck) enforceRatio() {
	for _, ratio := range c.constraintsOf("maxLimitRequestRatio", c.item.MaxLimitRequestRatio) {
		name := ratio.name
		request := c.subject.Requests[name]
		limit := c.subject.Limits[name]
		if request.IsZero() || limit.IsZero() {
			c.refuse(ratio, "limits", fmt.Sprintf("lacks a %s request or limit", name))
			continue
		}
		actual := float64(resources.ValueOf(name, limit)) / float64(resources.ValueOf(name, request))
		if actual*1000 > float64(ratio.value.MilliValue()) {
			c.refuse(ratio, "limits", fmt.Sprintf("has a %s limit of %s and a request of %s", name, &limit, &request))
		}
	}
}

// refuse points at the subject's "requests" or "limits". The fault is a clause that follows the subject's title.
func (c *limitCheck) refuse(broken constraint, key, fault string) {
	title := c.subject.title
	limitRange := c.item.object
	c.review.refuse(Refusal{
		Cause:   Policy,
		Field:   c.subject.field.Key(key, string(broken.name)),
		By:      limitRange,
		ByField: c.item.field(broken.setting, broken.name),
		Reason:  fmt.Sprintf("%s %s, and %s has %s %s", title, fault, limitRange.Ref, broken.setting, &broken.value),
		Remedy:  fmt.Sprintf("give %s a %s request and limit within the LimitRange, or widen it", title, broken.name),
	})
}
