package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// karpenterCloud holds the starts of the labels that Karpenter sets there unasked.
type karpenterCloud struct {
	provider kube.Provider
	prefixes []string
}

// karpenterClouds go by the API group of the node class.
var karpenterClouds = map[string]karpenterCloud{
	"karpenter.k8s.aws": {
		kube.EKS,
		[]string{"karpenter.k8s.aws/", "topology.k8s.aws/zone-id", "topology.ebs.csi.aws.com/zone"},
	},
	"eks.amazonaws.com": {
		kube.EKS,
		[]string{"eks.amazonaws.com/instance-", kube.ComputeType, "topology.k8s.aws/zone-id"},
	},
	"karpenter.azure.com": {
		kube.AKS,
		[]string{
			"karpenter.azure.com/sku-",
			"kubernetes.azure.com/mode",
			"kubernetes.azure.com/scalesetpriority",
			"kubernetes.azure.com/priority",
			"kubernetes.azure.com/os-sku",
			"kubernetes.azure.com/sku-",
			"kubernetes.azure.com/cluster",
		},
	},
}

// closedLabels are the well-known labels that have only these values, the usual first.
var closedLabels = map[string][]string{
	corev1.LabelOSStable: {
		"linux",
		"windows",
	},
	corev1.LabelArchStable: {"amd64", "arm64"},
	kube.CapacityType:      {"on-demand", "spot", "reserved"},
}

var openLabels = []string{
	corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion,
	corev1.LabelInstanceTypeStable,
	corev1.LabelWindowsBuild,
}

// sizeLabel says which resource of an instance a label gives, in cores or MiB.
func sizeLabel(key string) corev1.ResourceName {
	_, name, _ := strings.Cut(key, "/")
	return map[string]corev1.ResourceName{
		"instance-cpu": corev1.ResourceCPU, "sku-cpu": corev1.ResourceCPU, "instance-memory": corev1.ResourceMemory, "sku-memory": corev1.ResourceMemory,
	}[name]
}

// labelOptions are the labels that the nodes of a Karpenter pool can have.
type labelOptions struct {
	pool  *manifest.NodePool
	fixed labels.Set
	zones []string
	// guessed holds the zones that no file names.
	guessed map[string]bool
	// zoneKeys are further labels that hold a node's zone.
	zoneKeys map[string]bool
}

func (c *Cluster) labelOptions(name string, pool *manifest.NodePool) labelOptions {
	o := labelOptions{
		pool,
		labels.Merge(pool.NodeLabels, labels.Set{kube.KarpenterPool: name, corev1.LabelHostname: unnamed}),
		c.Zones(),
		map[string]bool{},
		map[string]bool{},
	}
	for _, node := range c.Nodes {
		for key, value := range node.Labels {
			if value == node.Zone() && strings.HasSuffix(key, "/zone") {
				o.zoneKeys[key] = true
			}
		}
	}
	for _, volume := range c.Storage.volumes {
		for _, term := range cmp.Or(volume.NodeAffinity, &corev1.NodeSelector{}).NodeSelectorTerms {
			for _, r := range term.MatchExpressions {
				if strings.HasSuffix(r.Key, "/zone") {
					o.zones = append(o.zones, r.Values...)
				}
			}
		}
	}
	slices.Sort(o.zones)
	o.zones = slices.Compact(o.zones)
	if o.fixed.Has(corev1.LabelTopologyZone) ||
		slices.ContainsFunc(pool.Requirements, func(r corev1.NodeSelectorRequirement) bool {
			return currentKey(r.Key) == corev1.LabelTopologyZone && r.Operator == corev1.NodeSelectorOpIn
		}) {
		return o
	}
	// Its zones are those of its node class's subnets, which no file shows.
	count := max(len(o.zones), 3)
	if !c.assumes(
		finding.Object{},
		fmt.Sprintf("Karpenter pool %s can use %d zones; name them in its requirements", name, count),
	) {
		count = mostShapes
	}
	for len(o.zones) < count {
		zone := fmt.Sprint("zone-", len(o.zones)+1)
		o.zones = append(o.zones, zone)
		o.guessed[zone] = true
	}
	return o
}

func currentKey(key string) string { return cmp.Or(DeprecatedKeys[key], key) }

