package validate

import (
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) pod(field source.Field, spec *corev1.PodSpec, podLabels map[string]string) {
	c.containers(field, spec)
	c.podResources(field, spec)
	c.placement(field, spec, podLabels)
	c.gates(field, spec)
	c.volumes(field.Key("volumes"), spec.Volumes)
	c.resourceClaims(field.Key("resourceClaims"), spec.ResourceClaims)
	c.podSettings(field, spec)
	c.newPodFields(field, spec)
}

// placement checks the fields that choose a pod's node.
func (c *checker) placement(field source.Field, spec *corev1.PodSpec, podLabels map[string]string) {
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
	c.namedIfSet(field.Key("priorityClassName"), spec.PriorityClassName, dnsName)
}

func (c *checker) podSettings(field source.Field, spec *corev1.PodSpec) {
	c.namedIfSet(field.Key("nodeName"), spec.NodeName, dnsName)
	c.namedIfSet(field.Key("serviceAccountName"), spec.ServiceAccountName, dnsName)
	c.namedIfSet(field.Key("hostname"), spec.Hostname, dnsLabel)
	c.namedIfSet(field.Key("subdomain"), spec.Subdomain, dnsLabel)
	if at := field.Key("runtimeClassName"); spec.RuntimeClassName != nil && c.notEmpty(at, *spec.RuntimeClassName) {
		c.named(at, *spec.RuntimeClassName, dnsName)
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
		c.refuse(
			field.Key("ephemeralContainers"),
			"is set, but these can only be added to a running pod",
			"remove them, and use kubectl debug",
		)
	}
}

func (c *checker) preemptionPolicy(field source.Field, policy *corev1.PreemptionPolicy) {
	nilOr(c, field, policy, corev1.PreemptLowerPriority, corev1.PreemptNever)
}

func (c *checker) gates(field source.Field, spec *corev1.PodSpec) {
	seen := map[string]bool{}
	for i, gate := range spec.SchedulingGates {
		at := field.Key("schedulingGates").Index(i).Key("name")
		c.named(at, gate.Name, prefixed)
		c.unique(at, gate.Name, seen)
	}
	if len(spec.SchedulingGates) > 0 && spec.NodeName != "" {
		c.forPods(func() {
			c.refuse(
				field.Key("nodeName"),
				"is set on a pod that has schedulingGates",
				"remove one of the two; a node selector can pin a gated pod",
			)
		})
	}
	for i, gate := range spec.ReadinessGates {
		c.named(field.Key("readinessGates").Index(i).Key("conditionType"), string(gate.ConditionType), prefixed)
	}
}

func (c *checker) toleration(field source.Field, toleration corev1.Toleration) {
	key := field.Key("key")
	operator := field.Key("operator")
	effect := field.Key("effect")
	c.namedIfSet(key, toleration.Key, labelKey)
	switch toleration.Operator {
	case corev1.TolerationOpGt, corev1.TolerationOpLt:
		c.needs(operator, string(toleration.Operator), kube.ComparingTolerations, "use Equal or Exists")
	case corev1.TolerationOpExists:
		if toleration.Value != "" {
			c.refuse(
				field.Key("value"),
				"is set, but the operator Exists takes no value",
				"remove the value, or use operator: Equal",
			)
		}
	default:
		if !emptyOr(c, operator, toleration.Operator, "Equal", "Exists") || !c.decided(operator) {
			break
		}
		if toleration.Key == "" {
			c.missing(key, "name the taint's key, or tolerate every key with operator: Exists")
		}
		c.named(field.Key("value"), toleration.Value, labelValue)
	}
	if emptyOr(c, effect, toleration.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute") &&
		toleration.TolerationSeconds != nil && toleration.Effect != corev1.TaintEffectNoExecute && c.decided(effect) {
		c.refuse(
			field.Key("tolerationSeconds"),
			"is set, which needs effect: NoExecute",
			"set effect: NoExecute, or remove tolerationSeconds",
		)
	}
}

func (c *checker) resourceClaims(field source.Field, claims []corev1.PodResourceClaim) {
	if len(claims) == 0 || !c.has(field, kube.ResourceClaims) {
		return
	}
	seen := map[string]bool{}
	for i, claim := range claims {
		at := field.Index(i)
		c.named(at.Key("name"), claim.Name, dnsLabel)
		c.unique(at.Key("name"), claim.Name, seen)
		if (claim.ResourceClaimName == nil) == (claim.ResourceClaimTemplateName == nil) {
			c.refuse(
				at,
				"must have exactly one of resourceClaimName and resourceClaimTemplateName",
				"name either a claim or a template",
			)
		}
	}
}
