package cluster

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

const everyAddress = "0.0.0.0"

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
	return p.Port == other.Port && p.Protocol == other.Protocol &&
		(p.Address == other.Address || p.Address == everyAddress || other.Address == everyAddress)
}

func (p *HostPort) String() string { return fmt.Sprintf("%d/%s", p.Port, p.Protocol) }

// Clash returns a port of p and one of other that exclude each other, or nils.
func (p *Pod) Clash(other *Pod) (own, theirs *HostPort) {
	for i := range p.Ports {
		for j := range other.Ports {
			if p.Ports[i].Clashes(&other.Ports[j]) {
				return &p.Ports[i], &other.Ports[j]
			}
		}
	}
	return nil, nil
}

// sidecarPortsSince is the release that reserves the host ports of sidecars.
const sidecarPortsSince kube.Version = 34

func hostPorts(spec *corev1.PodSpec, version kube.Version) []HostPort {
	var ports []HostPort
	for container := range Containers(spec) {
		if container.Init && (!container.Sidecar() || version < sidecarPortsSince) {
			continue
		}
		for i, port := range container.Ports {
			number, key := port.HostPort, "hostPort"
			if number == 0 && spec.HostNetwork {
				number = port.ContainerPort
				key = "containerPort"
			}
			if number > 0 {
				ports = append(ports, HostPort{number, cmp.Or(port.Protocol, corev1.ProtocolTCP),
					cmp.Or(port.HostIP, everyAddress), container.Field().Key("ports").Index(i).Key(key)})
			}
		}
	}
	return ports
}
