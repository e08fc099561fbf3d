package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// addChosenCluster adds the one cluster that the current input declares, or the one of several that the user has named.
func (r *reader) addChosenCluster() {
	clusters := r.current.clusters
	var names []string
	for _, c := range clusters {
		name := c.Name
		if len(lists.Filter(clusters, func(other infra.Cluster) bool { return other.Name == c.Name })) > 1 {
			name = cmp.Or(c.Address, name)
		}
		names = append(names, name)
	}
	r.loaded.Clusters = append(r.loaded.Clusters, names...)
	if len(clusters) == 0 || r.failed {
		return
	}

	wanted := r.current.Cluster
	chosen := lists.Filter(clusters, func(c infra.Cluster) bool {
		return wanted == "" || c.Name == wanted || c.Address == wanted || strings.HasSuffix(c.Address, "."+wanted)
	})
	if len(chosen) == 1 {
		r.addCluster(chosen[0])
		return
	}

	problem := fmt.Sprintf("%s declares %s: %s", r.current.name, text.Count(len(clusters), "cluster"), text.List(names))
	if wanted != "" {
		problem = fmt.Sprintf("%s is not the name of exactly one cluster; %s", source.Quote(wanted), problem)
	}
	const remedy = "choose one with --cluster NAME, or with cluster in the config"
	r.failInput(problem, remedy)
	r.usageError = errors.New(problem + "; " + remedy)
}

func (r *reader) addCluster(c infra.Cluster) {
	r.inventory.Provider = cmp.Or(c.Provider, r.inventory.Provider)
	r.codeVersion = cmp.Or(c.Version, r.codeVersion)
	r.inventory.Autopilot = r.inventory.Autopilot || c.Autopilot
	r.inventory.FargateProfiles = append(r.inventory.FargateProfiles, c.FargateProfiles...)
	for _, name := range c.AutoModePools {
		r.addAutoModePool(name, c.Location)
	}
	for _, p := range c.Pools {
		r.declared = append(r.declared, r.declarationOf(p))
	}
	if c.Address == "" && c.Provider != "" {
		const reason = "the cluster itself is declared elsewhere, so it may have further pools; add --nodes for them"
		r.skip(c.Location.Path, reason)
	}
}

// version is the cluster's, as far as the inputs tell. It may be one that is not supported.
func (r *reader) version() kube.Version {
	version, _ := kube.Minor(cmp.Or(r.inventory.KubeVersion, r.codeVersion)) // Without one, it is 0.
	return version
}

func (r *reader) takeCodeVersion() {
	version := r.version()
	if version == 0 {
		return
	}
	nearest := min(max(version, kube.Oldest), kube.Newest)
	r.inventory.KubeVersion = nearest.String()
	if nearest != version {
		const reason = "it asks for Kubernetes %s, but schedlint knows %s to %s, so it assumed %s"
		r.skip(r.inventory.Path, fmt.Sprintf(reason, version, kube.Oldest, kube.Newest, nearest))
	}
}

// declarationOf puts a pool of infrastructure code into the keys of the short form.
func (r *reader) declarationOf(p *infra.Pool) declaration {
	e := entry{field: source.Field{"pools", p.Name}, node: nodeOf(shortFormOf(p))}
	e.places = func(field source.Field) source.Location {
		for keys := field[len(e.field):]; len(keys) > 0; keys = keys.Parent() {
			if at := p.Places[strings.Join(keys, ".")]; at.Path != "" {
				return at
			}
		}
		return p.Places[""]
	}
	return declaration{entry: e, input: r.current.number, assumed: p.Assumed, unknown: p.Unknown, code: &p.Details}
}

func shortFormOf(p *infra.Pool) (fields flowMapping) {
	fields.add(manifest.PoolName, scalar(p.Name))
	if types := smallestFirst(p.MachineTypes); len(types) > 0 && !slices.Contains(p.Unknown, manifest.PoolMachineType) {
		fields.add(manifest.PoolMachineType, scalar(types[0]))
		fields.add("otherTypes", inline(listNode(types[1:])))
	}
	fields.add(manifest.PoolCount, strconv.Itoa(p.Count))
	if p.Autoscaled {
		fields.add(manifest.PoolMinCount, strconv.Itoa(p.MinCount))
		fields.add(manifest.PoolMaxCount, strconv.Itoa(p.MaxCount))
	}
	fields.add(manifest.PoolZones, inline(listNode(p.Zones)))

	amounts := map[string]string{"pods": strconv.Itoa(p.MaxPods), string(machines.NvidiaGPU): strconv.Itoa(p.GPUs)}
	maps.DeleteFunc(amounts, func(_, amount string) bool { return amount == "0" })
	fields.add(manifest.PoolAllocatable, inlineQuantities(amounts))
	fields.add(manifest.PoolLabels, inlineStrings(p.Labels))
	var taints []string
	for _, taint := range p.Taints {
		taints = append(taints, taint.ToString())
	}
	fields.add(manifest.PoolTaints, inline(listNode(taints)))
	fields.addFlag(manifest.PoolSpot, p.Spot)
	fields.add("upgrade", inlineUpgrade(p.Upgrade))
	return fields
}

func inlineUpgrade(upgrade manifest.Upgrade) string {
	if upgrade == (manifest.Upgrade{}) {
		return ""
	}
	return fmt.Sprintf("{maxSurge: %d, maxUnavailable: %d}", upgrade.MaxSurge, upgrade.MaxUnavailable)
}

// smallestFirst leaves the order alone if a type is not known.
func smallestFirst(names []string) []string {
	names = lists.Union(names)
	if lists.All(names, func(name string) bool { return machines.Named(name) != nil }) {
		slices.SortStableFunc(names, func(a, b string) int {
			return machines.CompareSizes(machines.Named(a), machines.Named(b))
		})
	}
	return names
}
