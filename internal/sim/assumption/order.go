package assumption

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// maxOrders bounds the orders that are tried of LimitRanges. It covers every order of four.
const maxOrders = 24

// orderAlternatives gives one for each other order of the objects whose order nobody has chosen.
// The ties of different kinds are combined, since an error may need two of them to fall its way.
func orderAlternatives(in Input, c *cluster.Cluster) (alternatives []*Alternative) {
	kinds := [][]outcome{limitRangeOrders(c), defaultStorageClasses(c), defaultPriorityClasses(c)}
	combined := []outcome{{}}
	for _, outcomes := range kinds {
		earlier := combined
		for _, next := range outcomes {
			for _, before := range earlier[:min(len(earlier), maxOrders)] {
				combined = append(combined, outcome{
					assumption: cmp.Or(before.assumption, next.assumption),
					objects:    slices.Concat(before.objects, next.objects),
				})
			}
		}
	}
	for _, other := range combined[1:] {
		alternative := newAlternative(in, always(other.assumption), func(changed *Input) {
			changed.Unit = withObjects(in.Unit, other.objects)
			changed.Base = withObjects(in.Base, other.objects)
		})
		// Of two default PriorityClasses one is refused in any order, though not the same one.
		alternative.spares = func(claim Claim) bool { return claim.Subject.Kind == "PriorityClass" }
		alternatives = append(alternatives, alternative)
	}
	return alternatives
}

// outcome is another way in which a tie may fall.
type outcome struct {
	// assumption says how it falls in the model as assumed.
	assumption string
	// objects take the place of those that are tied.
	objects []*manifest.Object
}

func limitRangeOrders(c *cluster.Cluster) (outcomes []outcome) {
	conflicts := c.ConflictingLimitRanges()
	count := 0
	for _, ranges := range conflicts {
		count = max(count, countOrders(len(ranges)))
	}
	// Each namespace takes its next order at once, so that their number does not multiply the models.
	for order := 1; order < count; order++ {
		other := outcome{assumption: "the API server takes the defaults of the LimitRanges in the order that does " +
			"this harm, although it keeps no fixed order; leave each default in only one LimitRange of a namespace"}
		for _, ranges := range conflicts {
			for position, object := range permuted(ranges, order) {
				other.objects = append(other.objects, admission.AtPosition(object, position))
			}
		}
		outcomes = append(outcomes, other)
	}
	return outcomes
}

// countOrders is the number of orders to try of some objects. It lets each of them come first.
func countOrders(objects int) int {
	count := 1
	for factor := 2; factor <= objects; factor++ {
		count = min(count*factor, maxOrders)
	}
	return max(count, objects)
}

// permuted gives the objects in their order of that number. The lowest numbers each put another first.
func permuted(objects []*manifest.Object, order int) (ordered []*manifest.Object) {
	for left := slices.Clone(objects); len(left) > 0; {
		next := order % len(left)
		order /= len(left)
		ordered = append(ordered, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return ordered
}

func defaultStorageClasses(c *cluster.Cluster) []outcome {
	const assumption = "%s is the newest of the default StorageClasses; leave only one as the default"
	return otherDefaults(c.Storage.DefaultClasses, storage.WithoutDefault, assumption)
}

func defaultPriorityClasses(c *cluster.Cluster) []outcome {
	const assumption = "%s is created before the other default PriorityClasses; leave only one as the default"
	return otherDefaults(c.PriorityClasses.PossibleDefaults, priorities.WithoutDefault, assumption)
}

// otherDefaults lets each class but the first be the only default.
func otherDefaults(
	classes []*manifest.Object, withoutDefault func(*manifest.Object) *manifest.Object, assumption string,
) (outcomes []outcome) {
	for i := 1; i < len(classes); i++ {
		other := outcome{assumption: fmt.Sprintf(assumption, classes[0].Ref)}
		for _, loser := range lists.Without(classes, classes[i]) {
			other.objects = append(other.objects, withoutDefault(loser))
		}
		outcomes = append(outcomes, other)
	}
	return outcomes
}

// withObjects returns a unit that applies these objects, wherever they were defined. It returns nil for nil.
func withObjects(unit *manifest.Unit, objects []*manifest.Object) *manifest.Unit {
	if unit == nil {
		return nil
	}
	isKept := func(old *manifest.Object) bool {
		return !slices.ContainsFunc(objects, func(object *manifest.Object) bool { return object.Ref == old.Ref })
	}
	changed := *unit
	changed.Objects = slices.Concat(lists.Filter(unit.Objects, isKept), objects)
	manifest.Sort(changed.Objects)
	return &changed
}
