package manifest

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// customKind is a custom resource that bears on scheduling. Only its operator
// knows its schema, so decoding it finds no faults.
type customKind struct {
	group, kind string
	decode      func(*decoder) metav1.Object
}

// customKinds lists those that need code. The kinds that only make pods are described in the folder kinds.
var customKinds = []customKind{
	{"argoproj.io", "Rollout", (*decoder).rollout},
	{"keda.sh", "ScaledObject", (*decoder).scaledObject},
	{"autoscaling.k8s.io", "VerticalPodAutoscaler", (*decoder).verticalAutoscaler},
	{"karpenter.sh", "NodePool", (*decoder).nodePool},
	{KueueGroup, "LocalQueue", decodeAs[LocalQueue]},
	{KueueGroup, "ClusterQueue", decodeAs[ClusterQueue]},
	{KueueGroup, "Cohort", decodeAs[ClusterQueue]},
	{KueueGroup, "ResourceFlavor", decodeAs[ResourceFlavor]},
	{"scheduling.volcano.sh", "PodGroup", decodeAs[PodGroup]},
	{"scheduling.x-k8s.io", "PodGroup", decodeAs[PodGroup]},
}

func decodeAs[T any, P objectPointer[T]](d *decoder) metav1.Object {
	value := P(new(T))
	d.decode(nil, value)
	return value
}

var spec = source.Field{"spec"}

// custom decodes a resource by the config's workloads, else by the table or a built-in definition, and
// else by the pod specs in it. It is nil if none of those finds anything.
func (d *decoder) custom() metav1.Object {
	ref := d.object.Ref
	isConfigured := d.isConfigured()
	i := slices.IndexFunc(
		customKinds,
		func(row customKind) bool { return row.group == ref.Group && row.kind == ref.Kind },
	)
	if i >= 0 && !isConfigured {
		return customKinds[i].decode(d)
	}
	definitions := d.definitions()
	if !d.options.Live {
		if workload, applies := d.byDefinitions(definitions, &Surroundings{}); applies {
			workload.ObjectMeta = d.metadata()
			return workload
		}
	}
	if slices.ContainsFunc(definitions, func(m WorkloadMapping) bool { return m.isConsulted }) {
		return &metav1.PartialObjectMetadata{ObjectMeta: d.metadata()}
	}
	return nil
}

func (d *decoder) isConfigured() bool { return len(mappingsFor(d.object.Ref, d.options.Workloads)) > 0 }

// definitions lists the config's entries for the resource's kind, or else the built-in ones.
func (d *decoder) definitions() []WorkloadMapping {
	if d.isConfigured() {
		return mappingsFor(d.object.Ref, d.options.Workloads)
	}
	return mappingsFor(d.object.Ref, mappingsOfGroup(d.object.Ref.Group))
}

// byDefinitions adds up what the definitions make of the resource. Only a built-in one is trusted to cover every pod.
func (d *decoder) byDefinitions(definitions []WorkloadMapping, around *Surroundings) (_ *CustomWorkload, applies bool) {
	workload := &CustomWorkload{}
	v := &view{Surroundings: around, namespace: d.object.Ref.Namespace, workload: workload}
	for i := range definitions {
		if definitions[i].selects(d.root) && d.describe(workload, &definitions[i], v) {
			applies = true
		}
	}
	if len(definitions) == 0 || d.isConfigured() {
		d.addUncoveredPods(workload)
	}
	nameParts(workload.Sets)
	return workload, applies || workload.IsGuessed
}

// nameParts gives each of several sets a part of its own, since that is what tells them apart.
func nameParts(sets []PodSet) {
	isTaken := map[string]bool{}
	for i := range sets {
		set := &sets[i]
		if len(sets) > 1 && set.Part == "" {
			set.Part = set.Fields.PodSpec.String()
		}
		if isTaken[set.Part] {
			set.Part = fmt.Sprint(set.Part, " ", i+1)
		}
		isTaken[set.Part] = true
	}
}

func (d *decoder) metadata() metav1.ObjectMeta {
	return valueAt(d, source.Field{"metadata"}, metav1.ObjectMeta{})
}

// has reports whether the object has a field with a value other than null.
func (d *decoder) has(field source.Field) bool { return source.Has(d.root, field...) }

// valueAt decodes a field over a fallback, which stays if the field is absent or not known.
func valueAt[T any](d *decoder, field source.Field, fallback T) T {
	d.decode(field, &fallback)
	return fallback
}

// items gives the field of each item of a list.
func (d *decoder) items(list source.Field) []source.Field {
	var fields []source.Field
	for i := range source.Elements(source.Get(d.root, list...)) {
		fields = append(fields, list.Index(i))
	}
	return fields
}
