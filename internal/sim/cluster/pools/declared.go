package pools

import (
	"cmp"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// declaredPool is a pool of the short form or of infrastructure code.
type declaredPool struct {
	*manifest.Pool
	// inDoubt are the assumed keys that count as unknown in this model.
	inDoubt []string
}

func (p declaredPool) lacks(key string) bool { return p.Lacks(key) || slices.Contains(p.inDoubt, key) }

// addDeclared adds the pools that describe their nodes by a template.
func (r *reader) addDeclared() {
	positions := make(map[string]int, len(r.Machines))
	for i := range r.Machines {
		positions[r.Machines[i].Name] = i
	}
	for i := range r.in.Declared {
		declared := &r.in.Declared[i]
		if declared.Listed || declared.StandsForKarpenter() && len(r.in.NodePools) > 0 {
			continue
		}
		if declared.StandsForKarpenter() {
			r.skip("the cluster has Karpenter, and no NodePool was seen, so it is taken to make any node; " +
				"check the NodePools with the manifests, or name them in a further --nodes")
		}
		r.addDeclaredPool(r.withDoubts(declared), positions)
	}
}

func (r *reader) withDoubts(declared *manifest.Pool) declaredPool {
	return declaredPool{Pool: declared, inDoubt: r.keysInDoubt(declared)}
}

func (r *reader) addDeclaredPool(pool declaredPool, positions map[string]int) {
	group := r.addGroup(pool.Name, pool)
	group.Daemons = pool.Daemons
	group.SizeIsUnknown = pool.lacks(manifest.PoolMachineType)

	template := r.machineOf(pool, pool.Template)
	zones := pool.Zones
	if pool.lacks(manifest.PoolZones) {
		zones = withGuessedZones(zones, lenientZoneCount)
	}
	group.Templates = templatesIn(zones, template.Named(templateName))
	for i := range group.Templates {
		r.addImpliedLabels(&group.Templates[i].Machine, pool)
	}

	for position, name := range pool.Nodes {
		i, exists := positions[name]
		if !exists {
			continue
		}
		machine := r.machineOf(pool, r.Machines[i].Node)
		machine.Allocatable = template.Allocatable
		if machine.AttachLimits == nil {
			machine.AttachLimits = r.Machines[i].AttachLimits
		}
		if pool.lacks(manifest.PoolZones) {
			machine.Labels[corev1.LabelTopologyZone] = zones[position%len(zones)]
		}
		r.addImpliedLabels(&machine, pool)
		r.Machines[i] = machine
		r.addMember(group, i)
	}
}

// machineOf gives a machine whose labels are its own to change.
func (r *reader) machineOf(pool declaredPool, declared *corev1.Node) Machine {
	node := *declared
	node.Labels = labels.Merge(nil, node.Labels)
	if slices.Contains(pool.inDoubt, manifest.PoolTaints) {
		node.Spec.Taints = nil
	}
	machine := Machine{Node: &node}
	if declared == pool.Template {
		machine.Allocatable = r.allocatableOf(pool)
	}
	if pool.IsOfMachines || len(pool.Unknown)+len(pool.Assumed) > 0 {
		machine.open = r.openLabelsOf(pool)
	}
	machine.applyPool(pool.Pool)
	return machine
}

// addImpliedLabels adds those that a real node has, and that nobody would think of declaring.
func (r *reader) addImpliedLabels(m *Machine, pool declaredPool) {
	implied := labels.Set{
		selectors.BetaOSKey:   m.Labels[corev1.LabelOSStable],
		selectors.BetaArchKey: m.Labels[corev1.LabelArchStable],
	}
	if pool.IsOfMachines {
		implied = labels.Merge(implied, locationLabels(r.in.Provider, m.Zone()))
		if machineType := m.Labels[corev1.LabelInstanceTypeStable]; machineType != "" {
			implied[corev1.LabelInstanceType] = machineType
		}
	}
	m.Labels = labels.Merge(implied, m.Labels)
}

// zoneEnding matches what a zone's name has beyond its region's: europe-west1-b, westeurope-1 and eu-west-1a.
var zoneEnding = regexp.MustCompile(`-[a-z0-9]$|[a-z]$`)

// locationLabels are the region, and the zone under a provider's other keys.
func locationLabels(provider kube.Provider, zone string) labels.Set {
	region := cmp.Or(zoneEnding.ReplaceAllString(zone, ""), "region")
	if isGuessedZone(zone) {
		region = "region"
	}
	location := labels.Set{corev1.LabelTopologyRegion: region, corev1.LabelFailureDomainBetaRegion: region}
	for _, key := range machines.CloudOf(provider).ZoneLabels {
		location[key] = zone
	}
	return location
}

// templatesIn returns a template for each zone, or one without a zone if there are none.
func templatesIn(zones []string, machine Machine) []Template {
	if len(zones) == 0 {
		return []Template{{Machine: machine}}
	}
	var templates []Template
	for _, zone := range zones {
		inZone := machine.addedWith(labels.Set{corev1.LabelTopologyZone: zone})
		templates = append(templates, Template{Machine: inZone})
	}
	return slices.CompactFunc(templates, func(a, b Template) bool { return a.Zone() == b.Zone() })
}
