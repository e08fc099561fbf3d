package pools

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// mostLabelSets bounds the combinations of labels for one node term of one pod.
const mostLabelSets = 256

// labelChoices are the labels that the nodes of a Karpenter pool can have.
type labelChoices struct {
	pool  *manifest.NodePool
	cloud karpenterCloud
	// fixed are on all of its nodes.
	fixed labels.Set
	zones []string
	// guessedZones holds those that no file names.
	guessedZones []string
	// zoneKeys are the labels that hold the zone on the existing nodes.
	zoneKeys map[string]bool
}

func (r *reader) labelChoicesOf(name string, pool *manifest.NodePool, cloud karpenterCloud) *labelChoices {
	identity := labels.Merge(cloud.fixed, labels.Set{kube.KarpenterPool: name, corev1.LabelHostname: templateName})
	c := &labelChoices{
		pool:     pool,
		cloud:    cloud,
		fixed:    labels.Merge(pool.NodeLabels, identity),
		zones:    r.knownZones(),
		zoneKeys: r.zoneKeys(),
	}
	if !c.fixed.Has(corev1.LabelTopologyZone) && !slices.ContainsFunc(pool.Requirements, listsZones) {
		var known int
		c.zones, known = r.guessZones("Karpenter pool "+name, "name them in its requirements")
		c.guessedZones = c.zones[known:]
	}
	return c
}
func listsZones(requirement corev1.NodeSelectorRequirement) bool {
	return currentKey(requirement.Key) == corev1.LabelTopologyZone && requirement.Operator == corev1.NodeSelectorOpIn
}

func (r *reader) zoneKeys() map[string]bool {
	keys := map[string]bool{}
	for i := range r.Machines {
		machine := &r.Machines[i]
		for key, value := range machine.Labels {
			if selectors.IsZoneKey(key) && value == machine.Zone() {
				keys[key] = true
			}
		}
	}
	return keys
}

// labelSetsFor lists the labels of the nodes that the pool could make for one node term of a pod: a set for
// each topology domain that it may need.
func (c *labelChoices) labelSetsFor(term requirements, keysOfPod []string) []labels.Set {
	topologyKeys := map[string]bool{corev1.LabelTopologyZone: true}
	for _, key := range keysOfPod {
		topologyKeys[currentKey(key)] = true
	}
	sets := []labels.Set{c.fixed}
	byKey := c.requirementsByKey(term, topologyKeys)
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if c.fixed.Has(key) {
			continue
		}
		values := c.allowedValues(key, byKey[key])
		// Where several capacity types are allowed, Karpenter falls back from one to the next.
		fallsBack := key == kube.CapacityType && len(byKey[key]) > 0
		needsEveryValue := topologyKeys[key] || fallsBack
		switch {
		case len(values) == 0 && selectors.Satisfies(byKey[key], nil):
			// The node lacks the label.
		case len(values) == 0:
			// The pod gets no node from this pool, but its finding can say what the pool has.
			ofPoolAlone := c.requirementsByKey(nil, nil)
			values = c.allowedValues(key, ofPoolAlone[key])
		case !needsEveryValue:
			values = values[:1]
		}
		sets = withEachValue(sets, key, values)
	}
	return sets
}

// addSynonyms repeats labels under their other keys: a storage driver's own for the zone, and the deprecated ones.
func (c *labelChoices) addSynonyms(set labels.Set) {
	for key := range c.zoneKeys {
		set[key] = set[corev1.LabelTopologyZone]
	}
	for deprecated, current := range selectors.DeprecatedKeys {
		if set.Has(current) {
			set[deprecated] = set[current]
		}
	}
}

type requirements []corev1.NodeSelectorRequirement

// requirementsByKey has an entry for each label whose value Karpenter chooses, with what
// the pool and a pod's node term ask of it.
func (c *labelChoices) requirementsByKey(term requirements, topologyKeys map[string]bool) map[string]requirements {
	byKey := map[string]requirements{}
	for key := range enumeratedLabels {
		byKey[key] = nil
	}
	for key := range topologyKeys {
		if c.isWellKnown(key) {
			byKey[key] = nil
		}
	}
	for _, requirement := range c.pool.Requirements {
		requirement.Key = currentKey(requirement.Key)
		byKey[requirement.Key] = append(byKey[requirement.Key], requirement)
	}
	for _, requirement := range term {
		requirement.Key = currentKey(requirement.Key)
		if _, isChosen := byKey[requirement.Key]; isChosen || c.isWellKnown(requirement.Key) {
			byKey[requirement.Key] = append(byKey[requirement.Key], requirement)
		}
	}
	return byKey
}

// allowedValues lists those that a label can take, the one that Karpenter prefers first.
func (c *labelChoices) allowedValues(key string, required requirements) []string {
	switch {
	case enumeratedLabels[key] != nil:
		return enumeratedValues(key, required)
	case key == corev1.LabelTopologyZone:
		return selectors.SatisfyingValues(required, c.zones)
	case resourceOfLabel(key) != "":
		return sizeValues(required)
	}
	return selectors.SatisfyingValues(required, []string{"any"})
}

func enumeratedValues(key string, required requirements) []string {
	if len(required) == 0 {
		return enumeratedLabels[key]
	}
	values := lists.Filter(enumeratedLabels[key], func(value string) bool {
		return selectors.Satisfies(required, labels.Set{key: value})
	})
	// Karpenter prefers spot capacity where the requirements allow it.
	if i := slices.Index(values, "spot"); i > 0 {
		values[0], values[i] = values[i], values[0]
	}
	return values
}

// sizeValues puts the largest first, since that one bounds the size of a node.
func sizeValues(required requirements) []string {
	const beyondAnyInstance = "100000000"
	values := selectors.SatisfyingValues(required, []string{beyondAnyInstance})
	number := func(value string) int {
		n, _ := strconv.Atoi(value)
		return n
	}
	slices.SortStableFunc(values, func(a, b string) int { return number(b) - number(a) })
	return values
}

// withEachValue extends each set by each value of a label. It leaves them as they are if there is no value.
func withEachValue(sets []labels.Set, key string, values []string) []labels.Set {
	if len(values) == 0 {
		return sets
	}
	var extended []labels.Set
	for _, set := range sets {
		for _, value := range values {
			extended = append(extended, labels.Merge(set, labels.Set{key: value}))
		}
	}
	return extended[:min(len(extended), mostLabelSets)]
}
