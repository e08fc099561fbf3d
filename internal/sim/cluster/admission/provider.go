package admission

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// fargateScheduler is the schedulerName that EKS gives to the pods that it runs on Fargate.
const fargateScheduler = "fargate-scheduler"

// Fargate is what is known of a cluster's Fargate profiles. A dump does not hold
// them, so they are inferred from where its pods run.
type Fargate struct {
	// Everywhere is set if the cluster has no other nodes.
	Everywhere bool
	// Namespaces holds those that have a pod on Fargate.
	Namespaces map[string]bool
	// LargestPod is the most that a pod can request there.
	LargestPod resources.List
}

// applyProvider does what the admission of a managed cluster adds to that of Kubernetes.
func (r *review) applyProvider() {
	provider := r.config.Provider
	if provider.Name == "" {
		return
	}
	pod := &r.Pod
	// They all enable the ExtendedResourceToleration plugin.
	for _, amount := range pod.Requests.Others {
		if name := string(amount.Name); isExtendedResource(name) {
			pod.tolerate(noSchedule(name))
		}
	}
	if provider == kube.GKE && selectsArm(pod.Spec) {
		pod.tolerate(noScheduleWithValue(corev1.LabelArchStable, "arm64"))
	}
	if r.config.Fargate != nil && pod.canRunOnFargate() && r.assumeFargateProfile() {
		pod.moveToFargate()
	}
}

func isExtendedResource(name string) bool {
	return strings.Contains(name, "/") && !strings.Contains(name, corev1.ResourceDefaultNamespacePrefix)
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

// assumeFargateProfile reports whether a Fargate profile is taken to select the pod.
func (r *review) assumeFargateProfile() bool {
	fargate := r.config.Fargate
	if fargate.Everywhere || fargate.Namespaces[r.Namespace] {
		isAssumed := r.assume("a Fargate profile selects it, like other pods of its namespace")
		// Without the assumption, the pod still goes there if that does no harm.
		fits := r.Pod.Requests.CPU <= fargate.LargestPod.CPU && r.Pod.Requests.Memory <= fargate.LargestPod.Memory
		return isAssumed || fits
	}
	staysOff := r.assume("no Fargate profile selects it, as none of its namespace's pods runs there")
	return !staysOff
}

func (p *Admitted) canRunOnFargate() bool {
	if p.Daemon || p.Spec.HostNetwork || len(p.Ports) > 0 {
		return false
	}
	isDisk := func(amount resources.Amount) bool { return amount.Name == corev1.ResourceEphemeralStorage }
	return lists.All(p.Requests.Others, isDisk)
}

// moveToFargate gives the pod a node of its own, whatever its affinity.
func (p *Admitted) moveToFargate() {
	p.tolerate(noScheduleWithValue(kube.ComputeType, kube.Fargate))
	p.Spec.NodeSelector = labels.Set{kube.ComputeType: kube.Fargate}
	p.Spec.Affinity = nil
	p.Spec.TopologySpreadConstraints = nil
	p.Spec.SchedulerName = ""
	p.Preempts = false
}