func (o labelOptions) wellKnown(key string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	for group, cloud := range karpenterClouds {
		if _, known := karpenterClouds[o.pool.ClassGroup]; (group == o.pool.ClassGroup || !known) &&
			slices.ContainsFunc(cloud.prefixes, starts) {
			return true
		}
	}
	return closedLabels[key] != nil || slices.Contains(openLabels, key) ||
		o.pool.ClassGroup != "" && starts(o.pool.ClassGroup+"/") && karpenterClouds[o.pool.ClassGroup].prefixes == nil
}

// labelSets lists those of the nodes that the pool could make for a pod: one for
// each of its node terms and each domain that it spreads over.
func (o labelOptions) labelSets(pod *Pod) (all []labels.Set) {
	varied := map[string]bool{corev1.LabelTopologyZone: true}
	for _, spread := range pod.Spreads {
		varied[currentKey(spread.Key())] = true
	}
	for _, term := range pod.Terms {
		varied[currentKey(term.Key())] = true
	}
	for _, term := range NodeTerms(pod.Spec) {
		sets := []labels.Set{o.fixed}
		open := o.requirements(term, varied)
		for _, key := range slices.Sorted(maps.Keys(open)) {
			if o.fixed.Has(key) {
				continue
			}
			values := o.values(key, open[key])
			if len(values) == 0 {
				// The pod does not get such a node, but its finding can say what there is.
				values = o.values(key, o.requirements(nil, nil)[key])
			} else if stated := len(open[key]) > 0; !varied[key] && (key != kube.CapacityType || !stated) {
				values = values[:1]
			}
			sets = withEach(sets, key, values)
		}
		all = append(all, sets...)
	}
	for _, set := range all {
		for key := range o.zoneKeys {
			set[key] = set[corev1.LabelTopologyZone]
		}
		for old, current := range DeprecatedKeys {
			if set.Has(current) {
				set[old] = set[current]
			}
		}
	}
	return all
}

// requirements groups by key what the pool and the pod ask of the labels that Karpenter is free to choose.
func (o labelOptions) requirements(
	term []corev1.NodeSelectorRequirement,
	varied map[string]bool,
) map[string][]corev1.NodeSelectorRequirement {
	open := map[string][]corev1.NodeSelectorRequirement{
		corev1.LabelOSStable:   nil,
		corev1.LabelArchStable: nil,
		kube.CapacityType:      nil,
	}
	for key := range varied {
		if o.wellKnown(key) {
			open[key] = nil
		}
	}
	for i, r := range slices.Concat(o.pool.Requirements, term) {
		r.Key = currentKey(r.Key)
		if _, known := open[r.Key]; known || i < len(o.pool.Requirements) || o.wellKnown(r.Key) {
			open[r.Key] = append(open[r.Key], r)
		}
	}
	return open
}

// values lists those that a label can take, the one that Karpenter prefers first.
func (o labelOptions) values(key string, requirements []corev1.NodeSelectorRequirement) []string {
	switch closed := closedLabels[key]; {
	case closed != nil:
		values := slices.DeleteFunc(slices.Clone(closed), func(value string) bool {
			return len(requirements) > 0 && !Satisfies(requirements, labels.Set{key: value})
		})
		if i := slices.Index(values, "spot"); i > 0 && len(requirements) > 0 {
			values[0], values[i] = values[i], values[0]
		}
		return values
	case key == corev1.LabelTopologyZone:
		return SatisfyingValues(requirements, o.zones)
	case sizeLabel(key) != "":
		// The largest, which may be beyond any real instance, gives the bound.
		values := SatisfyingValues(requirements, []string{"100000000"})
		number := func(text string) int { n, _ := strconv.Atoi(text); return n }
		slices.SortStableFunc(values, func(a, b string) int { return number(b) - number(a) })
		return values
	}
	return SatisfyingValues(requirements, []string{"any"})
}

// mostShapes bounds the combinations of spread labels for one pod.
const mostShapes = 64

func withEach(sets []labels.Set, key string, values []string) []labels.Set {
	if len(values) == 0 {
		return sets
	}
	var extended []labels.Set
	for _, set := range sets {
		for _, value := range values {
			extended = append(extended, labels.Merge(set, labels.Set{key: value}))
		}
	}
	return extended[:min(len(extended), 4*mostShapes)]
}
