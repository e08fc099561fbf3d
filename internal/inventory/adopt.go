package inventory

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

// A dump knows a pool's nodes, and code its bounds and what it is about to become. Where two inputs have the same
// pool, the declaration adopts the nodes.

// runningPool is a pool whose nodes an input lists.
type runningPool struct {
	name  string
	input int
}

type runningPools []runningPool

// runningPools is called before any pool is added, when the only nodes are those of dumps.
func (r *reader) runningPools(declared []declaration) (pools runningPools) {
	for _, node := range r.nodes {
		pool := runningPool{name: kube.PoolOf(node.Value.GetLabels()), input: r.inputOf[node]}
		if pool.name != "" && !slices.Contains(pools, pool) {
			pools = append(pools, pool)
		}
	}
	for _, d := range lists.Filter(declared, declaration.isListed) {
		pools = append(pools, runningPool{name: d.name(), input: d.input})
	}
	return pools
}

// generatedSuffix is what Terraform and the registry modules add to a name.
var generatedSuffix = regexp.MustCompile(`^-?[0-9a-f]{4,}$`)

func (pools runningPools) of(d declaration) (runningPool, bool) {
	i := slices.IndexFunc(pools, func(pool runningPool) bool {
		rest, hasName := strings.CutPrefix(pool.name, d.name())
		hasSuffix := slices.Contains(d.unknown, manifest.PoolNameSuffix) && generatedSuffix.MatchString(rest)
		return pool.input != d.input && hasName && (rest == "" || hasSuffix)
	})
	if i < 0 || d.isListed() || d.name() == "" {
		return runningPool{}, false
	}
	return pools[i], true
}

// listedPool finds the pool of a name, or makes one of the dumped nodes that have it as their label.
func (r *reader) listedPool(name string) *manifest.Pool {
	i := slices.IndexFunc(r.inventory.Pools, func(pool manifest.Pool) bool { return pool.Name == name })
	if i >= 0 {
		return &r.inventory.Pools[i]
	}

	pool := manifest.Pool{Name: name, Listed: true}
	for _, node := range r.nodes {
		if !isOfPool(node) && kube.PoolOf(node.Value.GetLabels()) == name {
			pool.Nodes = append(pool.Nodes, node.Ref.Name)
		}
	}
	pool.MaxCount = len(pool.Nodes)
	r.inventory.Pools = append(r.inventory.Pools, pool)
	return &r.inventory.Pools[len(r.inventory.Pools)-1]
}

// adopt gives a running pool what only the declaration knows. One that comes later also has its way with the nodes.
func (r *reader) adopt(d declaration, running runningPool) {
	pool := r.listedPool(running.name)
	pool.Written = nil
	isLater := d.input > running.input
	if isLater || !pool.IsBounded {
		r.adoptBounds(pool, d, isLater)
	}
	if upgrade := d.key("upgrade"); upgrade.isSet() && (isLater || pool.Upgrade == nil) {
		pool.Upgrade = r.readUpgrade(upgrade)
	}

	if devices := d.key(manifest.PoolDevices); devices.isSet() {
		pool.Devices = r.readDevices(devices)
		pool.WrittenDevices = devices.node
	}
	// The nodes show all that the declaration had to leave open, but how many there may be.
	stillHolds := func(key string) bool { return key == manifest.PoolMaxCount }
	if isLater && r.changeNodes(pool, d) {
		stillHolds = func(key string) bool {
			return key == manifest.PoolMaxCount || strings.HasPrefix(key, manifest.PoolAllocatable)
		}
	}
	d.assumed = lists.Filter(d.assumed, stillHolds)
	d.unknown = lists.Filter(d.unknown, stillHolds)
	d.describe(pool)
	r.sayWhatIsOpen(d)
}

func (r *reader) adoptBounds(pool *manifest.Pool, d declaration, isLater bool) {
	count := d.key(manifest.PoolCount)
	most := d.key(manifest.PoolMaxCount).or(count)
	if !most.isSet() || slices.Contains(d.unknown, manifest.PoolMaxCount) {
		return
	}

	if limit := int(most.number()); isLater && limit < len(pool.Nodes) {
		r.removeNodes(pool.Nodes[limit:])
		pool.Nodes = pool.Nodes[:limit]
	}
	least := d.key(manifest.PoolMinCount)
	if !d.key(manifest.PoolMaxCount).isSet() {
		least = count
	}
	setBounds(pool, least, max(int(most.number()), len(pool.Nodes)))
	pool.MinCount = min(pool.MinCount, len(pool.Nodes))
}

func (r *reader) removeNodes(names []string) {
	isRemoved := func(object *manifest.Object) bool {
		return object.Ref.Kind == "Node" && slices.Contains(names, object.Ref.Name)
	}
	r.nodes = slices.DeleteFunc(r.nodes, isRemoved)
	r.inventory.Objects = slices.DeleteFunc(r.inventory.Objects, isRemoved)
}

// changeNodes lays a declaration's labels, taints and size over the nodes. It reports whether they have got its size.
func (r *reader) changeNodes(pool *manifest.Pool, d declaration) (areResized bool) {
	declared := r.readLabels(d.key(manifest.PoolLabels))
	maps.DeleteFunc(declared, func(key, value string) bool {
		isOpen := slices.Contains(d.unknown, manifest.PoolLabel(key)) || strings.HasSuffix(value, manifest.NameSuffix)
		return isOpen || key == corev1.LabelTopologyZone
	})
	knowsTaints := (d.code != nil || d.key(manifest.PoolTaints).isSet()) &&
		!slices.Contains(d.unknown, manifest.PoolTaints)
	taints := r.readTaints(d.key(manifest.PoolTaints))
	size := r.readResources(d.key(manifest.PoolAllocatable))

	for _, name := range pool.Nodes {
		node := r.seen[nodeRef(name)].Value.(*corev1.Node)
		// What a node reports is worth more than an estimate for its type.
		if !slices.Contains(d.machineTypes(), node.Labels[corev1.LabelInstanceTypeStable]) && len(size) > 0 {
			maps.Copy(node.Status.Allocatable, size)
			areResized = true
		}
		maps.Copy(node.Labels, declared)
		if knowsTaints {
			isPassing := func(taint corev1.Taint) bool { return kube.IsPassingTaint(taint.Key) }
			node.Spec.Taints = slices.Concat(taints, lists.Filter(node.Spec.Taints, isPassing))
		}
	}
	return areResized
}
