package infra

import (
	"strings"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/terraform"
)

func (r *reader) readAutopilotModule(call *terraform.Resource) {
	version := call.Get("kubernetes_version").Or(call.Get("min_master_version"))
	r.addCluster(kube.GKE, call, call.Get("name"), version).Autopilot = true
}

func (r *reader) readGKEModule(call *terraform.Resource) {
	c := r.addCluster(kube.GKE, call, call.Get("name"), call.Get("kubernetes_version"))
	pools := call.Get("node_pools")
	r.addUnknownPools(c, pools, call.Name)
	for _, settings := range pools.Items() {
		r.readGKEModulePool(c, call, settings, settings.Get("name"))
	}
	if !pools.IsSet() {
		r.readGKEModulePool(c, call, pools, pools.Default("default-node-pool"))
	}
	r.readAutoProvisioning(c, call.Get("cluster_autoscaling", "enabled"))
}

func (r *reader) readGKEModulePool(c *cluster, call *terraform.Resource, settings, name terraform.Value) {
	d := r.newDraft(c, call, settings, call.Name)
	d.readSpot(kube.GKE, settings.Get("spot"), "true")
	if isUpdateVariant := strings.Contains(call.Get("source").String(), "update-variant"); isUpdateVariant {
		d.readName(kube.GKE, name, "-"+manifest.NameSuffix)
	} else {
		d.readName(kube.GKE, name, "")
		d.DeletedFirstFor = gkeReplacedFor
	}
	d.readGKENodes(settings)
	d.readMaxPods(settings.Get("max_pods_per_node").Or(call.Get("default_max_pods_per_node")).Default("110"))
	accelerator := settings.Get("accelerator_type")
	d.readGPUs(accelerator, settings.Get("accelerator_count"), settings.Get("gpu_partition_size"), settings)

	d.readLabel("cluster_name", call.Get("name"))
	d.readLabel("node_pool", name)
	for _, key := range []string{"all", name.String()} {
		d.readLabels(call.Get("node_pools_labels", key))
		d.readTaints(call.Get("node_pools_taints", key))
	}

	d.readGKEModuleZones(settings.Get("node_locations"), call)
	if settings.Get("autoscaling").IsFalse() {
		d.readSize(fixedSize(settings.Get("node_count").Default("1"), d.zoneCount()))
	} else {
		d.readGKEModuleSize(settings)
	}
	d.readGKEUpgrade(settings)
}

// readGKEModuleZones is given the pool's own zones, with commas between them.
func (d draft) readGKEModuleZones(own terraform.Value, call *terraform.Resource) {
	if text := own.String(); text != "" {
		d.place(manifest.PoolZones, own)
		d.Zones = strings.Split(strings.ReplaceAll(text, " ", ""), ",")
		return
	}
	d.readGKEZones(firstItems(own), call.Get("region"), call.Get("zones"))
}

func (d draft) readGKEModuleSize(settings terraform.Value) {
	s := size{count: settings.Get("initial_node_count"), countTimes: d.zoneCount()}
	s.least = settings.Get("total_min_count")
	s.most = settings.Get("total_max_count")
	if !s.most.IsSet() {
		s.least = settings.Get("min_count").Default("1")
		s.most = settings.Get("max_count").Default("100")
		s.boundsTimes = d.zoneCount()
	}
	d.readSize(s)
}
