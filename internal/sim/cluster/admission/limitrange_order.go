package admission

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// The API server goes through the LimitRanges of a namespace in no fixed order, and the first
// that has a default for a resource gives it.

// positionAnnotation fixes the place of a LimitRange in the order. Only AtPosition writes it.
const positionAnnotation = "schedlint/position"

// AtPosition returns a copy of a LimitRange that is applied after those with a lower position.
func AtPosition(object *manifest.Object, position int) *manifest.Object {
	limitRange := object.Value.(*corev1.LimitRange).DeepCopy()
	metav1.SetMetaDataAnnotation(&limitRange.ObjectMeta, positionAnnotation, strconv.Itoa(position))
	placed := *object
	placed.Value = limitRange
	return &placed
}

// inOrder sorts LimitRanges by their position or, without one, from the smallest default request.
func inOrder(objects []*manifest.Object) []*manifest.Object {
	positionOf := func(object *manifest.Object) int {
		position, _ := strconv.Atoi(object.Value.GetAnnotations()[positionAnnotation]) // Without one it is 0.
		return position
	}
	return slices.SortedStableFunc(slices.Values(objects), func(a, b *manifest.Object) int {
		ofA := containerDefaultsOf(a).Requests
		ofB := containerDefaultsOf(b).Requests
		return cmp.Or(
			cmp.Compare(positionOf(a), positionOf(b)),
			ofA.Cpu().Cmp(*ofB.Cpu()),
			ofA.Memory().Cmp(*ofB.Memory()),
		)
	})
}

// Conflicts lists, for each namespace, the LimitRanges that give a container different defaults,
// in the order in which they are applied.
func (l LimitRanges) Conflicts() (conflicts [][]*manifest.Object) {
	for _, namespace := range slices.Sorted(maps.Keys(l)) {
		items := lists.Filter(l[namespace], func(item limitItem) bool { return item.Type == corev1.LimitTypeContainer })
		var conflicting []*manifest.Object
		for _, item := range items {
			if slices.ContainsFunc(items, item.conflictsWith) {
				conflicting = append(conflicting, item.object)
			}
		}
		conflicting = slices.Compact(conflicting)
		if len(conflicting) > 1 {
			conflicts = append(conflicts, conflicting)
		}
	}
	return conflicts
}

func (item limitItem) conflictsWith(other limitItem) bool {
	own := defaultsOf(item.LimitRangeItem)
	others := defaultsOf(other.LimitRangeItem)
	return disagree(own.Requests, others.Requests) || disagree(own.Limits, others.Limits)
}

func disagree(a, b corev1.ResourceList) bool {
	for name, amount := range a {
		if other, isSet := b[name]; isSet && !amount.Equal(other) {
			return true
		}
	}
	return false
}

func containerDefaultsOf(object *manifest.Object) corev1.ResourceRequirements {
	for _, item := range object.Value.(*corev1.LimitRange).Spec.Limits {
		if item.Type == corev1.LimitTypeContainer {
			return defaultsOf(&item)
		}
	}
	return corev1.ResourceRequirements{}
}

// defaultsOf completes the defaults of an entry, as the API server does when it stores the LimitRange.
func defaultsOf(item *corev1.LimitRangeItem) corev1.ResourceRequirements {
	limits := resources.WithDefaults(item.Default, item.Max)
	requests := resources.WithDefaults(item.DefaultRequest, limits)
	return corev1.ResourceRequirements{Limits: limits, Requests: resources.WithDefaults(requests, item.Min)}
}
