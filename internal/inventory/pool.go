package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// poolEntry is an entry of the short form's pools, once it has been read.
type poolEntry struct {
	entry
	pool  manifest.Pool
	count int
	// zoneCycle holds the zones that the nodes take in turn. A zone that is repeated gets more nodes.
	zoneCycle []string
	// daemonSets are the entries of pool.Daemons.
	daemonSets []entry
	// listed are the nodes that the pool gives one by one.
	listed []*manifest.Object
}

// readPool adds one pool, with its nodes and the pods of their DaemonSets.
func (r *reader) readPool(d declaration) {
	e := d.entry
	p := poolEntry{entry: e, count: int(e.key("count").number()), daemonSets: e.key("daemonSets").items()}
	p.pool = r.readPoolSettings(e, p.count)
	d.describe(&p.pool)
	p.zoneCycle = r.readZones(e, p.pool.Template)
	p.pool.Zones = lists.Union(p.zoneCycle)
	for _, daemonSet := range p.daemonSets {
		p.pool.Daemons = append(p.pool.Daemons, r.readDaemonSet(daemonSet, p.pool.Daemons))
	}
	r.daemonPods += p.count * len(p.pool.Daemons)
	r.checkPool(&p)
	p.listed = r.readListedNodes(e, p.pool.Template)
	for i := 0; i < p.count && !r.failed; i++ {
		r.addPoolNode(&p, i)
	}
	r.inventory.Pools = append(r.inventory.Pools, p.pool)
}

func (r *reader) readPoolSettings(e entry, count int) manifest.Pool {
	pool := manifest.Pool{
		Name:           e.key("name").text(),
		Listed:         e.key("nodes").size() > 0,
		Written:        e.node,
		MaxCount:       count,
		MinCount:       int(e.key("minCount").number()),
		IsBounded:      e.key("nodes").size() == 0,
		Template:       r.readNodeTemplate(e),
		Devices:        r.readDevices(e.key(manifest.PoolDevices)),
		WrittenDevices: e.key(manifest.PoolDevices).node,
		ModelOf:        map[string]string{},
	}
	// Listed nodes come from a dump, whose units are right.
	if !pool.Listed {
		r.warnOfMissingUnits(e.key("allocatable"), pool.Template.Status.Allocatable)
	}
	if limit := e.key("maxCount"); limit.isSet() {
		setBounds(&pool, e.key("minCount"), int(limit.number()))
	}
	if spot := e.key("spot"); spot.isSet() {
		pool.Spot = new(spot.isTrue())
	}
	if limit := e.key("attachLimit"); limit.isSet() {
		pool.AttachLimit = new(limit.number())
	}
	if upgrade := e.key("upgrade"); upgrade.isSet() {
		pool.Upgrade = r.readUpgrade(upgrade)
	}
	return pool
}

func setBounds(pool *manifest.Pool, minCount entry, most int) {
	pool.MinCount = int(minCount.number())
	pool.MaxCount = most
	pool.IsBounded = true
	pool.Autoscaled = !minCount.isSet() || pool.MinCount != most
}

func (r *reader) readNodeTemplate(pool entry) *corev1.Node {
	node := &corev1.Node{}
	node.Labels = r.readLabels(pool.key("labels"))
	if hostname := pool.key("labels", corev1.LabelHostname); hostname.isSet() {
		r.refuse(hostname, "would be the same on every node", "remove it; each node's hostname is its name")
	}
	node.Status.Allocatable = r.readResources(pool.key("allocatable"))
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	node.Spec.Taints = r.readTaints(pool.key("taints"))
	completeNode(node)
	node.Status.Capacity = maps.Clone(node.Status.Allocatable)
	return node
}

func (r *reader) readUpgrade(e entry) *manifest.Upgrade {
	upgrade := &manifest.Upgrade{MaxSurge: 1, MaxUnavailable: int(e.key("maxUnavailable").number())}
	if surge := e.key("maxSurge"); surge.isSet() {
		upgrade.MaxSurge = int(surge.number())
	}
	if upgrade.MaxSurge+upgrade.MaxUnavailable == 0 {
		r.refuse(e, "lets no node be replaced", "set maxSurge or maxUnavailable to 1 or more")
	}
	return upgrade
}

