package manifest

import (
	"slices"

	"github.com/schedlint/schedlint/internal/manifest/recipe"
	"github.com/schedlint/schedlint/internal/source"
)

// Fields says where in an object the settings of its pods are written.
type Fields struct {
	Replicas, PodSpec, Strategy source.Field
	// MaxReplicas is set for a custom resource that scales by itself.
	MaxReplicas source.Field
	// Rolling holds maxSurge and maxUnavailable.
	Rolling source.Field
	// Claims is set where the claims are not a list of templates under spec.
	Claims source.Field
	// Moved are the parts of the pod's spec that are not below PodSpec. The first that matches holds.
	Moved []Move
}

// Move says that a part of the pod's spec is written elsewhere in the object.
type Move struct {
	// From starts at the pod's spec, and To at the top of the object.
	From, To source.Field
	// Implied is set when the operator generates the part, and To at most switches it on.
	Implied bool
}

// InPod returns the path in the object of a field of the pod's spec.
func (f *Fields) InPod(field ...string) source.Field {
	for _, move := range f.Moved {
		switch {
		case !source.Field(field).Within(move.From):
		case move.Implied:
			return move.To
		default:
			return move.To.Key(field[len(move.From):]...)
		}
	}
	return f.PodSpec.Key(field...)
}

// FromPodSpec is the reverse of InPod: it gives the field of the pod's spec that a field of the object stands for.
func (f *Fields) FromPodSpec(field source.Field) (inPod source.Field, found bool) {
	for _, move := range f.Moved {
		if !move.Implied && field.Within(move.To) {
			return move.From.Key(field[len(move.To):]...), true
		}
	}
	if len(f.PodSpec) == 0 || !field.Within(f.PodSpec) {
		return nil, false
	}
	return field[len(f.PodSpec):], true
}

// Implies reports whether the operator generates a field of the pod's spec, so that it is written nowhere.
func (f *Fields) Implies(field source.Field) bool {
	i := slices.IndexFunc(f.Moved, func(move Move) bool { return field.Within(move.From) })
	return i >= 0 && f.Moved[i].Implied
}

// fieldsOfSet works out the Fields of one of a recipe's sets.
func fieldsOfSet(set *recipe.Value) Fields {
	writtenAt := func(steps ...string) source.Field {
		if value := set.Get(steps...); !value.IsImplied {
			return value.Field
		}
		return nil
	}
	pod := set.Get("template", "spec")
	fields := Fields{
		Replicas:    writtenAt("replicas"),
		MaxReplicas: set.Get("maxReplicas").Field,
		PodSpec:     pod.Field,
		Strategy:    writtenAt("strategy"),
		Rolling:     writtenAt("strategy", "rollingUpdate"),
		Claims:      set.Get("claims", "0").Field,
	}
	if fields.Strategy == nil {
		fields.Strategy = writtenAt("keepsStable")
	}
	fields.addMoves(pod, Move{To: pod.Field})
	return fields
}

// addMoves adds a Move for each part of a value that is not where its place would suggest, the deepest first.
func (f *Fields) addMoves(value *recipe.Value, place Move) {
	if value.IsAsWritten() {
		return
	}
	for i, item := range value.Items() {
		step := value.Step(i)
		own := Move{From: place.From.Key(step), To: item.Field, Implied: item.IsImplied}
		suggested := place.To
		if !place.Implied {
			suggested = place.To.Key(step)
		}
		f.addMoves(item, own)
		if own.Implied != place.Implied || !slices.Equal(own.To, suggested) {
			f.Moved = append(f.Moved, own)
		}
	}
}
