// Package infra reads the clusters that Terraform declares, with their node pools as the code states them. What
// follows from a machine type is left to package inventory.
//
// The tables in this file and in modules.go list the resources and the registry modules that are understood.
// gke.go, eks.go and aks.go read each provider's resources, and the files that end in _module its modules.
// values.go turns values into a Pool, and notes those that are unknown. All results are plain data, so that a
// child process can return them.
package infra

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
)

// Cluster is one that infrastructure code declares.
type Cluster struct {
	// Name is the provider's or, if that is not known, the Address.
	Name, Address string
	// Provider is the name of a kube.Provider, or "none".
	Provider string
	// Version may be empty, or no version at all.
	Version  string
	Location source.Location
	Pools    []*Pool

	Autopilot       bool
	FargateProfiles []manifest.FargateProfile
	// AutoModePools names the built-in NodePools of EKS Auto Mode that are on.
	AutoModePools []string
}

// resourceKind is a type of resource that declares a cluster, or a part of one.
type resourceKind struct {
	name string
	read func(*reader, *terraform.Resource)
}

// resourceKinds are read in this order, so the clusters come first.
var resourceKinds = []resourceKind{
	{"google_container_cluster", (*reader).readGKECluster},
	{"aws_eks_cluster", (*reader).readEKSCluster},
	{"azurerm_kubernetes_cluster", (*reader).readAKSCluster},
	{terraform.ModuleCall, (*reader).readClusterModule},
	{"google_container_node_pool", (*reader).readGKEPool},
	{"aws_eks_node_group", (*reader).readEKSGroup},
	{"aws_eks_fargate_profile", (*reader).readFargateProfile},
	{"aws_eks_addon", (*reader).readEKSAddon},
	{"aws_autoscaling_group", (*reader).readAutoScalingGroup},
	{"azurerm_kubernetes_cluster_node_pool", (*reader).readAKSPool},
	{terraform.ModuleCall, (*reader).readOtherModule},
	{"helm_release", (*reader).readHelmRelease},
}

// linkedTypes are those that the readers follow references to.
var linkedTypes = []string{
	"google_container_cluster", "aws_eks_cluster", "azurerm_kubernetes_cluster",
	"data.google_container_cluster", "data.aws_eks_cluster", "data.azurerm_kubernetes_cluster",
	"aws_subnet", "data.aws_subnet", "aws_launch_template",
}

// reader collects the clusters of one configuration.
type reader struct {
	*terraform.Configuration
	clusters []*cluster
}

// cluster is a Cluster with what its pools take from it.
type cluster struct {
	Cluster
	// declaredBy is nil for a cluster that the code only refers to, and settings is then not set.
	declaredBy *terraform.Resource
	settings   terraform.Value
	// delegatesPrefixes is set if EKS gives each node as many addresses as it can use.
	delegatesPrefixes bool
	// mirroredPools are those that the resource of a GKE cluster lists.
	mirroredPools []*Pool
}

func clustersIn(configuration *terraform.Configuration) (clusters []Cluster) {
	r := &reader{Configuration: configuration}
	for _, kind := range resourceKinds {
		for _, resource := range r.Resources(kind.name) {
			kind.read(r, resource)
		}
	}

	for _, c := range r.clusters {
		c.Finish()
		for _, p := range c.Pools {
			p.DelegatesPrefixes = c.delegatesPrefixes
		}
		clusters = append(clusters, c.Cluster)
	}
	return clusters
}

func (r *reader) addCluster(
	provider kube.Provider,
	resource *terraform.Resource,
	name, version terraform.Value,
) *cluster {
	c := &cluster{declaredBy: resource, settings: resource.Value}
	c.Cluster = Cluster{
		Name:     cmp.Or(name.String(), resource.Address),
		Address:  resource.Address,
		Provider: provider.Name,
		Version:  version.String(),
		Location: resource.Location(),
	}
	r.clusters = append(r.clusters, c)
	return c
}

// clustersOf finds the cluster that a name or an ID refers to. If that cannot be told, it gives all that it may be.
func (r *reader) clustersOf(provider kube.Provider, reference terraform.Value) []*cluster {
	target := r.Follow(reference)
	name := reference.String()
	if target != nil {
		name = target.Get("name").String()
	}
	// An ID ends in the name.
	name = name[strings.LastIndex(name, "/")+1:]

	candidates := lists.Filter(r.clusters, func(c *cluster) bool { return c.Provider == provider.Name })
	isTarget := func(c *cluster) bool { return target != nil && c.declaredBy == target }
	isNamed := func(c *cluster) bool { return c.Name == name }
	mayBeNamed := func(c *cluster) bool { return name == "" || c.Name == c.Address }
	for _, matches := range []func(*cluster) bool{isTarget, isNamed, mayBeNamed} {
		if found := lists.Filter(candidates, matches); len(found) > 0 {
			return found
		}
	}

	elsewhere := &cluster{Cluster: Cluster{Name: cmp.Or(name, "unknown"), Provider: provider.Name}}
	elsewhere.Location = reference.Location()
	r.clusters = append(r.clusters, elsewhere)
	return []*cluster{elsewhere}
}

// Finish gives each pool a name of its own, and names to the zones that are assumed.
func (c *Cluster) Finish() {
	var zones []string
	for _, p := range c.Pools {
		zones = lists.Union(zones, p.Zones)
	}

	taken := map[string]int{}
	for _, p := range c.Pools {
		taken[p.Name]++
		if taken[p.Name] > 1 {
			p.Name += "-" + strconv.Itoa(taken[p.Name])
		}
		// The zones of other pools are the likeliest, and make up no more than the cluster has.
		for len(zones) < p.AssumedZones {
			zones = append(zones, "zone-"+strconv.Itoa(len(zones)+1))
		}
		if p.AssumedZones > 0 {
			p.Zones = slices.Clone(zones[:p.AssumedZones])
			p.Assumed = append(p.Assumed, manifest.PoolZones)
		}
	}
}
