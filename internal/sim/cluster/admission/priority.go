package admission

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/source"
)

// applyPriority resolves the pod's priority as the Priority plugin does.
func (r *review) applyPriority() {
	pod := &r.Pod
	classes := r.config.PriorityClasses
	name := pod.Spec.PriorityClassName
	class := classes.Default
	if name != "" {
		class = classes.Named(name)
	}
	switch {
	case r.Unchecked.Has("priorityClassName"):
		pod.PriorityUnknown = true
	case class == nil && name != "":
		pod.PriorityUnknown = true
		r.refuse(Refusal{
			Cause:    UnknownPriorityClass,
			Field:    r.Fields.InPod("priorityClassName"),
			Doubtful: !classes.Complete || r.config.Incomplete,
			Reason:   fmt.Sprintf("PriorityClass %q is not defined", name),
		})
	case class == nil:
		pod.Preempts = true
		r.refuseOtherPriority(nil, "a pod without a PriorityClass")
	case class.Rejected:
		pod.PriorityUnknown = true
		r.refuse(Refusal{
			Cause:  RejectedPriorityClass,
			By:     class.Object,
			Reason: fmt.Sprintf("the API server refuses PriorityClass %q", name),
		})
	case class.ValueUnknown:
		pod.PriorityClass = class
		pod.PriorityUnknown = true
	default:
		pod.PriorityClass = class
		pod.Priority = class.Value
		pod.Preempts = class.Preempts
		r.refuseOtherPriority(class.Object, "PriorityClass "+class.Name)
	}
}

// refuseOtherPriority refuses a pod that states another priority or preemption policy than its class gives it.
func (r *review) refuseOtherPriority(class *manifest.Object, classTitle string) {
	pod := &r.Pod
	if stated := pod.Spec.Priority; stated != nil && *stated != pod.Priority {
		r.refuse(Refusal{
			Cause:   PriorityConflict,
			Field:   r.Fields.InPod("priority"),
			By:      class,
			ByField: source.Field{"value"},
			Reason:  fmt.Sprintf("they set priority %d, but %s has %d", *stated, classTitle, pod.Priority),
			Remedy:  "remove priority, and set priorityClassName to a PriorityClass with that value",
		})
	}
	given := priorities.PolicyName(pod.Preempts)
	if stated := pod.Spec.PreemptionPolicy; stated != nil && *stated != given {
		r.refuse(Refusal{
			Cause:   PriorityConflict,
			Field:   r.Fields.InPod("preemptionPolicy"),
			By:      class,
			ByField: source.Field{"preemptionPolicy"},
			Reason:  fmt.Sprintf("they set preemptionPolicy %s, but %s has %s", *stated, classTitle, given),
			Remedy:  "remove preemptionPolicy from the pod, and set it on a PriorityClass that the pod names",
		})
	}
}
