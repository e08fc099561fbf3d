package cluster

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
)

func (b *builder) readDevices() {
	type supplyKey struct{}
	b.Devices = manifest.Derived(
		b.inventory,
		supplyKey{},
		func() *devices.Supply { return devices.NewSupply(b.inventory) },
	)
	isForDevices := func(object provenance.Object) bool { return object.Ref.Group == resourcev1.GroupName }
	b.devices = devices.New(devices.Input{
		Release:   b.Release,
		Supply:    b.Devices,
		Objects:   lists.Filter(b.visible, isForDevices),
		IsRefused: b.Rejects,
		MayBeMade: b.mayBeMade,
	})
}

// mayBeMade reports whether an object that no file defines may come with the unit all the same. A driver or an
// operator makes some from a name in its own resource, or from a manifest in a ConfigMap.
func (b *builder) mayBeMade(ref finding.Object) bool {
	namesIt := func(object *manifest.Object) bool {
		isNear := ref.Namespace == "" || ref.Namespace == object.Ref.Namespace
		if object.Value != nil || !isNear || ref.Name == "" {
			return false
		}
		root := object.Node()
		return hasName(source.Get(root, "spec"), ref.Name) || hasName(source.Get(root, "data"), ref.Name)
	}
	return b.Incomplete || slices.ContainsFunc(b.Objects, namesIt)
}

func hasName(node *yaml.Node, name string) bool {
	for key, value := range source.Pairs(node) {
		isName := key.Value == "name" && value.Value == name
		if isName || strings.Contains(value.Value, " name: "+name+"\n") || hasName(value, name) {
			return true
		}
	}
	return false
}

func (b *builder) resolveWorkloadClaims() {
	for _, w := range b.Workloads {
		b.resolveClaims(w.Pod, false)
	}
	// The pods of the base have the devices that the base gave them.
	for _, old := range b.BaseWorkloads() {
		b.chargePodClaims(old.Pod)
		if again := b.readmitted(old); again != nil {
			b.resolveClaims(again, false)
		}
	}
}

func (b *builder) resolveClaims(pod *Pod, exists bool) {
	pod.Devices = b.devices.NeedsOf(devices.Pod{
		Namespace: pod.Namespace,
		Spec:      pod.Spec,
		Requests:  &pod.Requests,
		Exists:    exists,
	})
	b.chargePodClaims(pod)
}

// giveDevices tells each node, and each that could be added, what its drivers publish.
func (b *builder) giveDevices() {
	isBacked := func(name corev1.ResourceName) bool { return b.devices.Backer(name) != "" }
	backed := lists.Filter(b.requestedDevices(), isBacked)
	merger := devices.NewMerger(b.allClaims())
	for _, pool := range b.Pools {
		for _, node := range pool.Nodes {
			node.Devices = merger.Merged(b.Devices.OfNode[node.Name])
		}
		for _, template := range pool.TemplateNodes {
			template.Devices = b.templateDevices(template)
		}
		for _, node := range slices.Concat(pool.Nodes, pool.TemplateNodes) {
			if node.Devices == nil && b.mayHaveUnlistedDevices(node) {
				node.Devices = devices.Unlisted
			}
			node.leaveToDevices(backed)
		}
	}
}

func (b *builder) allClaims() (claims []devices.Claim) {
	if !b.Devices.IsKnown() {
		return nil
	}
	for _, w := range slices.Concat(b.Workloads, b.BaseWorkloads(), b.ExistingWorkloads) {
		claims = append(claims, w.Pod.Devices.Claims...)
		for _, existing := range w.ExistingPods {
			claims = append(claims, existing.Pod.Devices.Claims...)
		}
		for _, inherited := range w.Inherited {
			claims = append(claims, inherited.Pod.Devices.Claims...)
		}
		if again := b.readmitted(w); again != nil {
			claims = append(claims, again.Devices.Claims...)
		}
	}
	return claims
}

func (b *builder) readmitted(old *Workload) *Pod {
	if b.Change == nil {
		return nil
	}
	return b.Change.Readmitted[old]
}

// templateDevices are those that its pool declares, or else those of a node in its zone that has some.
func (b *builder) templateDevices(template *Node) *devices.Layout {
	layout := b.Devices.OfPool[template.Pool.Name]
	for _, node := range template.Pool.Nodes {
		if node.Zone() == template.Zone() {
			layout = cmp.Or(layout, node.Devices)
		}
	}
	return layout
}

// mayHaveUnlistedDevices is true of a node that is known only by its machine, if that may have GPUs or the like.
func (b *builder) mayHaveUnlistedDevices(node *Node) bool {
	if !b.Devices.IsKnown() || node.Fargate() {
		return false
	}
	if node.Pool.SizeIsUnknown || node.Added && node.Pool.Elastic {
		return true
	}
	isOfMachines := func(pool manifest.Pool) bool { return pool.Name == node.Pool.Name && pool.IsOfMachines }
	isExtended := func(amount resources.Amount) bool {
		return amount.Value > 0 && strings.Contains(string(amount.Name), "/")
	}
	return slices.ContainsFunc(node.Allocatable.Others, isExtended) &&
		slices.ContainsFunc(b.inventory.Pools, isOfMachines)
}

// leaveToDevices lifts the limit on the extended resources that the node does not list, and a DeviceClass backs.
func (n *Node) leaveToDevices(backed []corev1.ResourceName) {
	for _, name := range backed {
		if n.Allocatable.Get(name) == 0 {
			n.Allocatable = n.Allocatable.Clone()
			n.Allocatable.Accumulate(name, resources.Boundless)
		}
	}
}

func (b *builder) noteUnknownDevices(w *Workload) {
	for _, reason := range lists.Union(w.Pod.Devices.Unknown) {
		b.skip(w.Object, "its devices are not simulated: "+reason)
	}
	if len(w.Pod.Devices.Claims) == 0 {
		return
	}
	isUnlisted := func(node *Node) bool { return node.Devices == devices.Unlisted }
	for _, pool := range b.Pools {
		if slices.ContainsFunc(pool.Nodes, isUnlisted) ||
			pool.MaxNewNodes > 0 && slices.ContainsFunc(pool.TemplateNodes, isUnlisted) {
			b.skip(w.Object, "pool "+pool.Name+" does not list its devices, so its nodes are taken to have any")
		}
	}
}