// readZones gives a pool's zones. If its zone is written as a label, it takes that off the template.
func (r *reader) readZones(pool entry, template *corev1.Node) []string {
	var zones []string
	for _, item := range pool.key("zones").items() {
		r.checkLabel(item, corev1.LabelTopologyZone, item.text())
		zones = append(zones, item.text())
	}
	zone, isLabelled := template.Labels[corev1.LabelTopologyZone]
	if !isLabelled {
		return zones
	}
	if len(zones) > 0 {
		r.refuse(pool.key("labels", corev1.LabelTopologyZone), "is set beside zones", "remove the label; zones sets it")
	}
	delete(template.Labels, corev1.LabelTopologyZone)
	return []string{zone}
}

// checkPool reports the first contradiction in a pool, or the first limit that it exceeds.
func (r *reader) checkPool(p *poolEntry) {
	pool := &p.pool
	listed := p.key("nodes").size()
	makesNodes := !pool.Listed || p.count > listed
	needsName := makesNodes || pool.IsBounded || pool.Upgrade != nil
	hasSameName := func(other manifest.Pool) bool { return other.Name == pool.Name }
	switch {
	case p.count < listed:
		problem := fmt.Sprintf("is %d, but the pool lists %d nodes", p.count, listed)
		r.refuse(p.key("count"), problem, "remove the nodes that are gone, and their pods")
	case pool.Listed && len(pool.Zones) > 0:
		r.refuse(p.key("nodes"), "is set beside the pool's zones", "give each node its zone instead")
	case pool.Name == "" && needsName:
		const remedy = "add one; only a pool that lists all its nodes, and has no maxCount or upgrade, needs none"
		r.refuse(p.entry, "has no name", remedy)
	case pool.Name != "" && slices.ContainsFunc(r.inventory.Pools, hasSameName):
		problem := fmt.Sprintf("is %s, as is that of an earlier pool", source.Quote(pool.Name))
		r.refuse(p.key("name"), problem, "give each pool its own name")
	case pool.MaxCount < p.count:
		problem := fmt.Sprintf("is %d, which is below the count of %d", pool.MaxCount, p.count)
		r.refuse(p.key("maxCount"), problem, "raise maxCount, or remove it")
	case pool.MinCount > p.count:
		problem := fmt.Sprintf("is %d, which is above the count of %d", pool.MinCount, p.count)
		r.refuse(p.key("minCount"), problem, "lower minCount, or raise the count")
	case len(r.nodes)+p.count > maxNodes:
		r.fail(p.key("count").location(), tooManyNodes, "lower the counts")
	case r.daemonPods > maxDaemonPods:
		problem := fmt.Sprintf("brings the DaemonSet pods above the limit of %d", maxDaemonPods)
		r.refuse(p.key("daemonSets"), problem, "join several DaemonSets into one entry")
	}
}

// addPoolNode adds the node with an index in its pool, and the pods of its DaemonSets.
func (r *reader) addPoolNode(p *poolEntry, index int) {
	object := r.poolNode(p, index)
	node := object.Value.(*corev1.Node)
	if p.key("cordoned").isTrue() {
		node.Spec.Unschedulable = true
	}
	p.pool.Nodes = append(p.pool.Nodes, node.Name)
	r.add(object)
	for i, daemon := range p.pool.Daemons {
		r.addPod(daemonPodOn(node.Name, daemon, daemon.Name), p.daemonSets[i])
	}
}

// poolNode gives a listed node, a copy of one if the count is higher, or else a node made from the template.
func (r *reader) poolNode(p *poolEntry, index int) *manifest.Object {
	if index < len(p.listed) {
		return p.listed[index]
	}
	name := p.pool.Name + "-" + strconv.Itoa(index+1)
	var node *corev1.Node
	if p.pool.Listed {
		model := p.listed[index%len(p.listed)].Value.(*corev1.Node)
		node = r.copyListedNode(model, name, p.pool.Template.Spec.Taints)
		p.pool.ModelOf[name] = model.Name
	} else {
		node = p.pool.Template.DeepCopy()
		node.Name = name
	}
	if len(p.zoneCycle) > 0 {
		node.Labels[corev1.LabelTopologyZone] = p.zoneCycle[index%len(p.zoneCycle)]
	}
	return &manifest.Object{Ref: nodeRef(name), Value: node, Origin: p.entry}
}

// isOfPool reports whether a pool of the short form has made a node or a pod.
func isOfPool(object *manifest.Object) bool {
	switch origin := object.Origin.(type) {
	case listedNode:
		return true
	case entry:
		return origin.field[0] == "pools"
	}
	return false
}
