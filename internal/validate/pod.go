package validate

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) pod(field source.Field, spec *corev1.PodSpec, podLabels labels.Set) {
	c.containers(field, spec)
	c.podResources(field, spec)
	c.placement(field, spec, podLabels)
	c.gates(field, spec)
	c.volumes(field.Key("volumes"), spec.Volumes)
	c.resourceClaims(field.Key("resourceClaims"), spec.ResourceClaims)
	c.podSettings(field, spec)
	if spec.SchedulingGroup != nil {
		c.gated(field.Key("schedulingGroup"), kube.Unreleased)
	}
	if len(spec.EvictionResponders) > 0 {
		c.gated(field.Key("evictionResponders"), kube.Unreleased)
	}
}

// placement checks the fields that choose a pod's node.
func (c *checker) placement(field source.Field, spec *corev1.PodSpec, podLabels labels.Set) {
	c.labels(field.Key("nodeSelector"), spec.NodeSelector)
	if affinity := spec.Affinity; affinity != nil {
		at := field.Key("affinity")
		c.nodeAffinity(at.Key("nodeAffinity"), affinity.NodeAffinity)
		c.podAffinity(at.Key("podAffinity"), affinity.PodAffinity, podLabels)
		c.podAffinity(at.Key("podAntiAffinity"), (*corev1.PodAffinity)(affinity.PodAntiAffinity), podLabels)
	}
	c.spread(field.Key("topologySpreadConstraints"), spec.TopologySpreadConstraints, podLabels)
	for i, toleration := range spec.Tolerations {
		c.toleration(field.Key("tolerations").Index(i), toleration)
	}
	c.optionalName(field.Key("priorityClassName"), spec.PriorityClassName, dnsSubdomain)
}

func (c *checker) podSettings(field source.Field, spec *corev1.PodSpec) {
	c.optionalName(field.Key("nodeName"), spec.NodeName, dnsSubdomain)
	c.optionalName(field.Key("serviceAccountName"), spec.ServiceAccountName, dnsSubdomain)
	c.optionalName(field.Key("hostname"), spec.Hostname, dnsLabel)
	c.optionalName(field.Key("subdomain"), spec.Subdomain, dnsLabel)
	if at := field.Key("runtimeClassName"); spec.RuntimeClassName != nil && c.notEmpty(at, *spec.RuntimeClassName) {
		c.name(at, *spec.RuntimeClassName, dnsSubdomain)
	}
	c.preemptionPolicy(field.Key("preemptionPolicy"), spec.PreemptionPolicy)
	emptyOr(c, field.Key("restartPolicy"), spec.RestartPolicy, "Always", "OnFailure", "Never")
	between(c, field.Key("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 1, math.MaxInt32)
	emptyOr(c, field.Key("dnsPolicy"), spec.DNSPolicy, "ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
	if spec.DNSPolicy == corev1.DNSNone && spec.DNSConfig == nil {
		c.missing(field.Key("dnsConfig"), "list nameservers, which dnsPolicy: None needs")
	}
	if spec.OS != nil {
		oneOf(c, field.Key("os", "name"), spec.OS.Name, corev1.Linux, corev1.Windows)
	}
	if len(spec.EphemeralContainers) > 0 && !c.isDumped() {
		const problem = "is set, but these can only be added to a running pod"
		c.refuse(field.Key("ephemeralContainers"), problem, "remove them, and use kubectl debug")
	}
}

func (c *checker) preemptionPolicy(field source.Field, policy *corev1.PreemptionPolicy) {
	nilOr(c, field, policy, corev1.PreemptLowerPriority, corev1.PreemptNever)
}

// gates checks a pod's scheduling gates and readiness gates.
func (c *checker) gates(field source.Field, spec *corev1.PodSpec) {
	seen := map[string]bool{}
	for i, gate := range spec.SchedulingGates {
		at := field.Key("schedulingGates").Index(i).Key("name")
		c.name(at, gate.Name, qualifiedName)
		c.unique(at, gate.Name, seen)
	}
	if len(spec.SchedulingGates) > 0 && spec.NodeName != "" {
		const remedy = "remove one of the two; a node selector can pin a gated pod"
		c.refusePods(field.Key("nodeName"), "is set on a pod that has schedulingGates", remedy)
	}
	for i, gate := range spec.ReadinessGates {
		c.name(field.Key("readinessGates").Index(i).Key("conditionType"), string(gate.ConditionType), qualifiedName)
	}
}

func (c *checker) toleration(field source.Field, toleration corev1.Toleration) {
	c.optionalName(field.Key("key"), toleration.Key, labelKey)
	c.tolerationOperator(field, toleration)

	effect := field.Key("effect")
	if !emptyOr(c, effect, toleration.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute") || !c.isKnown(effect) {
		return
	}
	if toleration.TolerationSeconds != nil && toleration.Effect != corev1.TaintEffectNoExecute {
		const remedy = "set effect: NoExecute, or remove tolerationSeconds"
		c.refuse(field.Key("tolerationSeconds"), "is set, which needs effect: NoExecute", remedy)
	}
}

// tolerationOperator checks a toleration's operator, and that its key and value suit it.
func (c *checker) tolerationOperator(field source.Field, toleration corev1.Toleration) {
	operator := field.Key("operator")
	switch toleration.Operator {
	case corev1.TolerationOpGt, corev1.TolerationOpLt:
		c.gatedValue(operator, string(toleration.Operator), kube.ComparingTolerations, "use Equal or Exists")
	case corev1.TolerationOpExists:
		if toleration.Value != "" {
			const problem = "is set, but the operator Exists takes no value"
			c.refuse(field.Key("value"), problem, "remove the value, or use operator: Equal")
		}
	default:
		if !emptyOr(c, operator, toleration.Operator, "Equal", "Exists") || !c.isKnown(operator) {
			return
		}
		if toleration.Key == "" {
			c.missing(field.Key("key"), "name the taint's key, or tolerate every key with operator: Exists")
		}
		c.name(field.Key("value"), toleration.Value, labelValue)
	}
}

func (c *checker) resourceClaims(field source.Field, claims []corev1.PodResourceClaim) {
	if len(claims) == 0 || !c.gated(field, kube.ResourceClaims) {
		return
	}
	seen := map[string]bool{}
	for i, claim := range claims {
		at := field.Index(i)
		c.name(at.Key("name"), claim.Name, dnsLabel)
		c.unique(at.Key("name"), claim.Name, seen)
		namesClaim := claim.ResourceClaimName != nil
		namesTemplate := claim.ResourceClaimTemplateName != nil
		if namesClaim == namesTemplate {
			const problem = "must have exactly one of resourceClaimName and resourceClaimTemplateName"
			c.refuse(at, problem, "name either a claim or a template")
		}
	}
}

// claimsUsed checks that the resource claims which a container uses are among its pod's.
func (c *checker) claimsUsed(field source.Field, used []corev1.ResourceClaim, pod source.Field, spec *corev1.PodSpec) {
	if !c.release.Has(kube.ResourceClaims) {
		return
	}
	for i, use := range used {
		isUsed := func(claim corev1.PodResourceClaim) bool { return claim.Name == use.Name }
		if !slices.ContainsFunc(spec.ResourceClaims, isUsed) && c.isKnown(pod.Key("resourceClaims")) {
			problem := "is " + source.Quote(use.Name) + ", which the pod's resourceClaims do not list"
			c.refuse(field.Index(i).Key("name"), problem, "add the claim to resourceClaims")
		}
	}
}
