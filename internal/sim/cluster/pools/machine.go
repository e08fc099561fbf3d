package pools

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// Machine is a node by itself, without its pool and its pods.
type Machine struct {
	*corev1.Node
	Allocatable resources.List
	// Added is set for a node that the inventory does not have.
	Added bool
	// InGuessedZone is set for a template node in a zone that no file names.
	InGuessedZone bool
	Spot          bool
	// AttachLimits bounds the volumes of each driver or, under "", of all that attach.
	AttachLimits map[string]int
	// Devices are those that its drivers publish.
	Devices *devices.Layout

	open *openLabels
}

// NewMachine reads a node of the inventory. csiNode may be nil.
func NewMachine(node *corev1.Node, csiNode *storagev1.CSINode) Machine {
	m := Machine{Node: node, Allocatable: resources.ListOf(node.Status.Allocatable), Spot: kube.IsSpot(node.Labels)}
	if csiNode == nil {
		return m
	}
	m.AttachLimits = map[string]int{}
	for _, driver := range csiNode.Spec.Drivers {
		if driver.Allocatable != nil && driver.Allocatable.Count != nil {
			m.AttachLimits[driver.Name] = int(*driver.Allocatable.Count)
		}
	}
	return m
}

// Zone is the node's zone, or "".
func (m *Machine) Zone() string {
	return cmp.Or(m.Labels[corev1.LabelTopologyZone], m.Labels[corev1.LabelFailureDomainBetaZone])
}

// Unreachable reports whether the inventory shows that the node's kubelet has stopped reporting.
func (m *Machine) Unreachable() bool {
	for _, taint := range m.Spec.Taints {
		if taint.Key == corev1.TaintNodeUnreachable {
			return true
		}
	}
	for _, condition := range m.Status.Conditions {
		if condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionUnknown {
			return true
		}
	}
	return false
}

// RunsControlPlane reports whether the node has that role.
func (m *Machine) RunsControlPlane() bool {
	nodeLabels := labels.Set(m.Labels)
	return nodeLabels.Has("node-role.kubernetes.io/control-plane") || nodeLabels.Has("node-role.kubernetes.io/master")
}

// Fargate reports whether EKS made the node for one pod.
func (m *Machine) Fargate() bool { return m.Labels[kube.ComputeType] == kube.Fargate }

// Named returns an added machine that is like m but for its name.
func (m *Machine) Named(name string) Machine {
	named := m.addedWith(labels.Set{corev1.LabelHostname: name})
	named.Name = name
	return named
}

// Fresh is Named without the states that a node passes through: a cordon, conditions, and their taints.
func (m *Machine) Fresh(name string) Machine {
	fresh := m.Named(name)
	fresh.Spec.Unschedulable = false
	fresh.Spec.Taints = m.LastingTaints()
	fresh.Status.Conditions = nil
	return fresh
}

// addedWith returns an added machine that is like m, with further labels.
func (m *Machine) addedWith(further labels.Set) Machine {
	node := *m.Node
	node.Labels = labels.Merge(node.Labels, further)
	added := *m
	added.Node = &node
	added.Added = true
	added.Allocatable = m.Allocatable.Clone()
	return added
}

// LastingTaints leaves out those of a state that the node passes through.
func (m *Machine) LastingTaints() []corev1.Taint {
	return lists.Filter(m.Spec.Taints, func(taint corev1.Taint) bool { return !kube.IsPassingTaint(taint.Key) })
}

// CanAttach is false only if the node's machine type is known not to take a type of disk.
func (m *Machine) CanAttach(diskType string) bool {
	if m.Fargate() {
		return diskType != machines.EBS
	}
	machine := machines.Named(m.Labels[corev1.LabelInstanceTypeStable])
	// Karpenter chooses another type for a pod with such a disk.
	isChosen := m.Labels[kube.KarpenterPool] != ""
	isOpen := machine == nil || isChosen || m.IsLabelOpen(corev1.LabelInstanceTypeStable)
	return isOpen || machine.CanAttach(diskType)
}

// ServesByDevices reports whether the node leaves an extended resource to the DeviceClass behind it.
func (m *Machine) ServesByDevices(name corev1.ResourceName) bool {
	return m.Allocatable.Get(name) >= resources.Boundless
}
