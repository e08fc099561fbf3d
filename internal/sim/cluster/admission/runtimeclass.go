package admission

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/source"
)

// RuntimeClasses are those that a unit can see.
type RuntimeClasses struct {
	byName map[string]*manifest.Object
	// complete is set if the inventory has one, and so is taken to list them all.
	complete bool
}

// NewRuntimeClasses reads RuntimeClass objects.
func NewRuntimeClasses(objects []provenance.Object) RuntimeClasses {
	classes := RuntimeClasses{byName: map[string]*manifest.Object{}}
	for _, object := range objects {
		classes.byName[object.Ref.Name] = object.Object
		if object.Provenance == provenance.InInventory {
			classes.complete = true
		}
	}
	return classes
}

// applyRuntimeClass gives the pod the overhead, the node selector and the tolerations of its RuntimeClass.
func (r *review) applyRuntimeClass() {
	spec := r.Pod.Spec
	if spec.RuntimeClassName == nil || *spec.RuntimeClassName == "" {
		if !r.Unchecked.Has("runtimeClassName") {
			r.refuseOtherOverhead(nil, nil)
		}
		return
	}
	object := r.config.RuntimeClasses.byName[*spec.RuntimeClassName]
	if object == nil {
		r.refuseUnknownRuntimeClass(*spec.RuntimeClassName)
		return
	}
	class := object.Value.(*nodev1.RuntimeClass)
	var overhead corev1.ResourceList
	if class.Overhead != nil {
		overhead = class.Overhead.PodFixed
	}
	r.refuseOtherOverhead(object, overhead)
	spec.Overhead = overhead
	if class.Scheduling != nil {
		r.refuseOtherNodeSelector(object, class.Scheduling.NodeSelector)
		spec.NodeSelector = labels.Merge(spec.NodeSelector, class.Scheduling.NodeSelector)
		spec.Tolerations = slices.Concat(spec.Tolerations, class.Scheduling.Tolerations)
	}
}

func (r *review) refuseUnknownRuntimeClass(name string) {
	r.refuse(Refusal{
		Cause:    Policy,
		Field:    r.Fields.InPod("runtimeClassName"),
		Doubtful: !r.config.RuntimeClasses.complete || r.config.Incomplete,
		Reason:   fmt.Sprintf("RuntimeClass %q is not defined", name),
		Remedy:   "define the RuntimeClass, or add it to the inventory",
	})
	// If the class does exist, it may bring tolerations and a node selector of its own.
	r.NotSimulated = fmt.Sprintf("its RuntimeClass %q is not known", name)
}

// refuseOtherOverhead refuses a pod that states another overhead than its class gives it.
func (r *review) refuseOtherOverhead(class *manifest.Object, given corev1.ResourceList) {
	stated := r.Pod.Spec.Overhead
	if len(stated) == 0 || equality.Semantic.DeepEqual(stated, given) {
		return
	}
	r.refuse(Refusal{
		Cause:   Policy,
		Field:   r.Fields.InPod("overhead"),
		By:      class,
		ByField: source.Field{"overhead"},
		Reason:  "they set an overhead that does not come from their RuntimeClass",
		Remedy:  "remove overhead; admission copies it from the RuntimeClass",
	})
}

// refuseOtherNodeSelector refuses a pod that selects another value of a node label than its class does.
func (r *review) refuseOtherNodeSelector(class *manifest.Object, given map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		stated, isSet := r.Pod.Spec.NodeSelector[key]
		if !isSet || stated == given[key] {
			continue
		}
		r.refuse(Refusal{
			Cause:   Policy,
			Field:   r.Fields.InPod("nodeSelector", key),
			By:      class,
			ByField: source.Field{"scheduling", "nodeSelector", key},
			Reason:  fmt.Sprintf("they select %s=%s, but %s selects %s=%s", key, stated, class.Ref, key, given[key]),
			Remedy:  "remove the key from nodeSelector; the RuntimeClass supplies it",
		})
	}
}
