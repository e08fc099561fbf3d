package validate

import (
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) containers(pod source.Field, spec *corev1.PodSpec) {
	if len(spec.Containers) == 0 {
		c.missing(pod.Key("containers"), "give the pod at least one container")
	}
	names := map[string]bool{}
	sharedPorts := hostPortUse{hostNetwork: spec.HostNetwork, taken: map[hostPort]bool{}}
	for i := range spec.Containers {
		field := pod.Key("containers").Index(i)
		container := &spec.Containers[i]
		c.containerName(field.Key("name"), container.Name, names)
		c.container(field, container, pod, spec)
		c.hostPorts(field.Key("ports"), container.Ports, sharedPorts)
		c.containerRestartPolicy(field.Key("restartPolicy"), container.RestartPolicy)
	}
	for i := range spec.InitContainers {
		field := pod.Key("initContainers").Index(i)
		container := &spec.InitContainers[i]
		c.containerName(field.Key("name"), container.Name, names)
		c.container(field, container, pod, spec)
		// Init containers run one by one, so each has the ports to itself.
		ownPorts := hostPortUse{hostNetwork: spec.HostNetwork, ofInitContainer: true, taken: map[hostPort]bool{}}
		c.hostPorts(field.Key("ports"), container.Ports, ownPorts)
		c.initContainer(field, container)
	}
}

func (c *checker) containerName(field source.Field, name string, seen map[string]bool) {
	if c.name(field, name, dnsLabel) {
		c.unique(field, name, seen)
	}
}

// container checks what init containers and the others have in common.
func (c *checker) container(field source.Field, container *corev1.Container, pod source.Field, spec *corev1.PodSpec) {
	if container.Image == "" {
		c.missing(field.Key("image"), "name the image to run")
	}
	emptyOr(c, field.Key("imagePullPolicy"), container.ImagePullPolicy, "Always", "IfNotPresent", "Never")
	messagePolicy := field.Key("terminationMessagePolicy")
	emptyOr(c, messagePolicy, container.TerminationMessagePolicy, "File", "FallbackToLogsOnError")
	c.resources(field.Key("resources"), &container.Resources)
	c.claimsUsed(field.Key("resources", "claims"), container.Resources.Claims, pod, spec)
	c.ports(field.Key("ports"), container.Ports)
	c.mounts(field.Key("volumeMounts"), container.VolumeMounts, pod, spec)
	for i, variable := range container.Env {
		if variable.Name == "" {
			c.missing(field.Key("env").Index(i).Key("name"), "name the variable")
		}
	}
	for _, probe := range probesOf(container) {
		c.probe(field.Key(probe.key), probe.Probe)
	}
	c.resizePolicy(field.Key("resizePolicy"), container.ResizePolicy)
	if len(container.RestartPolicyRules) > 0 {
		c.gated(field.Key("restartPolicyRules"), kube.ContainerRestartRules)
	}
}

func (c *checker) resizePolicy(field source.Field, policies []corev1.ContainerResizePolicy) {
	if len(policies) == 0 || !c.gated(field, kube.InPlaceResize) {
		return
	}
	for i, policy := range policies {
		at := field.Index(i)
		oneOf(c, at.Key("resourceName"), policy.ResourceName, corev1.ResourceCPU, corev1.ResourceMemory)
		emptyOr(c, at.Key("restartPolicy"), policy.RestartPolicy, "NotRequired", "RestartContainer")
	}
}

func (c *checker) initContainer(field source.Field, container *corev1.Container) {
	policy := field.Key("restartPolicy")
	isSidecar := valueOr(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
	if !isSidecar {
		c.containerRestartPolicy(policy, container.RestartPolicy)
	} else if c.gated(policy, kube.Sidecars) {
		return
	}
	if !c.isKnown(policy) {
		return
	}
	const (
		problem = "is set, but an init container may have it only if it is a sidecar"
		remedy  = "remove it, or set restartPolicy: Always (Kubernetes 1.29 and later)"
	)
	for _, probe := range probesOf(container) {
		c.refuse(field.Key(probe.key), problem, remedy)
	}
	if container.Lifecycle != nil {
		c.refuse(field.Key("lifecycle"), problem, remedy)
	}
}

// containerRestartPolicy checks a container's policy that does not make a sidecar.
func (c *checker) containerRestartPolicy(field source.Field, policy *corev1.ContainerRestartPolicy) {
	if policy == nil {
		return
	}
	feature := kube.ContainerRestartRules
	isOnlyForSidecars := kube.Sidecars.Enabled <= c.release.Version && c.release.Version < feature.Known
	if isOnlyForSidecars {
		const remedy = "remove it; only an init container may have one, and only Always"
		c.gatedValue(field, string(*policy), feature, remedy)
		return
	}
	// The field itself came with sidecars.
	feature.Known = kube.Sidecars.Known
	if c.gated(field, feature) {
		oneOf(c, field, *policy, "Always", "OnFailure", "Never")
	}
}

type keyedProbe struct {
	key string
	*corev1.Probe
}

// probesOf lists the probes that a container has.
func probesOf(container *corev1.Container) []keyedProbe {
	all := []keyedProbe{
		{"startupProbe", container.StartupProbe},
		{"livenessProbe", container.LivenessProbe},
		{"readinessProbe", container.ReadinessProbe},
	}
	return lists.Filter(all, func(probe keyedProbe) bool { return probe.Probe != nil })
}

func (c *checker) probe(field source.Field, probe *corev1.Probe) {
	if handlers := countSetFields(&probe.ProbeHandler); handlers != 1 {
		problem := fmt.Sprintf("has %d of exec, httpGet, tcpSocket and grpc, but must have one", handlers)
		c.refuse(field, problem, "give the probe exactly one of them")
	}
}

// countSetFields counts the fields of a struct that do not have their zero value.
func countSetFields[T any](structure *T) int {
	count := 0
	fields := reflect.ValueOf(structure).Elem()
	for i := range fields.NumField() {
		if !fields.Field(i).IsZero() {
			count++
		}
	}
	return count
}
