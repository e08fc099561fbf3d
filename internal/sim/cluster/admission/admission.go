// Package admission turns a pod template into the pod that the API server stores, or says why it is refused.
//
// Config.Admit lists the steps in the API server's order, and each step has a file. injectors.go has the
// table of webhooks that add sidecars. existing.go is for the pods of an inventory, which are already admitted.
package admission

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/source"
)

// Config is what admission knows of a cluster.
type Config struct {
	Version  kube.Version
	Provider kube.Provider
	// Fargate is nil unless the cluster has such nodes or profiles.
	Fargate     *Fargate
	IsAutopilot bool
	// Profiles are those of the scheduler's config.
	Profiles []*manifest.Profile
	// Sidecars are those of schedlint's config.
	Sidecars        []policy.Sidecar
	PriorityClasses *priorities.Classes
	Quotas          *quotas.Set
	LimitRanges     LimitRanges
	RuntimeClasses  RuntimeClasses
	// Namespaces holds those that are defined, by name.
	Namespaces map[string]*manifest.Object
	// Incomplete is set when the unit deploys more than could be read, so that what is missing may exist.
	Incomplete bool
	// Lenient takes each assumption in the way that does least harm.
	Lenient bool
}

// Request is the pod that a workload asks for.
type Request struct {
	Namespace string
	// Template is as it is written, and Spec is its spec as it reaches admission. Neither is changed.
	Template *corev1.PodTemplateSpec
	Spec     *corev1.PodSpec
	// IsPartial is set if an operator adds to the pod, and HidesSecurityContext if a placeholder stands in one.
	IsPartial, HidesSecurityContext bool
	// Daemon is set for a DaemonSet's pod.
	Daemon bool
	// OperatorContainers are added by the workload's operator, with a size that an administrator may have changed.
	OperatorContainers []corev1.Container
	// Fields says where the workload keeps the spec, and Unchecked lists its fields that hold a placeholder.
	Fields    *manifest.Fields
	Unchecked manifest.UncheckedFields
}

// Result is what becomes of a Request. Pod is filled in even if it is refused.
type Result struct {
	Pod      Admitted
	Refusals []Refusal
	// NotSimulated says why placement cannot be known offline, if it cannot.
	NotSimulated string
	// Assumption is the first thing that was taken for granted, if any. It reads on from "assumed that".
	Assumption string
}

// Cause is the step of admission that refuses a workload's pods.
type Cause int

// The causes.
const (
	InvalidObject Cause = iota
	UnknownPriorityClass
	RejectedPriorityClass
	PriorityConflict
	// Policy is a LimitRange, a ResourceQuota, a RuntimeClass or a Pod Security level.
	Policy
	// Autopilot and NotOnFargate are a provider's own limits. Fargate leaves a pod Pending that it cannot run.
	Autopilot
	NotOnFargate
	// NotAdmitted is a queue that never lets a job start, or a gang that is never complete.
	NotAdmitted
)

// Refusal is a reason why a workload's pods are never created.
type Refusal struct {
	Cause Cause
	Field source.Field
	// Reason completes "the pods are refused: ...".
	Reason, Remedy string
	// By and ByField are the object that the pods conflict with, if there is one.
	By      *manifest.Object
	ByField source.Field
	// Doubtful is set when what is missing may exist in the cluster.
	Doubtful bool
	// Unless, if set, says what would make a doubtful refusal harmless.
	Unless string
}

// latePodDefaultsSince is the Kubernetes version from which pod-level requests are
// defaulted after LimitRanges instead of before.
const latePodDefaultsSince kube.Version = 37

// Admit takes a pod through the API server's steps.
func (c *Config) Admit(request Request) Result {
	r := &review{Request: request, config: c}
	r.Pod = WithDefaults(request.Namespace, request.Template.Labels, r.specWithLeastRequests(), request.Daemon)
	r.injectSidecars()
	if c.Version < latePodDefaultsSince {
		defaultPodLevelRequests(r.Pod.Spec)
	}
	r.applyLimitRanges()
	r.raiseForAutopilot()
	defaultPodLevelRequests(r.Pod.Spec)
	r.applyPriority()
	r.applyRuntimeClass()
	r.Pod.measure(c.Version)
	r.applyProvider()
	r.Pod.chooseProfile(c.Profiles)
	r.applyPodSecurity()
	r.applyQuotas()
	return r.Result
}

// review is one request on its way through the steps.
type review struct {
	Request
	Result
	config *Config
}

func (r *review) refuse(refusal Refusal) { r.Refusals = append(r.Refusals, refusal) }

// assume records an assumption, and reports whether the pod is to be admitted by it.
func (r *review) assume(assumption string) bool {
	if r.Assumption == "" {
		r.Assumption = assumption
	}
	return !r.config.Lenient
}

// resourcesField is where the workload writes a container's resources.
func (r *review) resourcesField(container podspec.Container) source.Field {
	return r.Fields.InPod(container.Field()...).Key("resources")
}
