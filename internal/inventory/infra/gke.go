package infra

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/terraform"
)

const (
	gkeDefaultPool    = "default-pool"
	gkeDefaultMachine = "e2-medium"
)

// gkeReplacedFor are the keys that GKE cannot change in a pool that exists.
var gkeReplacedFor = []string{
	manifest.PoolName,
	manifest.PoolSpot,
	manifest.PoolResource(corev1.ResourcePods),
	manifest.PoolResource(machines.NvidiaGPU),
}

func (r *reader) readGKECluster(resource *terraform.Resource) {
	c := r.addCluster(kube.GKE, resource, resource.Get("name"), resource.Get("min_master_version"))
	c.Autopilot = resource.Get("enable_autopilot").IsTrue()
	if c.Autopilot {
		return
	}

	inline := resource.Get("node_pool").Items()
	for _, settings := range inline {
		r.readGKESettings(c, resource, settings, settings.Get("name"), settings.Get("node_locations"))
	}
	if len(inline) == 0 && !resource.Get("remove_default_node_pool").IsTrue() {
		noBlock := resource.Absent()
		r.readGKESettings(c, resource, resource.Value, noBlock.Default(gkeDefaultPool), noBlock)
	}
	c.mirroredPools = slices.Clone(c.Pools)
	r.readAutoProvisioning(c, resource.Get("cluster_autoscaling", "enabled"))
}

func (r *reader) readGKEPool(resource *terraform.Resource) {
	for _, c := range r.clustersOf(kube.GKE, resource.Get("cluster")) {
		// In a state, the cluster repeats the pools that have resources of their own, even those that a plan deletes.
		c.Pools = slices.DeleteFunc(c.Pools, func(p *Pool) bool {
			return r.IsState() && p.Name != gkeDefaultPool && slices.Contains(c.mirroredPools, p)
		})
		r.readGKESettings(c, resource, resource.Value, resource.Get("name"), resource.Get("node_locations"))
	}
}

// readGKESettings reads a pool's resource, a node_pool block, or the cluster itself for its default pool.
func (r *reader) readGKESettings(c *cluster, declaredBy *terraform.Resource, settings, name, zones terraform.Value) {
	d := r.newDraft(c, declaredBy, settings, declaredBy.Name)
	config := settings.Get("node_config")
	d.readSpot(kube.GKE, config.Get("spot"), "true")
	if prefix := settings.Get("name_prefix"); prefix.String() != "" && name.String() == "" {
		d.readName(kube.GKE, prefix, manifest.NameSuffix)
	} else {
		d.readName(kube.GKE, name, "")
	}
	d.readGKENodes(config)
	d.readLabels(config.Get("labels"))
	d.readTaints(config.Get("taint"))
	d.readMaxPods(settings.Get("max_pods_per_node").Or(c.settings.Get("default_max_pods_per_node")).Default("110"))
	for _, gpu := range config.Get("guest_accelerator").Items() {
		d.readGPUs(gpu.Get("type"), gpu.Get("count"), gpu.Get("gpu_partition_size"), gpu.Get("gpu_sharing_config"))
	}
	d.LacksArmTaint = config.Get("taint_config", "architecture_taint_behavior").String() == "NONE"

	d.readGKEZones(zones, c.settings.Get("location").Or(settings.Get("location")), c.settings.Get("node_locations"))
	count := settings.Get("node_count").Or(settings.Get("initial_node_count"))
	if r.IsState() && count.IsUnknown() {
		count = settings.Get("initial_node_count")
	}
	if scaling := settings.Get("autoscaling"); len(scaling.Items()) > 0 || scaling.IsUnknown() {
		d.readGKESize(count, scaling, "min_node_count", "max_node_count")
	} else {
		d.readSize(fixedSize(count.Default("0"), d.zoneCount()))
	}
	d.readGKEUpgrade(settings.Get("upgrade_settings"))
	d.noteReplacement(settings, gkeReplacedFor...)
}

