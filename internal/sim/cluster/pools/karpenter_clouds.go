package pools

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// karpenterCloud is a cloud that Karpenter runs on. The zero value is one that is not known.
type karpenterCloud struct {
	provider kube.Provider
	// prefix starts the labels that describe an instance, and names are their endings.
	prefix string
	names  []string
	// otherLabels are the further ones that Karpenter sets, and fixed those that have one value.
	otherLabels []string
	fixed       labels.Set
	// describe gives those of the names that the table can tell. It gives "" for a label that a type lacks.
	describe func(*machines.Type) map[string]string
	// table has its types, the smallest first.
	table func() []instanceType
}

var awsInstanceLabels = strings.Fields(`category family generation size cpu memory cpu-manufacturer
	cpu-sustained-clock-speed-mhz hypervisor encryption-in-transit-supported capability-flex local-nvme
	ebs-bandwidth network-bandwidth gpu-name gpu-manufacturer gpu-count gpu-memory accelerator-name
	accelerator-manufacturer accelerator-count tenancy`)

// karpenterClouds go by the API group of a pool's node class.
var karpenterClouds = map[string]karpenterCloud{
	"karpenter.k8s.aws": withTable(karpenterCloud{
		provider: kube.EKS,
		prefix:   "karpenter.k8s.aws/instance-",
		names:    awsInstanceLabels,
		otherLabels: slices.Concat(
			prefixed("karpenter.k8s.aws/", `capacity-reservation-id capacity-reservation-type
				capacity-reservation-interruptible placement-group-id placement-group-partition ec2nodeclass`),
			[]string{"topology.k8s.aws/zone-id", "topology.ebs.csi.aws.com/zone", "nvidia.com/gpu.present"},
		),
		describe: describeAWS,
	}),
	"eks.amazonaws.com": withTable(karpenterCloud{
		provider: kube.EKS,
		prefix:   "eks.amazonaws.com/instance-",
		names:    awsInstanceLabels,
		otherLabels: slices.Concat(
			prefixed("eks.amazonaws.com/", "capacity-reservation-id capacity-reservation-type nodeclass"),
			[]string{"topology.k8s.aws/zone-id", "topology.ebs.csi.eks.amazonaws.com/zone"},
		),
		fixed:    labels.Set{kube.ComputeType: kube.AutoMode},
		describe: describeAWS,
	}),
	"karpenter.azure.com": withTable(karpenterCloud{
		provider: kube.AKS,
		prefix:   "karpenter.azure.com/sku-",
		names: strings.Fields(`name family series version cpu memory gpu-name gpu-manufacturer gpu-count
			networking-accelerated storage-premium-capable storage-ephemeralos-maxsize`),
		otherLabels: slices.Concat(
			prefixed("kubernetes.azure.com/", `mode scalesetpriority priority os-sku sku-cpu sku-memory
				cluster fips_enabled`),
			prefixed("karpenter.azure.com/", "placement-scope aksnodeclass"),
			[]string{"topology.disk.csi.azure.com/zone"},
		),
		describe: describeAzure,
	}),
}

func prefixed(prefix, names string) (keys []string) {
	for name := range strings.FieldsSeq(names) {
		keys = append(keys, prefix+name)
	}
	return keys
}

var (
	awsName   = regexp.MustCompile(`^([a-z]+)(?:-[0-9]+tb)?([0-9]+)[^.]*\.(.+)$`)
	azureName = regexp.MustCompile(`^Standard_([A-Z]).*?(?:_v([0-9]+))?$`)
)

func describeSize(t *machines.Type) map[string]string {
	size := map[string]string{"cpu": strconv.Itoa(t.CPUs), "memory": strconv.Itoa(t.MemoryMiB), "gpu-count": ""}
	size["gpu-manufacturer"] = t.GPUMaker
	if t.GPUs > 0 {
		size["gpu-count"] = strconv.Itoa(t.GPUs)
	}
	return size
}

func describeAWS(t *machines.Type) map[string]string {
	described := describeSize(t)
	parts := append(awsName.FindStringSubmatch(t.Name), "", "", "", "")
	described["family"] = t.Family()
	described["category"] = parts[1]
	described["generation"] = parts[2]
	described["size"] = parts[3]
	return described
}

func describeAzure(t *machines.Type) map[string]string {
	described := describeSize(t)
	parts := append(azureName.FindStringSubmatch(t.Name), "", "", "")
	described["name"] = t.Name
	described["family"] = parts[1]
	described["version"] = cmp.Or(parts[2], "1")
	return described
}

