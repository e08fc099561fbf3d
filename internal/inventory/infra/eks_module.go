package infra

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/terraform"
)

// group is the settings of one node group of the module, over the defaults for all of its kind.
type group struct{ own, defaults terraform.Value }

// get gives the first of the keys that is set. The later ones are the names of earlier versions of the module.
func (g group) get(keys ...string) terraform.Value {
	value := g.own.Get(keys[0])
	for _, key := range keys {
		value = value.Or(g.own.Get(key), g.defaults.Get(key))
	}
	return value
}

// groupKind is an input of the module that holds node groups.
type groupKind struct {
	input, defaults string
	read            func(draft, group, terraform.Value)
}

var groupKinds = []groupKind{
	{"eks_managed_node_groups", "eks_managed_node_group_defaults", draft.readManagedGroup},
	{"node_groups", "node_groups_defaults", draft.readManagedGroup},
	{"self_managed_node_groups", "self_managed_node_group_defaults", draft.readSelfManagedGroup},
	{"worker_groups", "workers_group_defaults", draft.readSelfManagedGroup},
	{"worker_groups_launch_template", "workers_group_defaults", draft.readSelfManagedGroup},
}

func (r *reader) readEKSModule(call *terraform.Resource) {
	name := call.Get("name").Or(call.Get("cluster_name"))
	c := r.addCluster(kube.EKS, call, name, call.Get("kubernetes_version").Or(call.Get("cluster_version")))
	c.readAutoMode(call.Get("compute_config").Or(call.Get("cluster_compute_config")))
	addons := call.Get("addons").Or(call.Get("cluster_addons"))
	c.delegatesPrefixes = DelegatesPrefixes(addons.Get("vpc-cni", "configuration_values").String())

	for _, kind := range groupKinds {
		groups := call.Get(kind.input)
		r.addUnknownPools(c, groups, call.Name)
		for key, settings := range groups.Pairs() {
			g := group{own: settings, defaults: call.Get(kind.defaults)}
			if !g.get("create").IsFalse() {
				subnets := g.get("subnet_ids", "subnets").Or(call.Get("subnet_ids"), call.Get("subnets"))
				kind.read(r.newDraft(c, call, settings, key), g, subnets)
			}
		}
	}

	profiles := call.Get("fargate_profiles")
	if profiles.IsUnknown() {
		c.readFargateSelectors(profiles)
	}
	for _, profile := range profiles.Items() {
		c.readFargateSelectors(profile.Get("selectors"))
	}
}

func (r *reader) readManagedGroupModule(call *terraform.Resource) {
	for _, c := range r.clustersOf(kube.EKS, call.Get("cluster_name")) {
		r.newDraft(c, call, call.Value, call.Name).readManagedGroup(group{own: call.Value}, call.Get("subnet_ids"))
	}
}

func (r *reader) readSelfManagedGroupModule(call *terraform.Resource) {
	for _, c := range r.clustersOf(kube.EKS, call.Get("cluster_name")) {
		r.newDraft(c, call, call.Value, call.Name).readSelfManagedGroup(group{own: call.Value}, call.Get("subnet_ids"))
	}
}

func (d draft) readManagedGroup(g group, subnets terraform.Value) {
	d.readSpot(kube.EKS, g.get("capacity_type"), "SPOT")
	suffix := "-" + manifest.NameSuffix
	if g.get("use_name_prefix").IsFalse() {
		suffix = ""
	}
	d.readName(kube.EKS, g.own.Get("name").Default(d.Name), suffix)
	d.readMachineTypes(g.get("instance_types").Default(eksDefaultMachine))
	d.readLabels(g.get("labels", "k8s_labels"))
	d.readTaints(g.get("taints"))
	d.readEKSPlatform(g.get("ami_type"), subnets)

	// The module's own launch template ignores disk_size.
	disk := volumeSizeOf(g.get("block_device_mappings"))
	if g.get("use_custom_launch_template", "create_launch_template").IsFalse() {
		disk = g.get("disk_size")
	}
	d.DiskGB = positive(disk.Default("20"))
	d.readGroupSize(g)
	d.readEKSUpgrade(g.get("update_config"), "33%")
}

// bootstrapKeys are the inputs through which a self-managed group can get labels and taints.
var bootstrapKeys = []string{
	"bootstrap_extra_args", "kubelet_extra_args", "pre_bootstrap_user_data", "cloudinit_pre_nodeadm",
	"cloudinit_post_nodeadm", "user_data_template_path",
}

func (d draft) readSelfManagedGroup(g group, subnets terraform.Value) {
	d.setName(cmp.Or(g.own.Get("name").String(), d.Name))
	d.readMixedTypes(g.get("mixed_instances_policy"), g.get("instance_type").Default("m6i.large"))
	d.readEKSPlatform(g.get("ami_type"), subnets)
	d.readGroupSize(g)
	if script := g.get(bootstrapKeys...); script.IsSet() {
		d.leaveOpen(manifest.PoolLabels, script)
		d.leaveOpen(manifest.PoolTaints, script)
	}
}

func (d draft) readGroupSize(g group) {
	d.readSize(size{
		count: g.get("desired_size", "desired_capacity", "asg_desired_capacity").Default("1"),
		least: g.get("min_size", "min_capacity", "asg_min_size").Default("1"),
		most:  g.get("max_size", "max_capacity", "asg_max_size").Default("3"),
	})
}

// vpcOutput gives the subnets of the VPC module, which deals them round its zones.
func vpcOutput(call *terraform.Resource, output string) cty.Value {
	ranges := call.Get(output)
	if !strings.HasSuffix(output, "_subnets") || len(ranges.Items()) == 0 {
		return cty.DynamicVal
	}

	zones := call.Get("azs").Items()
	var subnets []cty.Value
	for i := range ranges.Items() {
		zone := ""
		if len(zones) > 0 {
			zone = zones[i%len(zones)].String()
		}
		subnets = append(subnets, terraform.Link(fmt.Sprint(output, i, " ", zoneLink, zone)))
	}
	return cty.ListVal(subnets)
}
