package infra

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
)

const eksDefaultMachine = "t3.medium"

func (r *reader) readEKSCluster(resource *terraform.Resource) {
	c := r.addCluster(kube.EKS, resource, resource.Get("name"), resource.Get("version"))
	c.readAutoMode(resource.Get("compute_config"))
}

func (c *cluster) readAutoMode(config terraform.Value) {
	if !config.Get("enabled").IsTrue() {
		return
	}
	for _, name := range config.Get("node_pools").Items() {
		c.AutoModePools = append(c.AutoModePools, name.String())
	}
	if len(c.AutoModePools) == 0 {
		c.AddKarpenter(config.Location())
	}
}

func (r *reader) readEKSGroup(resource *terraform.Resource) {
	for _, c := range r.clustersOf(kube.EKS, resource.Get("cluster_name")) {
		d := r.newDraft(c, resource, resource.Value, resource.Name)
		d.readSpot(kube.EKS, resource.Get("capacity_type"), "SPOT")
		name := resource.Get("node_group_name")
		if prefix := resource.Get("node_group_name_prefix"); prefix.String() != "" && name.String() == "" {
			d.readName(kube.EKS, prefix, "-"+manifest.NameSuffix)
		} else {
			d.readName(kube.EKS, name, "")
		}

		template := r.launchTemplateOf(resource.Get("launch_template"))
		types := firstItems(resource.Get("instance_types"))
		if r.IsState() && types.IsUnknown() && template.Get("instance_type").IsSet() {
			types = resource.Absent()
		}
		d.readMachineTypes(types.Or(template.Get("instance_type")).Default(eksDefaultMachine))
		disk := volumeSizeOf(template.Get("block_device_mappings")).Or(resource.Get("disk_size"))
		d.DiskGB = positive(disk.Default("20"))
		d.readLabels(resource.Get("labels"))
		d.readTaints(resource.Get("taint"))
		d.readEKSPlatform(resource.Get("ami_type"), resource.Get("subnet_ids"))

		scaling := resource.Get("scaling_config")
		counts := size{
			count: scaling.Get("desired_size"),
			least: scaling.Get("min_size"),
			most:  scaling.Get("max_size"),
		}
		d.readSize(counts)
		d.readEKSUpgrade(resource.Get("update_config"), "1")
		if len(resource.Get("instance_types").Items()) > 0 {
			d.noteReplacement(resource.Value, replacedFor...)
		} else {
			d.noteReplacement(resource.Value, manifest.PoolName, manifest.PoolSpot, manifest.PoolZones)
		}
	}
}

// launchTemplateOf is not set if there is no reference, and unknown if that leads to no resource.
func (r *reader) launchTemplateOf(reference terraform.Value) terraform.Value {
	id := reference.Get("id").Or(reference.Get("name"))
	for _, template := range r.Resources("aws_launch_template") {
		isNamed := id.String() != "" && template.Get("name").String() == id.String()
		if isNamed || template == r.Follow(id) {
			return template.Value
		}
	}
	if id.IsSet() {
		return id.AsUnknown()
	}
	return id
}

// volumeSizeOf reads the devices of a launch template, or of a group of the registry module.
func volumeSizeOf(devices terraform.Value) terraform.Value {
	if items := devices.Items(); len(items) > 0 {
		// Bottlerocket keeps containers on its last device.
		return items[len(items)-1].Get("ebs", "volume_size")
	}
	return firstItems(devices)
}

// readEKSPlatform reads the operating system, and the zones of the subnets.
func (d draft) readEKSPlatform(image, subnets terraform.Value) {
	if strings.HasPrefix(image.String(), "WINDOWS") {
		d.RunOnWindows()
	}
	if !d.readZones(subnets, d.zoneOfSubnet) {
		d.AssumedZones = UsualZones
	}
}

// zoneLink starts the target of a link to a subnet of the VPC module. Its zone follows, if that is known.
const zoneLink = "subnet in "

func (d draft) zoneOfSubnet(id terraform.Value) string {
	if subnet := d.configuration.Follow(id); subnet != nil {
		return subnet.Get("availability_zone").String()
	}
	target, _ := id.Link()
	_, zone, _ := strings.Cut(target, zoneLink)
	return zone
}

// readEKSUpgrade has only a surge, since EKS adds nodes before it drains any.
func (d draft) readEKSUpgrade(config terraform.Value, usual string) {
	atOnce := config.Get("max_unavailable").Default(usual).String()
	if percentage := config.Get("max_unavailable_percentage"); positive(percentage) > 0 {
		atOnce = percentage.String() + "%"
	}
	d.Upgrade.MaxSurge = d.NodesOf(atOnce)
}

