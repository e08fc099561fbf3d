package infra

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
)

// The modules whose inputs are understood, by their names in the registry and on GitHub.
var (
	gkeModule = origin{"terraform-google-modules/kubernetes-engine/google", "/terraform-google-kubernetes-engine"}
	eksModule = origin{"terraform-aws-modules/eks/aws", "terraform-aws-modules/terraform-aws-eks"}
	vpcModule = origin{"terraform-aws-modules/vpc/aws", "terraform-aws-modules/terraform-aws-vpc"}
	aksModule = origin{"azure/aks/azurerm", "azure/terraform-azurerm-aks"}
)

type origin struct{ registry, repository string }

// registryModule is a module, or some of its submodules, whose code is not needed.
type registryModule struct {
	origin
	// submodule is a glob. It is empty for the module itself.
	submodule string
	// A row has one reader at most. The clusters are read before their parts.
	readCluster, readPart func(*reader, *terraform.Resource)
	// outputOf, if set, gives an output, or an unknown value.
	outputOf func(call *terraform.Resource, name string) cty.Value
}

// registryModules is the table of modules. The first row that matches holds.
var registryModules = []registryModule{
	{origin: gkeModule, readCluster: (*reader).readGKEModule, outputOf: clusterOutput},
	{origin: gkeModule, submodule: "*autopilot*", readCluster: (*reader).readAutopilotModule, outputOf: clusterOutput},
	{
		origin:      gkeModule,
		submodule:   "gke-standard-cluster",
		readCluster: (*reader).readGKECluster,
		outputOf:    clusterOutput,
	},
	{origin: gkeModule, submodule: "gke-node-pool", readPart: (*reader).readGKEPool},
	{origin: gkeModule, submodule: "*-cluster*", readCluster: (*reader).readGKEModule, outputOf: clusterOutput},
	{origin: gkeModule, submodule: "*"},
	{origin: eksModule, readCluster: (*reader).readEKSModule, outputOf: clusterOutput},
	{origin: eksModule, submodule: "eks-managed-node-group", readPart: (*reader).readManagedGroupModule},
	{origin: eksModule, submodule: "self-managed-node-group", readPart: (*reader).readSelfManagedGroupModule},
	{origin: eksModule, submodule: "fargate-profile", readPart: (*reader).readFargateProfile},
	{origin: eksModule, submodule: "karpenter", readPart: (*reader).readKarpenterModule},
	{origin: eksModule, submodule: "*"},
	{origin: vpcModule, outputOf: vpcOutput},
	{origin: aksModule, readCluster: (*reader).readAKSModule, outputOf: clusterOutput},
}

// moduleAt finds the row of a source, or returns nil.
func moduleAt(address string) *registryModule {
	address, _, _ = strings.Cut(strings.ToLower(address), "?")
	address, submodule, _ := strings.Cut(strings.TrimRight(address, "/"), "//modules/")
	address = strings.TrimSuffix(address, ".git")
	for i, row := range registryModules {
		isOrigin := strings.HasSuffix(address, row.registry) || strings.HasSuffix(address, row.repository)
		if isSubmodule, _ := path.Match(row.submodule, submodule); isOrigin && isSubmodule { // The globs are valid.
			return &registryModules[i]
		}
	}
	return nil
}

func isKnownModule(address string) bool { return moduleAt(address) != nil }

func outputOf(call *terraform.Resource, name string) cty.Value {
	if row := moduleAt(call.Get("source").String()); row != nil && row.outputOf != nil {
		return row.outputOf(call, name)
	}
	return cty.DynamicVal
}

func clusterOutput(call *terraform.Resource, output string) cty.Value {
	if !slices.Contains([]string{"name", "cluster_name", "cluster_id", "aks_name", "aks_id"}, output) {
		return cty.DynamicVal
	}
	name, isKnown := call.Get("name").Or(call.Get("cluster_name")).Text()
	if isKnown && strings.HasSuffix(output, "name") {
		return cty.StringVal(name)
	}
	return terraform.Link(call.Address)
}

func (r *reader) readClusterModule(call *terraform.Resource) {
	row := moduleAt(call.Get("source").String())
	if row != nil && row.readCluster != nil && !isSwitchedOff(call.Value) {
		row.readCluster(r, call)
	}
}

func isSwitchedOff(settings terraform.Value) bool { return settings.Get("create").IsFalse() }

func (r *reader) readOtherModule(call *terraform.Resource) {
	switch row := moduleAt(call.Get("source").String()); {
	case isSwitchedOff(call.Value):
	case row == nil:
		r.readAbsentModule(call)
	case row.readPart != nil:
		row.readPart(r, call)
	}
}

var (
	// kubernetesWord matches a source or a name that is about a cluster or its nodes.
	kubernetesWord = regexp.MustCompile(
		`(?i)(^|[^a-z])(eks|gke|aks|k8s|kubernetes|managedcluster|node.?(pool|group)s?)([^a-z]|$)`,
	)
	// nodeArgument matches an input that describes nodes.
	nodeArgument = regexp.MustCompile(
		`(instance|machine)_types?$|vm_size$|(node|agent)_?(pool|group)s?$|^worker_groups`,
	)
	// clusterArgument matches an input that only the module of a whole cluster takes.
	clusterArgument = regexp.MustCompile(`(kubernetes|cluster|master)_version$`)
)

// readAbsentModule stands for the nodes that a module may make whose code is not at hand.
func (r *reader) readAbsentModule(call *terraform.Resource) {
	address := call.Get("source")
	arguments := call.Arguments()
	if call.Get("enable_karpenter").IsTrue() {
		r.readKarpenterModule(call)
	}

	isAboutKubernetes := kubernetesWord.MatchString(address.String() + " " + call.Name)
	describesNodes := slices.ContainsFunc(arguments, nodeArgument.MatchString)
	mayBeCluster := len(r.clusters) == 0 &&
		(kubernetesWord.MatchString(call.Name) || slices.ContainsFunc(arguments, clusterArgument.MatchString))
	if !isAboutKubernetes || !describesNodes && !mayBeCluster {
		return
	}

	if len(r.clusters) == 0 {
		r.clusters = append(r.clusters, &cluster{Cluster: Cluster{Name: call.Address, Location: call.Location()}})
	}
	for _, c := range r.clusters {
		p := UnknownPool(call.Name, address.Location())
		p.Why = "the code of the module " + source.Quote(address.String()) + " is not here"
		p.Remedy = "run terraform get, or give --nodes the output of terraform show -json"
		isListed := func(other *Pool) bool { return other.Name == p.Name && other.Why == p.Why }
		if !slices.ContainsFunc(c.Pools, isListed) {
			c.Pools = append(c.Pools, p)
		}
	}
}

// MayDeclareCluster tells from the text of one file whether it is worth evaluating its module.
func MayDeclareCluster(code string) bool {
	for _, declaration := range declarationPattern().FindAllStringSubmatch(code, -1) {
		row := moduleAt(declaration[1])
		if declaration[1] == "" || row != nil && row.readCluster != nil {
			return true
		}
	}
	return false
}

var declarationPattern = sync.OnceValue(func() *regexp.Regexp {
	const clusters = `"(?:google_container_cluster|aws_eks_cluster|azurerm_kubernetes_cluster)"`
	return regexp.MustCompile(`(?m)^\s*(?:resource\s+` + clusters + `|source\s*=\s*"([^"]+)")`)
})