// readGKENodes reads what a node_config and a pool of the registry module call by the same names.
func (d draft) readGKENodes(config terraform.Value) {
	d.readMachineTypes(config.Get("machine_type").Default(gkeDefaultMachine))
	if config.Get("preemptible").IsTrue() {
		d.Spot = true
		d.Labels[machines.GKEPreemptible] = "true"
	}
	if strings.HasPrefix(strings.ToLower(config.Get("image_type").String()), "windows") {
		d.RunOnWindows()
		d.Taints = append(d.Taints, corev1.Taint{Key: "node.kubernetes.io/os", Value: "windows", Effect: "NoSchedule"})
	}

	d.DiskGB = positive(config.Get("boot_disk", "size_gb").Or(config.Get("disk_size_gb")).Default("100"))
	hasLocalStorage := config.Get("ephemeral_storage_local_ssd_config").IsSet() ||
		positive(config.Get("local_ssd_ephemeral_storage_count")) > 0
	if hasLocalStorage {
		d.DiskGB = 0
	}
	bootDisk := config.Get("boot_disk", "disk_type").Or(config.Get("disk_type"))
	d.BootDisk = bootDisk.String()
	d.place(BootDiskKey, bootDisk)
}

// partitionsPerGPU goes by the number of compute units at the start of a partition's size, as in 1g.5gb.
var partitionsPerGPU = map[string]int{"1g": 7, "2g": 3, "3g": 2}

// readGPUs counts a GPU once for each partition and for each client that shares it.
func (d draft) readGPUs(kind, count, partition, sharing terraform.Value) {
	clients := sharing.Get("max_shared_clients_per_gpu")
	if count.IsUnknown() || partition.IsUnknown() || clients.IsUnknown() {
		d.leaveOpen(manifest.PoolResource(machines.NvidiaGPU), count)
		d.leaveOpen(manifest.PoolLabel(machines.GKEAccelerator), kind)
		return
	}
	if positive(count) == 0 {
		return
	}

	units, _, _ := strings.Cut(partition.String(), ".")
	d.GPUs += positive(count) * max(partitionsPerGPU[units], 1) * max(positive(clients), 1)
	d.place(manifest.PoolResource(machines.NvidiaGPU), count)
	d.readLabel(machines.GKEAccelerator, kind)
	if strategy := sharing.Get("gpu_sharing_strategy").String(); strategy != "" && positive(clients) > 0 {
		d.Labels[machines.GKESharing] = strings.ReplaceAll(strings.ToLower(strategy), "_", "-")
		d.readLabel(machines.GKEClientsPerGPU, clients)
	}
}

var gkeZone = regexp.MustCompile(`^(.+)-[a-z]$`)

// readGKEZones takes the pool's own zones, or else the cluster's. A zonal cluster adds its location to those.
func (d draft) readGKEZones(own, location, ofCluster terraform.Value) {
	isZonal := gkeZone.MatchString(location.String())
	switch {
	case d.readZones(own, terraform.Value.String):
	case isZonal && !ofCluster.IsUnknown():
		d.place(manifest.PoolZones, location)
		d.readZones(ofCluster, terraform.Value.String)
		d.Zones = lists.Union([]string{location.String()}, d.Zones)
	case !d.readZones(ofCluster, terraform.Value.String):
		d.AssumedZones = UsualZones
	}

	// Counts are per zone, and only of a region it is known how many zones it gives.
	if d.AssumedZones > 0 && (own.IsUnknown() || ofCluster.IsUnknown() || location.String() == "") {
		d.Assumed = append(d.Assumed, manifest.PoolMaxCount)
	}
}

// readGKESize is given the keys of the bounds per zone. Those that start with total_ take precedence.
func (d draft) readGKESize(count, scaling terraform.Value, minKey, maxKey string) {
	s := size{count: count, countTimes: d.zoneCount()}
	if total := scaling.Get("total_" + maxKey); total.IsUnknown() || positive(total) > 0 {
		s.least = scaling.Get("total_" + minKey)
		s.most = total
	} else {
		s.least = scaling.Get(minKey)
		s.most = scaling.Get(maxKey)
		s.boundsTimes = d.zoneCount()
	}
	d.readSize(s)
}

func (d draft) readGKEUpgrade(settings terraform.Value) {
	d.Upgrade.MaxSurge = d.NodesOf(settings.Get("max_surge").Default("1").String())
	d.Upgrade.MaxUnavailable = d.NodesOf(settings.Get("max_unavailable").String())
}

// readAutoProvisioning stands for the pools that GKE makes by itself, for pods that fit none of the others.
func (r *reader) readAutoProvisioning(c *cluster, enabled terraform.Value) {
	if enabled.IsTrue() || enabled.IsUnknown() && !r.IsState() {
		p := UnknownPool("auto-provisioned", enabled.Location())
		p.Why = "node auto-provisioning makes pools for the pods that need them"
		p.Remedy = "to check such pods on the pools that it has made, give --nodes a dump instead"
		c.Pools = append(c.Pools, p)
	}
}
