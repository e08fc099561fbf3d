package cluster

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

func (c *Cluster) applyRuntimeClass(w *Workload) {
	spec := w.Pod.Spec
	if spec.RuntimeClassName == nil || *spec.RuntimeClassName == "" {
		if len(w.Unchecked) == 0 {
			w.refuseOverhead(nil, nil)
		}
		return
	}
	name := *spec.RuntimeClassName
	object := c.runtimes[name]
	if object == nil {
		w.refuse(Refusal{Cause: Policy, Field: w.InPod("runtimeClassName"), Doubtful: !c.listsRuntime || c.Incomplete,
			Reason: fmt.Sprintf("RuntimeClass %q is defined nowhere", name),
			Remedy: "define the RuntimeClass, or add the cluster's to the inventory"})
		// The class may bring tolerations and a node selector of its own.
		w.NotSimulated = fmt.Sprintf("its RuntimeClass %q is not known", name)
		return
	}
	runtime, ok := object.Value.(*nodev1.RuntimeClass)
	if !ok {
		return
	}
	var overhead corev1.ResourceList
	if runtime.Overhead != nil {
		overhead = runtime.Overhead.PodFixed
	}
	w.refuseOverhead(object, overhead)
	spec.Overhead = overhead
	if runtime.Scheduling != nil {
		w.mergeScheduling(object, runtime.Scheduling)
	}
}

// refuseOverhead refuses a pod that states an overhead other than its class's.
func (w *Workload) refuseOverhead(class *manifest.Object, given corev1.ResourceList) {
	if stated := w.Pod.Spec.Overhead; len(stated) > 0 && !equality.Semantic.DeepEqual(stated, given) {
		w.refuse(Refusal{Cause: Policy, Field: w.InPod("overhead"), By: class, ByField: source.Field{"overhead"},
			Reason: "they set an overhead that no RuntimeClass of theirs gives",
			Remedy: "remove overhead; admission copies it from the RuntimeClass"})
	}
}

func (w *Workload) mergeScheduling(class *manifest.Object, scheduling *nodev1.Scheduling) {
	spec := w.Pod.Spec
	for _, key := range slices.Sorted(maps.Keys(scheduling.NodeSelector)) {
		if own, set := spec.NodeSelector[key]; set && own != scheduling.NodeSelector[key] {
			w.refuse(
				Refusal{
					Cause:   Policy,
					Field:   w.InPod("nodeSelector", key),
					By:      class,
					ByField: source.Field{"scheduling", "nodeSelector", key},
					Reason: fmt.Sprintf(
						"they select %s=%s, but %s selects %s=%s",
						key,
						own,
						class.Ref,
						key,
						scheduling.NodeSelector[key],
					),
					Remedy: "remove the key from nodeSelector; the RuntimeClass supplies it",
				},
			)
		}
	}
	spec.NodeSelector = labels.Merge(spec.NodeSelector, scheduling.NodeSelector)
	spec.Tolerations = slices.Concat(spec.Tolerations, scheduling.Tolerations)
}
