package admission

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/resources"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/source"
)

// The sizes of GKE Autopilot's default compute class.
var (
	autopilotDefaults       = quantities("500m", "2Gi", "1Gi")
	autopilotDaemonDefaults = quantities("50m", "100Mi", "100Mi")
	autopilotLeast          = resources.List{CPU: 50, Memory: 52 * resources.Mi}
	autopilotMost           = resources.ListOf(quantities("30", "110Gi", "10Gi"))
)

const (
	// Autopilot keeps a pod between these amounts of memory for each CPU.
	leastMiBPerCPU = 1024
	mostMiBPerCPU  = 6656

	leastMilliCPUForAntiAffinity = 500
)

func quantities(cpu, memory, storage string) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse(cpu),
		corev1.ResourceMemory:           resource.MustParse(memory),
		corev1.ResourceEphemeralStorage: resource.MustParse(storage),
	}
}

// classLabels choose other machines than those of the default class, which have limits of their own.
var classLabels = []string{
	machines.GKEComputeClass,
	machines.GKEMachineFamily,
	machines.GKEAccelerator,
	"cloud.google.com/gke-tpu-accelerator",
}

// selectedLabel gives the first of some labels that a pod requires of its node, or "".
func selectedLabel(spec *corev1.PodSpec, keys ...string) string {
	for _, requirement := range slices.Concat(podspec.NodeTerms(spec)...) {
		if requirement.Operator == corev1.NodeSelectorOpIn && slices.Contains(keys, requirement.Key) {
			return requirement.Key
		}
	}
	return ""
}

// autopilotClasses are built into GKE, and run pods in Autopilot mode in any cluster.
var autopilotClasses = []string{"autopilot", "autopilot-spot"}

// asksForAutopilot reports whether the pod has one of those, by its own selector or as its namespace's default.
func (r *review) asksForAutopilot() bool {
	class := r.Pod.Spec.NodeSelector[machines.GKEComputeClass]
	namespace := r.config.Namespaces[r.Namespace]
	if namespace != nil && !r.Daemon && selectedLabel(r.Pod.Spec, machines.GKEComputeClass) == "" {
		class = namespace.Value.GetLabels()["cloud.google.com/default-compute-class"]
	}
	return slices.Contains(autopilotClasses, class)
}

func (r *review) runsOnAutopilot() bool { return r.config.IsAutopilot || r.asksForAutopilot() }

// isInDefaultClass reports whether the pod has the sizes of the default compute class.
func (r *review) isInDefaultClass() bool {
	return r.asksForAutopilot() || selectedLabel(r.Pod.Spec, classLabels...) == ""
}

// raiseForAutopilot fills in missing requests, and raises those that are too low.
func (r *review) raiseForAutopilot() {
	spec := r.Pod.Spec
	if !r.runsOnAutopilot() || len(spec.Containers) == 0 {
		return
	}
	defaults := autopilotDefaults
	if r.Daemon {
		defaults = autopilotDaemonDefaults
	}
	var total resources.List
	for i := range spec.Containers {
		requests := resources.WithDefaults(spec.Containers[i].Resources.Requests, defaults)
		spec.Containers[i].Resources.Requests = requests
		own := resources.ListOf(requests)
		total.Add(&own, 1)
	}
	// An init container gets what the others have together, which adds nothing to the pod.
	for i := range spec.InitContainers {
		requests := &spec.InitContainers[i].Resources.Requests
		*requests = resources.WithDefaults(*requests, quantities("0", "0", "0"))
	}
	if r.Daemon || !r.isInDefaultClass() {
		return
	}

	cpu := max(total.CPU, autopilotLeast.CPU, total.Memory/resources.Mi*1000/mostMiBPerCPU)
	memory := max(total.Memory, autopilotLeast.Memory, min(cpu, autopilotMost.CPU)*leastMiBPerCPU/1000*resources.Mi)
	first := &spec.Containers[0].Resources
	raise(first, corev1.ResourceCPU, resource.NewMilliQuantity(cpu-total.CPU, resource.DecimalSI))
	raise(first, corev1.ResourceMemory, resource.NewQuantity(memory-total.Memory, resource.BinarySI))
}

// raise adds to a request, and keeps the limit from falling below it.
func raise(container *corev1.ResourceRequirements, name corev1.ResourceName, by *resource.Quantity) {
	by.Add(container.Requests[name])
	container.Requests = resources.WithDefaults(corev1.ResourceList{name: *by}, container.Requests)
	if limit, isSet := container.Limits[name]; isSet && limit.Cmp(*by) < 0 {
		container.Limits = resources.WithDefaults(corev1.ResourceList{name: *by}, container.Limits)
	}
}

// checkAutopilotLimits refuses what Autopilot does. A default compute class, which no manifest shows, lifts some limits.
func (r *review) checkAutopilotLimits() {
	unlessDefaultClass := "unless a default compute class allows it"
	if r.asksForAutopilot() {
		unlessDefaultClass = ""
	}
	pod := &r.Pod
	refuse := func(field source.Field, reason, remedy, unless string) {
		refusal := Refusal{Cause: Autopilot, Field: field, Reason: reason, Remedy: remedy, Unless: unless}
		refusal.Doubtful = unless != ""
		r.refuse(refusal)
	}
	requests := r.Fields.InPod("containers")
	isInDefaultClass := r.isInDefaultClass()

	if selectedLabel(pod.Spec, machines.GKENodePool) != "" {
		reason := "they select nodes by " + machines.GKENodePool
		refuse(r.Fields.InPod("nodeSelector"), reason, "select a compute class or a machine family instead", "")
	}
	isSmall := !pod.Daemon && pod.Requests.CPU < leastMilliCPUForAntiAffinity
	if isInDefaultClass && isSmall && r.hasAntiAffinity() {
		reason := fmt.Sprintf("pod anti-affinity needs 500m of CPU, and they request %dm", pod.Requests.CPU)
		refuse(requests, reason, "request 500m, or use a topology spread constraint", unlessDefaultClass)
	}
	if isInDefaultClass && pod.Requests.Get(machines.NvidiaGPU) > 0 {
		const reason = "they request a GPU, and select no accelerator"
		const remedy = "add a nodeSelector for " + machines.GKEAccelerator
		refuse(r.Fields.InPod("nodeSelector"), reason, remedy, unlessDefaultClass)
	}
	for _, most := range autopilotMost.Amounts() {
		if isInDefaultClass && !selectsArm(pod.Spec) && pod.Requests.Get(most.Name) > most.Value {
			reason := fmt.Sprintf("they request %s, and the default compute class allows %s",
				resources.Format(most.Name, pod.Requests.Get(most.Name)), resources.Format(most.Name, most.Value))
			refuse(requests, reason, "request less, or select a class by "+machines.GKEComputeClass, unlessDefaultClass)
			break
		}
	}
	if container, found := privilegedContainer(pod.Spec); found {
		field := r.Fields.InPod(container.Field()...).Key("securityContext")
		const unless = "unless an allowlist of the cluster admits them"
		refuse(field, "a container is privileged", "drop the privilege", unless)
	}
}

func (r *review) hasAntiAffinity() bool {
	affinity := r.Pod.Spec.Affinity
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return false
	}
	anti := affinity.PodAntiAffinity
	return len(anti.RequiredDuringSchedulingIgnoredDuringExecution) > 0 ||
		len(anti.PreferredDuringSchedulingIgnoredDuringExecution) > 0
}
