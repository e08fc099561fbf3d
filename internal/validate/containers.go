package validate

import (
	"cmp"
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) containers(pod source.Field, spec *corev1.PodSpec) {
	if len(spec.Containers) == 0 {
		c.missing(pod.Key("containers"), "give the pod at least one container")
	}
	names := map[string]bool{}
	taken := map[hostPort]bool{}
	for i := range spec.Containers {
		field := pod.Key("containers").Index(i)
		container := &spec.Containers[i]
		c.container(field, pod, container, spec, names)
		c.hostPorts(field.Key("ports"), container.Ports, spec.HostNetwork, taken)
		c.ownRestartPolicy(field.Key("restartPolicy"), container.RestartPolicy)
	}
	for i := range spec.InitContainers {
		field := pod.Key("initContainers").Index(i)
		container := &spec.InitContainers[i]
		c.container(field, pod, container, spec, names)
		// Init containers run one by one, so each has the ports to itself.
		c.hostPorts(field.Key("ports"), container.Ports, spec.HostNetwork, map[hostPort]bool{})
		c.initContainer(field, container)
	}
}

func (c *checker) container(
	field, pod source.Field,
	container *corev1.Container,
	spec *corev1.PodSpec,
	names map[string]bool,
) {
	if c.named(field.Key("name"), container.Name, dnsLabel) {
		c.unique(field.Key("name"), container.Name, names)
	}
	if container.Image == "" {
		c.missing(field.Key("image"), "name the image to run")
	}
	emptyOr(c, field.Key("imagePullPolicy"), container.ImagePullPolicy, "Always", "IfNotPresent", "Never")
	emptyOr(
		c,
		field.Key("terminationMessagePolicy"),
		container.TerminationMessagePolicy,
		"File",
		"FallbackToLogsOnError",
	)
	c.resources(field.Key("resources"), &container.Resources)
	c.claimsUsed(field.Key("resources", "claims"), pod, container.Resources.Claims, spec.ResourceClaims)
	c.ports(field.Key("ports"), container.Ports)
	c.mounts(field.Key("volumeMounts"), pod, container.VolumeMounts, spec.Volumes)
	for i, variable := range container.Env {
		if variable.Name == "" {
			c.missing(field.Key("env").Index(i).Key("name"), "name the variable")
		}
	}
	for _, probe := range probes(container) {
		c.probe(field.Key(probe.key), probe.Probe)
	}
	if at := field.Key("resizePolicy"); len(container.ResizePolicy) > 0 && c.has(at, kube.InPlaceResize) {
		for i, policy := range container.ResizePolicy {
			oneOf(c, at.Index(i).Key("resourceName"), policy.ResourceName, corev1.ResourceCPU, corev1.ResourceMemory)
			emptyOr(c, at.Index(i).Key("restartPolicy"), policy.RestartPolicy, "NotRequired", "RestartContainer")
		}
	}
	if len(container.RestartPolicyRules) > 0 {
		c.has(field.Key("restartPolicyRules"), kube.ContainerRestartRules)
	}
}

func (c *checker) initContainer(field source.Field, container *corev1.Container) {
	policy := field.Key("restartPolicy")
	if container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways {
		if c.has(policy, kube.Sidecars) {
			return
		}
	} else {
		c.ownRestartPolicy(policy, container.RestartPolicy)
	}
	onlyForSidecars := func(key string) {
		if c.decided(policy) {
			c.refuse(
				field.Key(key),
				"is set, which among init containers only a sidecar may have",
				"remove it, or set restartPolicy: Always (Kubernetes 1.29 and later)",
			)
		}
	}
	for _, probe := range probes(container) {
		onlyForSidecars(probe.key)
	}
	if container.Lifecycle != nil {
		onlyForSidecars("lifecycle")
	}
}

