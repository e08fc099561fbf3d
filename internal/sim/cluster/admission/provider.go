package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

// applyProvider does what the admission of a managed cluster adds to that of Kubernetes.
func (r *review) applyProvider() {
	if r.runsOnAutopilot() {
		r.checkAutopilotLimits()
	}
	if r.asksForAutopilot() && !r.config.IsAutopilot {
		r.NotSimulated = "its compute class has GKE Autopilot add the nodes for its pods"
	}
	provider := r.config.Provider
	if provider.Name == "" {
		return
	}
	pod := &r.Pod
	// They all enable the ExtendedResourceToleration plugin.
	for _, amount := range pod.Requests.Others {
		if kube.IsExtendedResource(amount.Name) {
			pod.tolerate(noSchedule(string(amount.Name)))
		}
	}
	if provider == kube.GKE && selectsArm(pod.Spec) {
		pod.tolerate(noScheduleWithValue(corev1.LabelArchStable, "arm64"))
	}
	if class := pod.Spec.NodeSelector[machines.GKEComputeClass]; provider == kube.GKE && class != "" {
		pod.tolerate(noScheduleWithValue(machines.GKEComputeClass, class))
	}
	if r.config.Fargate != nil && !pod.Daemon {
		r.applyFargate()
	}
}

func selectsArm(spec *corev1.PodSpec) bool {
	for _, r := range slices.Concat(podspec.NodeTerms(spec)...) {
		listsArchitectures := r.Key == corev1.LabelArchStable && r.Operator == corev1.NodeSelectorOpIn
		if listsArchitectures && slices.Contains(r.Values, "arm64") {
			return true
		}
	}
	return false
}

func noScheduleWithValue(key, value string) corev1.Toleration {
	toleration := noSchedule(key)
	toleration.Operator = corev1.TolerationOpEqual
	toleration.Value = value
	return toleration
}

func (p *Admitted) tolerate(toleration corev1.Toleration) {
	p.Spec.Tolerations = append(slices.Clip(p.Spec.Tolerations), toleration)
}

// privilegedContainer finds the first.
func privilegedContainer(spec *corev1.PodSpec) (podspec.Container, bool) {
	for container := range podspec.Containers(spec) {
		if context := container.SecurityContext; context != nil && context.Privileged != nil && *context.Privileged {
			return container, true
		}
	}
	return podspec.Container{}, false
}
