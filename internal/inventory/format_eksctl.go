package inventory

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

func isEksctl(d document) bool {
	return d.object != nil && d.object.Ref.Group == "eksctl.io" && d.object.Ref.Kind == "ClusterConfig"
}

func (r *reader) readEksctl(d document) {
	config := r.entryOf(d)
	name := config.key("metadata", "name")
	c := infra.Cluster{Name: name.text(), Address: name.text(), Provider: kube.EKS.Name, Location: name.location()}
	c.Version = config.key("metadata", "version").text()

	for _, group := range config.key("managedNodeGroups").items() {
		p := r.readEksctlGroup(&c, config, group)
		p.AddProviderLabels(kube.EKS, p.Name)
	}
	for _, group := range config.key("nodeGroups").items() {
		r.readEksctlGroup(&c, config, group)
	}
	for _, profile := range config.key("fargateProfiles").items() {
		c.FargateProfiles = append(c.FargateProfiles, fargateSelectorsIn(profile.key("selectors"))...)
	}

	if autoMode := config.key("autoModeConfig"); autoMode.key("enabled").isTrue() {
		c.AutoModePools = autoMode.key("nodePools").list()
		if !autoMode.key("nodePools").isSet() {
			c.AutoModePools = []string{"general-purpose", "system"}
		} else if len(c.AutoModePools) == 0 {
			c.AddKarpenter(autoMode.location())
		}
	}
	if karpenter := config.key("karpenter"); karpenter.isSet() {
		c.AddKarpenter(karpenter.location())
	}
	c.Finish()
	r.current.clusters = append(r.current.clusters, c)
}

func (r *reader) readEksctlGroup(c *infra.Cluster, config, group entry) yamlPool {
	p := r.newYAMLPool(c, group.key("name"))
	distribution := group.key("instancesDistribution")
	p.readMachineTypes(distribution.key("instanceTypes").or(group.key("instanceTypes"), group.key("instanceType")))
	chooser := group.key("instanceSelector").or(group.key("launchTemplate"))
	switch {
	case len(p.MachineTypes) > 0:
	case chooser.size() > 0:
		p.Unknown = append(p.Unknown, manifest.PoolMachineType)
		p.Expressions[manifest.PoolMachineType] = "its " + chooser.field.Last()
		p.place(manifest.PoolMachineType, chooser)
	default:
		p.MachineTypes = []string{"m5.large"}
	}

	p.Spot = group.key("spot").isTrue() || p.number(distribution.key("onDemandPercentageAboveBaseCapacity"), 100) < 100
	p.place(manifest.PoolSpot, group.key("spot"))
	p.readLabels(group.key("labels"))
	p.Labels["alpha.eksctl.io/cluster-name"] = c.Name
	p.Labels["alpha.eksctl.io/nodegroup-name"] = p.Name
	if strings.HasPrefix(group.key("amiFamily").text(), "Windows") {
		p.RunOnWindows()
	}
	p.readTaints(group.key("taints"))
	p.readMaxPods(group.key("maxPodsPerNode"))
	p.DiskGB = p.number(group.key("volumeSize"), 80)
	p.DelegatesPrefixes = slices.ContainsFunc(config.key("addons").items(), func(addon entry) bool {
		return infra.DelegatesPrefixes(addon.key("configurationValues").text())
	})
	p.readEksctlSize(group)
	p.readEksctlZones(config, group)
	return p
}

func (p yamlPool) readEksctlSize(group entry) {
	desired := group.key("desiredCapacity")
	least := p.number(group.key("minSize").or(desired), 2)
	most := p.number(group.key("maxSize"), max(p.number(desired, 0), least))
	if !group.key("minSize").isSet() {
		least = min(least, most)
	}
	p.setSize(p.number(desired, least), least, most, group.key("maxSize"))
	p.place(manifest.PoolCount, desired.or(group.key("minSize")))
	p.place(manifest.PoolMinCount, group.key("minSize"))
	p.place(manifest.PoolMaxCount, group.key("maxSize").or(desired))

	atOnce := group.key("updateConfig", "maxUnavailable").text()
	if percentage := group.key("updateConfig", "maxUnavailablePercentage"); percentage.isSet() {
		atOnce = percentage.text() + "%"
	}
	p.Upgrade.MaxSurge = p.NodesOf(atOnce)
}

var awsZone = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d[a-z]$`)

// readEksctlZones takes the group's own zones or subnets, or else the cluster's.
func (p yamlPool) readEksctlZones(config, group entry) {
	subnets := config.key("vpc", "subnets", "public")
	if group.key("privateNetworking").isTrue() {
		subnets = config.key("vpc", "subnets", "private")
	}
	stated := group.key("availabilityZones").or(group.key("subnets"), config.key("availabilityZones"))
	p.place(manifest.PoolZones, stated.or(subnets))
	names := stated.list()
	if !stated.isSet() {
		names = subnets.keys()
	}

	// A subnet is named after its zone, or says which that is.
	for i, name := range names {
		names[i] = cmp.Or(subnets.key(name, "az").text(), name)
	}
	if len(names) > 0 && lists.All(names, awsZone.MatchString) {
		p.Zones = lists.Union(names)
	} else {
		p.AssumedZones = min(cmp.Or(len(names), infra.UsualZones), infra.UsualZones)
	}
}
