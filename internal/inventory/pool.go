package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// pool expands one pool into its nodes and their DaemonSets' pods.
func (r *reader) pool(e entry) {
	count := int(e.key("count").number())
	daemonSets := e.key("daemonSets").items()
	listed := e.key("nodes").size() > 0
	pool := manifest.Pool{
		Name:     e.key("name").text(),
		Listed:   listed,
		Written:  e.node,
		MaxCount: count,
		Template: r.template(e),
	}
	if !listed {
		r.doubtUnits(e.key("allocatable"), pool.Template.Status.Allocatable)
	}
	if limit := e.key("maxCount"); limit.isSet() {
		pool.MaxCount = int(limit.number())
		pool.Autoscaled = true
	}
	if spot := e.key("spot"); spot.isSet() {
		pool.Spot = new(spot.isTrue())
	}
	if limit := e.key("attachLimit"); limit.isSet() {
		pool.AttachLimit = new(limit.number())
	}
	pool.Upgrade = r.upgrade(e.key("upgrade"))
	shares := r.zones(e, pool.Template)
	for _, zone := range shares {
		if !slices.Contains(pool.Zones, zone) {
			pool.Zones = append(pool.Zones, zone)
		}
	}
	for _, daemonSet := range daemonSets {
		pool.Daemons = append(pool.Daemons, r.daemonPod(daemonSet, pool.Daemons))
	}
	r.checkPool(e, pool, count)
	nodes := r.listedNodes(e, pool.Template)
	for i := 0; i < count && !r.failed; i++ {
		object := &manifest.Object{Origin: e}
		name := pool.Name + "-" + strconv.Itoa(i+1)
		switch {
		case i < len(nodes):
			object = nodes[i]
		case listed:
			object.Value = r.nodeLike(nodes[i%len(nodes)].Value.(*corev1.Node), name, pool.Template.Spec.Taints)
		default:
			object.Value = dealtNode(pool.Template, name, shares, i)
		}
		node := object.Value.(*corev1.Node)
		node.Spec.Unschedulable = node.Spec.Unschedulable || e.key("cordoned").isTrue()
		object.Ref = finding.Object{Kind: "Node", Name: node.Name}
		pool.Nodes = append(pool.Nodes, node.Name)
		r.add(object)
		for j, daemon := range pool.Daemons {
			pod := *daemon
			pod.Name = daemon.Name + "-" + node.Name
			pod.Spec.NodeName = node.Name
			r.add(
				&manifest.Object{
					Ref:    finding.Object{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name},
					Value:  &pod,
					Origin: daemonSets[j],
				},
			)
		}
	}
	r.state.Pools = append(r.state.Pools, pool)
}

// dealtNode makes one node of a pool, in the zone whose turn it is.
func dealtNode(template *corev1.Node, name string, zones []string, turn int) *corev1.Node {
	node := template.DeepCopy()
	node.Name = name
	if len(zones) > 0 {
		node.Labels[corev1.LabelTopologyZone] = zones[turn%len(zones)]
	}
	return node
}

func (r *reader) upgrade(e entry) *manifest.Upgrade {
	if !e.isSet() {
		return nil
	}
	upgrade := &manifest.Upgrade{MaxSurge: 1, MaxUnavailable: int(e.key("maxUnavailable").number())}
	if surge := e.key("maxSurge"); surge.isSet() {
		upgrade.MaxSurge = int(surge.number())
	}
	if upgrade.MaxSurge+upgrade.MaxUnavailable == 0 {
		r.refuse(e, "lets no node be replaced", "set maxSurge or maxUnavailable to 1 or more")
	}
	return upgrade
}

func (r *reader) checkPool(e entry, pool manifest.Pool, count int) {
	r.daemonPods += count * len(pool.Daemons)
	listed := e.key("nodes").size()
	switch {
	case count < listed:
		r.refuse(
			e.key("count"),
			fmt.Sprintf("is %d, but the pool lists %d nodes", count, listed),
			"remove the nodes that are gone, and their pods",
		)
	case pool.Listed && len(pool.Zones) > 0:
		r.refuse(e.key("nodes"), "is set beside the pool's zones", "give each node its zone instead")
	case pool.Name == "" && (!pool.Listed || count > listed || pool.Autoscaled || pool.Upgrade != nil):
		r.refuse(
			e,
			"has no name",
			"add one; only a pool that lists all its nodes, and has no maxCount or upgrade, needs none",
		)
	case pool.Name != "" && slices.ContainsFunc(r.state.Pools, func(other manifest.Pool) bool { return other.Name == pool.Name }):
		r.refuse(
			e.key("name"),
			fmt.Sprintf("is %s, as is that of an earlier pool", source.Quote(pool.Name)),
			"give each pool its own name",
		)
	case pool.MaxCount < count:
		r.refuse(
			e.key("maxCount"),
			fmt.Sprintf("is %d, which is below the count of %d", pool.MaxCount, count),
			"raise maxCount, or remove it",
		)
	case len(r.nodes)+count > MaxNodes:
		r.fail(e.tree.Locate(e.field.Key("count")), tooManyNodes, "lower the counts")
	case r.daemonPods > MaxDaemonPods:
		r.refuse(
			e.key("daemonSets"),
			fmt.Sprintf("brings the DaemonSet pods above the limit of %d", MaxDaemonPods),
			"join several DaemonSets into one entry",
		)
	}
}