func (r *reader) readFargateProfile(resource *terraform.Resource) {
	for _, c := range r.clustersOf(kube.EKS, resource.Get("cluster_name")) {
		c.readFargateSelectors(resource.Get("selector").Or(resource.Get("selectors")))
	}
}

// readFargateSelectors takes what is unknown as matching any pod.
func (c *cluster) readFargateSelectors(selectors terraform.Value) {
	if selectors.IsUnknown() {
		c.FargateProfiles = append(c.FargateProfiles, manifest.FargateProfile{Namespace: "*", Assumed: true})
	}
	for _, selector := range selectors.Items() {
		namespace, isKnown := selector.Get("namespace").Text()
		profile := manifest.FargateProfile{Namespace: cmp.Or(namespace, "*"), Labels: map[string]string{}}
		profile.Assumed = !isKnown || selector.Get("labels").IsUnknown()
		for key, value := range selector.Get("labels").Pairs() {
			profile.Labels[key] = cmp.Or(value.String(), "*")
			profile.Assumed = profile.Assumed || value.IsUnknown()
		}
		c.FargateProfiles = append(c.FargateProfiles, profile)
	}
}

func (r *reader) readEKSAddon(resource *terraform.Resource) {
	if DelegatesPrefixes(resource.Get("configuration_values").String()) {
		for _, c := range r.clustersOf(kube.EKS, resource.Get("cluster_name")) {
			c.delegatesPrefixes = true
		}
	}
}

var prefixDelegation = regexp.MustCompile(`ENABLE_PREFIX_DELEGATION"?\s*:\s*"?true`)

// DelegatesPrefixes reads the configuration of the add-on vpc-cni, in JSON or YAML.
func DelegatesPrefixes(configuration string) bool { return prefixDelegation.MatchString(configuration) }

// readAutoScalingGroup reads one that is tagged as part of a cluster.
func (r *reader) readAutoScalingGroup(resource *terraform.Resource) {
	for _, tag := range resource.Get("tag").Items() {
		name, isClusterTag := strings.CutPrefix(tag.Get("key").String(), "kubernetes.io/cluster/")
		if !isClusterTag && !strings.Contains(tag.Get("key").Expression(), "kubernetes.io/cluster/") {
			continue
		}

		reference := tag.Get("key").AsUnknown()
		if isClusterTag {
			reference = resource.Get("cluster_name").Default(name)
		}
		for _, c := range r.clustersOf(kube.EKS, reference) {
			d := r.newDraft(c, resource, resource.Value, cmp.Or(resource.Get("name").String(), resource.Name))
			template := r.launchTemplateOf(resource.Get("launch_template"))
			d.readMixedTypes(resource.Get("mixed_instances_policy"), template.Get("instance_type"))
			d.readEKSPlatform(resource.Absent(), resource.Get("vpc_zone_identifier"))
			d.readSize(size{
				count: resource.Get("desired_capacity"),
				least: resource.Get("min_size"),
				most:  resource.Get("max_size"),
			})
			// They are set by a script in the user data.
			d.leaveOpen(manifest.PoolLabels, resource.Value)
			d.leaveOpen(manifest.PoolTaints, resource.Value)
		}
		return
	}
}

// readMixedTypes reads the types that an Auto Scaling group's policy allows, or else the only one.
func (d draft) readMixedTypes(policy, only terraform.Value) {
	overrides := firstItems(policy.Get("launch_template", "override"), policy.Get("override"))
	for _, override := range overrides.Items() {
		d.readMachineTypes(override.Get("instance_type"))
	}
	if len(overrides.Items()) == 0 {
		d.readMachineTypes(overrides.Or(only))
	}
}
func (r *reader) readKarpenterModule(call *terraform.Resource) {
	for _, c := range r.clustersOf(kube.EKS, call.Get("cluster_name")) {
		c.AddKarpenter(call.Location())
	}
}

func (r *reader) readHelmRelease(release *terraform.Resource) {
	for _, c := range r.clusters {
		if path.Base(release.Get("chart").String()) == manifest.KarpenterStandIn {
			c.AddKarpenter(release.Location())
		}
	}
}

// AddKarpenter stands for the NodePools of a cluster that runs Karpenter, until the real ones are seen.
func (c *Cluster) AddKarpenter(at source.Location) {
	if !slices.ContainsFunc(c.Pools, func(p *Pool) bool { return p.Name == manifest.KarpenterStandIn && p.Why != "" }) {
		p := UnknownPool(manifest.KarpenterStandIn, at)
		p.Why = "Karpenter makes its nodes"
		c.Pools = append(c.Pools, p)
	}
}