// ownRestartPolicy checks a container's policy that does not make a sidecar.
func (c *checker) ownRestartPolicy(field source.Field, policy *corev1.ContainerRestartPolicy) {
	switch {
	case policy == nil:
	case c.release.Version >= kube.Sidecars.Enabled && c.release.Version < kube.ContainerRestartRules.Known:
		c.needs(
			field,
			string(*policy),
			kube.ContainerRestartRules,
			"remove it; only an init container may have one, and only Always",
		)
	case c.has(field, kube.Feature{Gate: kube.ContainerRestartRules.Gate, Known: kube.Sidecars.Known, Enabled: kube.ContainerRestartRules.Enabled}):
		oneOf(c, field, *policy, "Always", "OnFailure", "Never")
	}
}

type keyedProbe struct {
	key string
	*corev1.Probe
}

func probes(container *corev1.Container) []keyedProbe {
	var set []keyedProbe
	for _, probe := range [...]keyedProbe{{"startupProbe", container.StartupProbe}, {"livenessProbe", container.LivenessProbe}, {"readinessProbe", container.ReadinessProbe}} {
		if probe.Probe != nil {
			set = append(set, probe)
		}
	}
	return set
}

func (c *checker) probe(field source.Field, probe *corev1.Probe) {
	handlers := 0
	for _, set := range []bool{probe.Exec != nil, probe.HTTPGet != nil, probe.TCPSocket != nil, probe.GRPC != nil} {
		if set {
			handlers++
		}
	}
	if handlers != 1 {
		c.refuse(
			field,
			fmt.Sprintf("has %d of exec, httpGet, tcpSocket and grpc, but must have one", handlers),
			"give the probe exactly one of them",
		)
	}
}

func (c *checker) ports(field source.Field, ports []corev1.ContainerPort) {
	names := map[string]bool{}
	for i, port := range ports {
		at := field.Index(i)
		between(c, at.Key("containerPort"), &port.ContainerPort, 1, math.MaxUint16)
		between(c, at.Key("hostPort"), &port.HostPort, 0, math.MaxUint16)
		emptyOr(c, at.Key("protocol"), port.Protocol, corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP)
		c.namedIfSet(at.Key("name"), port.Name, portName)
		c.unique(at.Key("name"), port.Name, names)
	}
}

// hostPort is compared as written: an empty address and 0.0.0.0 differ.
type hostPort struct {
	address  string
	port     int32
	protocol corev1.Protocol
}

func (c *checker) hostPorts(
	field source.Field,
	ports []corev1.ContainerPort,
	hostNetwork bool,
	taken map[hostPort]bool,
) {
	for i, port := range ports {
		at := field.Index(i)
		key := hostPort{port.HostIP, port.HostPort, cmp.Or(port.Protocol, corev1.ProtocolTCP)}
		if hostNetwork {
			key.port = cmp.Or(port.HostPort, port.ContainerPort)
		}
		if key.port == 0 || !c.decided(at) {
			continue
		}
		switch {
		case hostNetwork && key.port != port.ContainerPort && !isInit(field):
			c.refuse(
				at.Key("hostPort"),
				fmt.Sprintf(
					"is %d, but with hostNetwork it must equal containerPort, which is %d",
					port.HostPort,
					port.ContainerPort,
				),
				"remove hostPort",
			)
		case taken[key] && port.HostPort == 0:
			c.forPods(func() {
				c.refuse(
					at.Key("containerPort"),
					fmt.Sprintf(
						"is %d/%s, which this hostNetwork pod already takes on its node",
						key.port,
						key.protocol,
					),
					"list each port once",
				)
			})
		case taken[key]:
			c.refuse(
				at.Key("hostPort"),
				fmt.Sprintf("is %d/%s, which the pod already takes", key.port, key.protocol),
				"use another hostPort",
			)
		}
		taken[key] = true
	}
}

// isInit reports whether a container's ports are those of an init container.
func isInit(ports source.Field) bool { return ports[len(ports)-3] == "initContainers" }
