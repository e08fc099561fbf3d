package validate

import (
	"cmp"
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) ports(field source.Field, ports []corev1.ContainerPort) {
	names := map[string]bool{}
	for i, port := range ports {
		at := field.Index(i)
		between(c, at.Key("containerPort"), &port.ContainerPort, 1, math.MaxUint16)
		between(c, at.Key("hostPort"), &port.HostPort, 0, math.MaxUint16)
		emptyOr(c, at.Key("protocol"), port.Protocol, corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP)
		c.optionalName(at.Key("name"), port.Name, portName)
		c.unique(at.Key("name"), port.Name, names)
	}
}

// hostPort is compared as written: an empty address and 0.0.0.0 differ.
type hostPort struct {
	address  string
	port     int32
	protocol corev1.Protocol
}

// hostPortUse tracks the ports that containers which run at the same time take on their node.
type hostPortUse struct {
	hostNetwork bool
	// ofInitContainer is set for an init container, whose hostPort may differ from its containerPort.
	ofInitContainer bool
	taken           map[hostPort]bool
}

func (c *checker) hostPorts(field source.Field, ports []corev1.ContainerPort, use hostPortUse) {
	for i, port := range ports {
		at := field.Index(i)
		onHost := hostPort{
			address:  port.HostIP,
			port:     port.HostPort,
			protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP),
		}
		// With hostNetwork, the hostPort of a Pod defaults to its containerPort, but that of a template does not.
		isDefaulted := use.hostNetwork && port.HostPort == 0
		if isDefaulted {
			onHost.port = port.ContainerPort
		}
		if onHost.port == 0 || !c.isKnown(at) {
			continue
		}
		mustEqualContainerPort := use.hostNetwork && !use.ofInitContainer
		switch {
		case mustEqualContainerPort && onHost.port != port.ContainerPort:
			const format = "is %d, but with hostNetwork it must equal containerPort, which is %d"
			c.refuse(at.Key("hostPort"), fmt.Sprintf(format, port.HostPort, port.ContainerPort), "remove hostPort")
		case use.taken[onHost] && isDefaulted:
			problem := fmt.Sprintf("is %s, which this hostNetwork pod already takes on its node", onHost)
			c.refusePods(at.Key("containerPort"), problem, "list each port once")
		case use.taken[onHost]:
			problem := fmt.Sprintf("is %s, which the pod already takes", onHost)
			c.refuse(at.Key("hostPort"), problem, "use another hostPort")
		}
		use.taken[onHost] = true
	}
}

func (p hostPort) String() string { return fmt.Sprintf("%d/%s", p.port, p.protocol) }