func (r *reader) template(e entry) *corev1.Node {
	node := &corev1.Node{}
	node.Labels = r.labels(e.key("labels"))
	if hostname := e.key("labels").key(corev1.LabelHostname); hostname.isSet() {
		r.refuse(hostname, "would be the same on every node", "remove it; each node's hostname is its name")
	}
	node.Status.Allocatable = r.resources(e.key("allocatable"))
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	node.Spec.Taints = r.taints(e.key("taints"))
	completeNode(node)
	node.Status.Capacity = maps.Clone(node.Status.Allocatable)
	return node
}

// doubtUnits warns of sizes that no machine has. They are still read as they are written.
func (r *reader) doubtUnits(e entry, size corev1.ResourceList) {
	doubt := func(name, reading, unit string) {
		value := e.key(name)
		r.problems = append(
			r.problems,
			finding.Finding{
				Rule:     "quantity-suspicious",
				Severity: finding.Warning,
				Location: e.tree.Locate(value.field),
				Message: fmt.Sprintf(
					"%s is %s, which gives each node %s",
					value.field,
					value.text(),
					reading,
				),
				Remedy: "write " + strings.TrimRight(value.text(), "m") + unit,
			},
		)
	}
	cores := size.Cpu().Value()
	bytes := size.Memory().Value()
	const leastMemory, manyCores = 16 << 20, 500
	if bytes > 0 && bytes < leastMemory {
		doubt(
			"memory",
			text.Count(int(bytes), "byte")+" of memory",
			map[bool]string{true: "Gi", false: "Mi"}[bytes < 1000],
		)
	}
	if cores >= manyCores && bytes/cores < 256<<20 {
		doubt("cpu", fmt.Sprint(cores, " whole CPUs"), "m")
	}
}

// zones returns the zones to deal nodes round. It takes a zone that is given
// as a label off the template.
func (r *reader) zones(e entry, template *corev1.Node) []string {
	var zones []string
	for _, item := range e.key("zones").items() {
		r.checkLabel(item, corev1.LabelTopologyZone, item.text())
		zones = append(zones, item.text())
	}
	zone, labelled := template.Labels[corev1.LabelTopologyZone]
	if !labelled {
		return zones
	}
	if len(zones) > 0 {
		r.refuse(
			e.key("labels").key(corev1.LabelTopologyZone),
			"is set beside zones",
			"remove the label; zones sets it",
		)
	}
	delete(template.Labels, corev1.LabelTopologyZone)
	return []string{zone}
}

func (r *reader) taints(e entry) (taints []corev1.Taint) {
	for _, item := range e.items() {
		taints = append(taints, r.taint(item))
	}
	return taints
}

func (r *reader) taint(e entry) corev1.Taint {
	key := e.key("key").text()
	value := e.key("value").text()
	effect := e.key("effect").text()
	if effect == "" {
		key, effect, _ = strings.Cut(e.text(), ":")
		key, value, _ = strings.Cut(key, "=")
	}
	r.checkLabel(e, key, value)
	return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
}

// daemonPod makes the pod of a DaemonSet. It runs on its node already, so it
// tolerates everything.
func (r *reader) daemonPod(e entry, earlier []*corev1.Pod) *corev1.Pod {
	name := e.key("name").text()
	namespace := cmp.Or(e.key("namespace").text(), metav1.NamespaceSystem)
	if slices.ContainsFunc(
		earlier,
		func(pod *corev1.Pod) bool { return pod.Name == name && pod.Namespace == namespace },
	) {
		r.refuse(
			e.key("name"),
			fmt.Sprintf("is %s, which the pool already lists", source.Quote(name)),
			"list each DaemonSet once",
		)
	}
	container := corev1.Container{
		Name:      name,
		Resources: corev1.ResourceRequirements{Requests: r.resources(e.key("requests"))},
	}
	for _, item := range e.key("hostPorts").items() {
		container.Ports = append(container.Ports, r.hostPort(item))
	}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:      name,
			Namespace: namespace,
			Labels:    r.labels(e.key("labels")),
			OwnerReferences: []metav1.OwnerReference{
				{APIVersion: "apps/v1", Kind: "DaemonSet", Name: name, Controller: new(true)},
			},
		},
		Spec: corev1.PodSpec{
			Containers:  []corev1.Container{container},
			Priority:    new(e.key("priority").number()),
			Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
		},
		Status: corev1.PodStatus{Phase: corev1.PodRunning},
	}
}

func (r *reader) hostPort(e entry) corev1.ContainerPort {
	digits, protocol, _ := strings.Cut(e.text(), "/")
	port := e.number()
	if quoted, err := strconv.ParseInt(digits, 10, 32); port == 0 && err == nil {
		port = int32(quoted)
	}
	if port > math.MaxUint16 {
		r.refuse(e, fmt.Sprintf("is %d, but ports end at %d", port, math.MaxUint16), "correct the port")
	}
	return corev1.ContainerPort{
		ContainerPort: port,
		HostPort:      port,
		Protocol:      cmp.Or(corev1.Protocol(protocol), corev1.ProtocolTCP),
	}
}
