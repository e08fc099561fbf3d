package admission

import (
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/internal/validate"

	corev1 "k8s.io/api/core/v1"

	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

var podSecurityChecks = sync.OnceValue(func() policy.Evaluator {
	evaluator, _ := policy.NewEvaluator(policy.DefaultChecks(), nil) // The library's own checks are valid.
	return evaluator
})

// applyPodSecurity refuses a pod that its namespace's level forbids. It judges the pod as it is written, since
// whatever injects a container also sees to its security context.
func (r *review) applyPodSecurity() {
	namespace := r.config.Namespaces[r.Namespace]
	if namespace == nil {
		return
	}
	enforced, isEnforced := r.config.enforcedIn(namespace)
	if !isEnforced {
		return
	}
	spec := validate.WithVolumeSources(r.Spec)
	level := psa.LevelVersion{Level: psa.LevelBaseline, Version: enforced.Version}
	unless := ""
	if r.forbidden(level, spec).Allowed {
		// What only the restricted level asks for is mostly left out, and so may be filled in.
		level = enforced
		if r.IsPartial {
			return
		}
		if r.config.Provider.Name == "" || r.HidesSecurityContext {
			unless = "unless something fills in their security context, as OpenShift does"
		}
	}
	result := r.forbidden(level, spec)
	if result.Allowed {
		return
	}
	if r.Namespace == metav1.NamespaceSystem {
		unless = "unless the cluster exempts that namespace"
	}
	r.refuse(Refusal{
		Cause:    Policy,
		Field:    r.Fields.InPod(r.forbiddenField(level, spec, result.ForbiddenReasons[0])...),
		By:       namespace,
		ByField:  source.Field{"metadata", "labels", psa.EnforceLevelLabel},
		Doubtful: unless != "",
		Unless:   unless,
		Reason: fmt.Sprintf("namespace %s enforces the Pod Security level %s, which forbids %s",
			r.Namespace, enforced.Level, text.List(result.ForbiddenReasons)),
		Remedy: "change the pods to meet that level, or run them in a namespace whose level admits them: " +
			result.ForbiddenDetail(),
	})
}

// enforcedIn gives a namespace's level. The latest version of it is that of the cluster.
func (c *Config) enforcedIn(namespace *manifest.Object) (enforced psa.LevelVersion, isEnforced bool) {
	privileged := psa.LevelVersion{Level: psa.LevelPrivileged, Version: psa.LatestVersion()}
	// The API server refuses a Namespace whose labels are wrong, so those enforce nothing.
	levels, mistakes := psa.PolicyToEvaluate(namespace.Value.GetLabels(), psa.Policy{Enforce: privileged})
	enforced = levels.Enforce
	if own := psa.MajorMinorVersion(1, int(c.Version)); own.Older(enforced.Version) {
		enforced.Version = own
	}
	return enforced, len(mistakes) == 0 && enforced.Level != psa.LevelPrivileged
}

func (r *review) forbidden(level psa.LevelVersion, spec *corev1.PodSpec) policy.AggregateCheckResult {
	return policy.AggregateCheckResults(podSecurityChecks().EvaluatePod(level, &r.Template.ObjectMeta, spec))
}

// forbiddenField finds the part of a pod that by itself draws a reason.
func (r *review) forbiddenField(level psa.LevelVersion, spec *corev1.PodSpec, reason string) source.Field {
	draws := func(part corev1.PodSpec) bool {
		return slices.Contains(r.forbidden(level, &part).ForbiddenReasons, reason)
	}
	for _, part := range []struct {
		key  string
		spec corev1.PodSpec
	}{
		{"hostNetwork", corev1.PodSpec{HostNetwork: spec.HostNetwork}},
		{"hostPID", corev1.PodSpec{HostPID: spec.HostPID}},
		{"hostIPC", corev1.PodSpec{HostIPC: spec.HostIPC}},
		{"volumes", corev1.PodSpec{Volumes: spec.Volumes}},
		{"securityContext", corev1.PodSpec{SecurityContext: spec.SecurityContext}},
	} {
		if draws(part.spec) {
			return source.Field{part.key}
		}
	}
	for container := range podspec.Containers(spec) {
		if draws(
			corev1.PodSpec{SecurityContext: spec.SecurityContext, Containers: []corev1.Container{*container.Container}},
		) {
			if reason == "hostPort" {
				return container.Field().Key("ports")
			}
			return container.Field().Key("securityContext")
		}
	}
	return nil
}
