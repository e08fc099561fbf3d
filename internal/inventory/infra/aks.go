package infra

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/terraform"
)

// aksPool gives a pool's setting by the name that the provider's resource has for it.
type aksPool func(key string) terraform.Value

func aksPoolOf(settings terraform.Value) aksPool {
	return func(key string) terraform.Value { return settings.Get(key) }
}

func (r *reader) readAKSCluster(resource *terraform.Resource) {
	c := r.addCluster(kube.AKS, resource, resource.Get("name"), resource.Get("kubernetes_version"))
	settings := resource.Get("default_node_pool")
	r.newDraft(c, resource, settings, "default").readAKSSystemPool(c, aksPoolOf(settings))
	if mode := resource.Get("node_provisioning_profile", "mode"); mode.String() == "Auto" {
		c.AddKarpenter(mode.Location())
	}
}

func (r *reader) readAKSPool(resource *terraform.Resource) {
	for _, c := range r.clustersOf(kube.AKS, resource.Get("kubernetes_cluster_id")) {
		d := r.newDraft(c, resource, resource.Value, resource.Name)
		d.readAKSSettings(c, aksPoolOf(resource.Value), "")
		if resource.Get("temporary_name_for_rotation").String() == "" {
			d.noteReplacement(resource.Value, replacedFor...)
		} else {
			d.noteReplacement(resource.Value, manifest.PoolName, manifest.PoolSpot)
		}
	}
}

func (d draft) readAKSSystemPool(c *cluster, get aksPool) {
	d.readAKSSettings(c, get, "")
	d.Labels[machines.AKSMode] = "system"
	if onlyAddOns := get("only_critical_addons_enabled"); onlyAddOns.IsTrue() {
		d.place(manifest.PoolTaint(len(d.Taints)), onlyAddOns)
		d.Taints = append(d.Taints, corev1.Taint{Key: "CriticalAddonsOnly", Value: "true", Effect: "NoSchedule"})
	}
}

func (d draft) readAKSSettings(c *cluster, get aksPool, nameSuffix string) {
	d.readSpot(kube.AKS, get("priority"), "Spot")
	d.readName(kube.AKS, get("name"), nameSuffix)
	d.readMachineTypes(get("vm_size"))
	d.readLabels(get("node_labels"))
	d.readTaints(get("node_taints"))
	d.Labels[machines.AKSMode] = strings.ToLower(cmp.Or(get("mode").String(), "user"))
	if get("os_type").String() == "Windows" {
		d.RunOnWindows()
	}
	d.DiskGB = positive(get("os_disk_size_gb"))
	d.readAKSMaxPods(c, get)
	d.readAKSZones(c.settings.Get("location"), get("zones").Or(get("availability_zones")))

	count := get("node_count")
	if scales := get("auto_scaling_enabled").Or(get("enable_auto_scaling")); scales.IsTrue() || scales.IsUnknown() {
		d.readSize(size{count: count, least: get("min_count"), most: get("max_count")})
	} else {
		d.readSize(fixedSize(count.Default("1"), 0))
	}
	upgrade := get("upgrade_settings")
	d.Upgrade.MaxSurge = d.NodesOf(upgrade.Get("max_surge").String())
	d.Upgrade.MaxUnavailable = d.NodesOf(upgrade.Get("max_unavailable").String())
}

// readAKSMaxPods goes by the cluster's network, whose settings the registry module takes as inputs of its own.
func (d draft) readAKSMaxPods(c *cluster, get aksPool) {
	network := c.settings.Get("network_profile").Or(c.settings)
	plugin := network.Get("network_plugin").Default("kubenet")
	mode := network.Get("network_plugin_mode")
	limit := get("max_pods")
	switch {
	case positive(limit) > 0 || c.declaredBy == nil || plugin.IsUnknown() || mode.IsUnknown():
	case strings.EqualFold(mode.String(), "overlay") || plugin.String() == "none":
		limit = limit.Default("250")
	case plugin.String() == "kubenet" || get("pod_subnet_id").IsUnknown() || get("pod_subnet_id").String() != "":
		limit = limit.Default("110")
	default:
		limit = limit.Default("30")
	}
	d.readMaxPods(limit)
}

// readAKSZones gives a pool without zones the one that AKS labels its nodes with.
func (d draft) readAKSZones(location, zones terraform.Value) {
	region := strings.ToLower(strings.ReplaceAll(location.String(), " ", ""))
	labelOf := func(zone terraform.Value) string {
		if region == "" || zone.String() == "" {
			return ""
		}
		return region + "-" + zone.String()
	}
	if !d.readZones(zones, labelOf) {
		d.Zones = []string{"0"}
	}
}

// aksModuleInputs gives the registry module's input for a setting of its default pool, where the two differ.
var aksModuleInputs = map[string]string{
	"name":        "agents_pool_name",
	"vm_size":     "agents_size",
	"node_count":  "agents_count",
	"min_count":   "agents_min_count",
	"max_count":   "agents_max_count",
	"zones":       "agents_availability_zones",
	"node_labels": "agents_labels",
	"node_taints": "agents_taints",
	"max_pods":    "agents_max_pods",
}

var aksModuleDefaults = map[string]string{
	"name":            "nodepool",
	"vm_size":         "Standard_D2s_v3",
	"node_count":      "2",
	"os_disk_size_gb": "50",
}

func (r *reader) readAKSModule(call *terraform.Resource) {
	name := call.Get("cluster_name")
	if prefix := call.Get("prefix").String(); prefix != "" {
		name = name.Default(prefix + "-aks")
	}
	c := r.addCluster(kube.AKS, call, name, call.Get("kubernetes_version"))
	r.newDraft(c, call, call.Value, call.Name).readAKSSystemPool(c, func(key string) terraform.Value {
		value := call.Get(cmp.Or(aksModuleInputs[key], key))
		if usual := aksModuleDefaults[key]; usual != "" {
			return value.Default(usual)
		}
		return value
	})

	pools := call.Get("node_pools")
	r.addUnknownPools(c, pools, call.Name)
	for key, settings := range pools.Pairs() {
		suffix := manifest.NameSuffix
		if settings.Get("create_before_destroy").IsFalse() {
			suffix = ""
		}
		r.newDraft(c, call, settings, key).readAKSSettings(c, aksPoolOf(settings), suffix)
	}
}