// instanceType is a machine type as Karpenter launches it.
type instanceType struct {
	*machines.Type
	labels      labels.Set
	allocatable resources.List
}

func (t instanceType) holds(requests resources.List) int64 {
	count, _ := t.allocatable.Holds(&requests)
	return count
}

func withTable(c karpenterCloud) karpenterCloud {
	c.table = sync.OnceValue(func() (table []instanceType) {
		for _, machine := range machines.Of(c.provider) {
			own := labels.Set{corev1.LabelInstanceTypeStable: machine.Name, corev1.LabelArchStable: machine.Arch}
			for name, value := range c.describe(machine) {
				if value != "" {
					own[c.prefix+name] = value
				}
			}
			// The node class sets the limit on pods and the disk, and is not read.
			size := resources.ListOf(machine.Allocatable(machines.Settings{MaxPods: int(usualSize.Pods)}))
			size.Accumulate(boundlessDisk.Name, boundlessDisk.Value)
			table = append(table, instanceType{Type: machine, labels: own, allocatable: size})
		}
		return table
	})
	return c
}

// cloudOf goes by a pool's node class or, if that has no group as in older versions, by its requirements or its cluster.
func cloudOf(pool *manifest.NodePool, provider kube.Provider) karpenterCloud {
	if pool.ClassGroup != "" {
		return karpenterClouds[pool.ClassGroup]
	}
	for _, requirement := range pool.Requirements {
		group, _, _ := strings.Cut(requirement.Key, "/")
		if cloud, isKnown := karpenterClouds[group]; isKnown {
			return cloud
		}
	}
	usualGroups := map[kube.Provider]string{kube.EKS: "karpenter.k8s.aws", kube.AKS: "karpenter.azure.com"}
	return karpenterClouds[usualGroups[provider]]
}

// ProviderOf tells the provider from a NodePool's node class. It returns the zero value for an unknown one.
func ProviderOf(pool *manifest.NodePool) kube.Provider {
	return karpenterClouds[pool.ClassGroup].provider
}

func (c karpenterCloud) isKnown() bool { return c.table != nil }

func (c karpenterCloud) types() []instanceType {
	if !c.isKnown() {
		return nil
	}
	return c.table()
}

func (c karpenterCloud) sets(key string) bool {
	name, hasPrefix := strings.CutPrefix(key, c.prefix)
	isOfInstance := hasPrefix && slices.Contains(c.names, name)
	return isOfInstance || slices.Contains(c.otherLabels, key) || c.fixed.Has(key)
}

// followsFromType reports whether the table has a label of each type.
func (c karpenterCloud) followsFromType(key string) bool {
	isOfGPUs := key == c.prefix+"gpu-count" || key == c.prefix+"gpu-manufacturer"
	return isOfGPUs || c.types()[0].labels.Has(key)
}

// typesMeeting heeds only the requirements on what the table has.
func (c karpenterCloud) typesMeeting(required requirements, types []instanceType) []instanceType {
	if len(types) == 0 {
		return nil
	}
	var term corev1.NodeSelectorTerm
	for _, requirement := range required {
		requirement.Key = currentKey(requirement.Key)
		if c.followsFromType(requirement.Key) {
			term.MatchExpressions = append(term.MatchExpressions, requirement)
		}
	}
	if len(term.MatchExpressions) == 0 {
		return types
	}
	terms := []corev1.NodeSelectorTerm{term}
	selector := nodeaffinity.NewLazyErrorNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: terms})
	var node corev1.Node
	return lists.Filter(types, func(t instanceType) bool {
		node.Labels = t.labels
		matches, _ := selector.Match(&node) // A requirement that does not parse matches nothing.
		return matches
	})
}

// namesTypes reports whether a requirement lists instance types, or their families.
func (c karpenterCloud) namesTypes(requirement corev1.NodeSelectorRequirement) bool {
	keys := []string{corev1.LabelInstanceTypeStable, c.prefix + "name"}
	if c.provider == kube.EKS {
		keys = append(keys, c.prefix+"family")
	}
	return requirement.Operator == corev1.NodeSelectorOpIn && slices.Contains(keys, currentKey(requirement.Key))
}

// unknownType gives a type or a family that the requirements list and the table lacks, or "".
func (c karpenterCloud) unknownType(required requirements) string {
	for _, requirement := range lists.Filter(required, c.namesTypes) {
		key := currentKey(requirement.Key)
		for _, value := range requirement.Values {
			hasValue := func(t instanceType) bool { return t.labels[key] == value }
			if c.isKnown() && !slices.ContainsFunc(c.types(), hasValue) {
				return value
			}
		}
	}
	return ""
}
