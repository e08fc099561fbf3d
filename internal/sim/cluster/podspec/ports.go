package podspec

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

const everyAddress = "0.0.0.0"

// sidecarPortsSince is the Kubernetes version from which the scheduler reserves the host ports of sidecars.
const sidecarPortsSince kube.Version = 34

// HostPort is a port of the node that a pod holds.
type HostPort struct {
	Port     int32
	Protocol corev1.Protocol
	Address  string
	// Field is where it is declared, below the pod's spec.
	Field source.Field
}

// Clashes reports whether the two cannot be held on one node.
func (p *HostPort) Clashes(other *HostPort) bool {
	if p.Port != other.Port || p.Protocol != other.Protocol {
		return false
	}
	return p.Address == other.Address || p.Address == everyAddress || other.Address == everyAddress
}

func (p *HostPort) String() string { return fmt.Sprintf("%d/%s", p.Port, p.Protocol) }

// HostPorts lists the ports that the scheduler reserves for a pod.
func HostPorts(spec *corev1.PodSpec, version kube.Version) []HostPort {
	var ports []HostPort
	for container := range Containers(spec) {
		countsAsSidecar := container.Sidecar() && version >= sidecarPortsSince
		if container.Init && !countsAsSidecar {
			continue
		}
		for i, port := range container.Ports {
			number := port.HostPort
			key := "hostPort"
			if number == 0 && spec.HostNetwork {
				number = port.ContainerPort
				key = "containerPort"
			}
			if number > 0 {
				ports = append(ports, HostPort{
					Port:     number,
					Protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP),
					Address:  cmp.Or(port.HostIP, everyAddress),
					Field:    container.Field().Key("ports").Index(i).Key(key),
				})
			}
		}
	}
	return ports
}
