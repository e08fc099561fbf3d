package admission

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
)

// fargateScheduler is the schedulerName that EKS gives to the pods that it runs on Fargate.
const fargateScheduler = "fargate-scheduler"

// Fargate is what is known of a cluster's Fargate profiles.
type Fargate struct {
	// Everywhere is set if the cluster has no other nodes, and can get none.
	Everywhere bool
	// Profiles are those of infrastructure code. A dump has none, so they are inferred from Namespaces,
	// which holds those that have a pod on Fargate.
	Profiles   []manifest.FargateProfile
	Namespaces map[string]bool
	// LargestPod is the most that a pod can request there.
	LargestPod resources.List
}

func (r *review) applyFargate() {
	fargate := r.config.Fargate
	selecting := lists.Filter(fargate.Profiles, r.isSelectedBy)
	isSelected := slices.ContainsFunc(selecting, func(profile manifest.FargateProfile) bool { return !profile.Assumed })
	refusal, isUnsupported := r.unsupportedOnFargate()

	switch {
	case len(fargate.Profiles) > 0 && len(selecting) == 0:
		if fargate.Everywhere {
			r.refuse(Refusal{
				Cause:  NotOnFargate,
				Field:  source.Field{"metadata", "namespace"},
				Reason: "no Fargate profile selects them, and the cluster has no other nodes",
				Remedy: "add a selector for namespace " + r.Namespace + " and the pods' labels to a Fargate profile",
			})
		}
	case isUnsupported:
		if isSelected || fargate.Everywhere {
			r.refuse(refusal)
		}
	case isSelected || r.assumeFargateProfile(len(selecting) > 0):
		r.Pod.moveToFargate()
	}
}

func (r *review) isSelectedBy(profile manifest.FargateProfile) bool {
	for keyPattern, valuePattern := range profile.Labels {
		hasLabel := false
		for key, value := range r.Pod.Labels {
			hasLabel = hasLabel || disk.MatchAcross(keyPattern, key) && disk.MatchAcross(valuePattern, value)
		}
		if !hasLabel {
			return false
		}
	}
	return disk.MatchAcross(profile.Namespace, r.Namespace)
}

// assumeFargateProfile reports whether a profile that is not known is taken to select the pod.
func (r *review) assumeFargateProfile(maySelect bool) bool {
	fargate := r.config.Fargate
	if maySelect || fargate.Everywhere || fargate.Namespaces[r.Namespace] {
		isAssumed := r.assume("a Fargate profile selects it, like other pods of its namespace")
		// Without the assumption, the pod still goes there if that does no harm.
		fits := r.Pod.Requests.CPU <= fargate.LargestPod.CPU && r.Pod.Requests.Memory <= fargate.LargestPod.Memory
		return isAssumed || fits
	}
	staysOff := r.assume("no Fargate profile selects it, as none of its namespace's pods runs there")
	return !staysOff
}

func (r *review) unsupportedOnFargate() (refusal Refusal, isUnsupported bool) {
	unsupported := func(field source.Field, what string) (Refusal, bool) {
		return Refusal{
			Cause:  NotOnFargate,
			Field:  field,
			Reason: "Fargate does not offer " + what,
			Remedy: "do without it, or run the pods on a node group, where no Fargate profile selects them",
		}, true
	}
	spec := r.Pod.Spec
	if spec.HostNetwork {
		return unsupported(r.Fields.InPod("hostNetwork"), "the host network")
	}
	if container, found := privilegedContainer(spec); found {
		return unsupported(r.Fields.InPod(container.Field()...).Key("securityContext"), "privileged containers")
	}
	for container := range podspec.Containers(spec) {
		if slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 }) {
			return unsupported(r.Fields.InPod(container.Field()...).Key("ports"), "host ports")
		}
		for _, name := range resources.SortedNames(container.Resources.Requests) {
			isUsual := resources.IsCPUOrMemory(name) || name == corev1.ResourceEphemeralStorage
			if amount := container.Resources.Requests[name]; !isUsual && !amount.IsZero() {
				return unsupported(r.resourcesField(container), string(name))
			}
		}
	}
	return Refusal{}, false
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

// IsOnFargate reports whether the pod gets a node of its own. No other pod is scheduled onto such a node.
func (p *Admitted) IsOnFargate() bool {
	return !p.Daemon && p.Spec.NodeSelector[kube.ComputeType] == kube.Fargate
}
