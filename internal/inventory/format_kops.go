package inventory

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

func isKops(d document) bool { return d.object != nil && d.object.Ref.Group == "kops.k8s.io" }

// kopsKinds are all that kOps has.
var kopsKinds = []string{"Cluster", "InstanceGroup", "SSHCredential", "Keyset", "Host"}

// readKops only collects the objects, since a group needs its Cluster, which may come later.
func (r *reader) readKops(d document) {
	object := r.entryOf(d)
	if !slices.Contains(kopsKinds, d.object.Ref.Kind) {
		r.refuse(object.key("kind"), "is none of kOps's kinds", "write InstanceGroup or Cluster")
	}
	r.current.kops = append(r.current.kops, object)
}

func (r *reader) addKopsClusters() {
	ofKind := func(kind string) []entry {
		return lists.Filter(r.current.kops, func(e entry) bool { return e.key("kind").text() == kind })
	}
	clusterOf := func(group entry) string { return group.key("metadata", "labels", "kops.k8s.io/cluster").text() }
	var names []string
	for _, group := range ofKind("InstanceGroup") {
		names = lists.Union(names, []string{clusterOf(group)})
	}

	for _, name := range names {
		c := infra.Cluster{Name: cmp.Or(name, "unnamed"), Address: cmp.Or(name, "unnamed"), Provider: "none"}
		var spec entry
		for _, cluster := range ofKind("Cluster") {
			if name == "" || cluster.key("metadata", "name").text() == name {
				spec = cluster.key("spec")
			}
		}
		c.Version = spec.key("kubernetesVersion").text()
		for _, group := range ofKind("InstanceGroup") {
			if clusterOf(group) == name && group.key("spec", "role").text() != "Bastion" {
				r.readKopsGroup(&c, spec, group)
			}
		}
		c.Finish()
		r.current.clusters = append(r.current.clusters, c)
	}
}

func (r *reader) readKopsGroup(c *infra.Cluster, cluster, group entry) {
	spec := group.key("spec")
	if manager := spec.key("manager"); manager.text() == "Karpenter" {
		c.AddKarpenter(manager.location())
		return
	}

	p := r.newYAMLPool(c, group.key("metadata", "name"))
	mixed := spec.key("mixedInstancesPolicy")
	p.readMachineTypes(mixed.key("instances").or(spec.key("machineType")))
	if len(p.MachineTypes) == 1 {
		p.MachineTypes = strings.Split(p.MachineTypes[0], ",")
	}
	p.Spot = spec.key("maxPrice").isSet() || p.number(mixed.key("onDemandAboveBase"), 100) < 100
	p.Labels["kops.k8s.io/instancegroup"] = p.Name
	p.readLabels(spec.key("nodeLabels"))
	p.readTaints(spec.key("taints"))
	p.readMaxPods(spec.key("kubelet", "maxPods").or(cluster.key("kubelet", "maxPods")))
	p.DiskGB = p.number(spec.key("rootVolumeSize").or(spec.key("rootVolume", "size")), 128)
	p.readKopsZones(cluster, spec)
	if spec.key("containerd", "nvidiaGPU", "enabled").or(cluster.key("containerd", "nvidiaGPU", "enabled")).isTrue() {
		p.addKopsGPUTaint()
	}

	usualSize := 2
	role := "node-role.kubernetes.io/node"
	if name := spec.key("role").text(); name != "Node" && name != "" {
		usualSize = 1
		role = "node-role.kubernetes.io/control-plane"
		p.Taints = append(p.Taints, corev1.Taint{Key: role, Effect: corev1.TaintEffectNoSchedule})
	}
	p.Labels[role] = ""
	p.readKopsSize(spec, usualSize)
}

func (p yamlPool) addKopsGPUTaint() {
	hasGPUs := func(name string) bool { return machines.Named(name) != nil && machines.Named(name).GPUs > 0 }
	if slices.ContainsFunc(p.MachineTypes, hasGPUs) {
		p.Taints = append(p.Taints, corev1.Taint{Key: string(machines.NvidiaGPU), Effect: corev1.TaintEffectNoSchedule})
	}
}

func (p yamlPool) readKopsSize(spec entry, usual int) {
	least := p.number(spec.key("minSize"), usual)
	most := p.number(spec.key("maxSize"), max(usual, least))
	if spec.key("autoscale").isFalse() {
		most = least
	}
	p.setSize(least, least, most, spec.key("maxSize"))
	p.place(manifest.PoolCount, spec.key("minSize"))
	p.place(manifest.PoolMinCount, spec.key("minSize"))
	p.place(manifest.PoolMaxCount, spec.key("maxSize"))

	if update := spec.key("rollingUpdate"); update.isSet() {
		p.Upgrade.MaxSurge = p.NodesOf(cmp.Or(update.key("maxSurge").text(), "1"))
		p.Upgrade.MaxUnavailable = p.NodesOf(update.key("maxUnavailable").text())
	}
}

// readKopsZones takes a subnet to be named after its zone, unless the Cluster says which that is.
func (p yamlPool) readKopsZones(cluster, spec entry) {
	stated := spec.key("zones").or(spec.key("subnets"))
	p.place(manifest.PoolZones, stated)
	names := stated.list()
	areKnown := len(names) > 0
	subnets := cluster.key("subnets").or(cluster.key("networking", "subnets")).items()
	for i, name := range names {
		isNamed := func(subnet entry) bool { return subnet.key("name").text() == name && subnet.key("zone").isSet() }
		if j := slices.IndexFunc(subnets, isNamed); j >= 0 {
			names[i] = subnets[j].key("zone").text()
		} else if !spec.key("zones").isSet() && !awsZone.MatchString(name) {
			areKnown = false
		}
	}

	if areKnown {
		p.Zones = lists.Union(names)
	} else {
		p.AssumedZones = min(cmp.Or(len(names), infra.UsualZones), infra.UsualZones)
	}
}
