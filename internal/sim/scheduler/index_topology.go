package scheduler

import (
	"encoding/binary"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// noDomain is the domain of a node that lacks the key.
const noDomain = -1

// topology numbers the values of one label key.
type topology struct {
	key     string
	numbers map[string]int
	// domainOf is by node index.
	domainOf []int
	// perNode is set if each node has its own value. nodeOf then gives the node of a domain.
	perNode bool
	nodeOf  []*Node
	// unused are counts that can be borrowed.
	unused []*domainCounts
}

type topologies struct {
	all   []*topology
	byKey map[string]*topology
	// classes numbers the combinations of domains that nodes have.
	classes map[string]int
}

// newTopologies collects every key that a spread constraint or an affinity term has.
func newTopologies(c *cluster.Cluster) topologies {
	t := topologies{byKey: map[string]*topology{}, classes: map[string]int{}}
	t.register(corev1.LabelHostname)
	t.register(corev1.LabelTopologyZone)
	for _, profile := range c.Profiles() {
		for _, spread := range profile.DefaultSpreads {
			t.register(spread.TopologyKey)
		}
	}
	for _, w := range slices.Concat(c.Workloads, c.BaseWorkloads()) {
		t.registerKeysOf(w.Pod)
	}
	for _, owner := range c.ExistingWorkloads {
		for _, pod := range c.PodsOf(owner) {
			t.registerKeysOf(pod)
		}
	}
	for _, node := range slices.Concat(c.Nodes, c.TemplateNodes()) {
		for _, daemon := range node.Daemons {
			t.registerKeysOf(daemon.Pod)
		}
	}
	hostnames := map[string]bool{}
	for _, node := range c.Nodes {
		hostnames[node.Labels[corev1.LabelHostname]] = true
	}
	t.byKey[corev1.LabelHostname].perNode = len(hostnames) == len(c.Nodes)
	return t
}

func (t *topologies) registerKeysOf(pod *cluster.Pod) {
	for _, term := range pod.Terms {
		t.register(term.Key())
	}
	for _, spread := range pod.Spreads {
		t.register(spread.Key())
	}
}

func (t *topologies) register(key string) {
	if t.byKey[key] == nil {
		t.byKey[key] = &topology{key: key, numbers: map[string]int{}}
		t.all = append(t.all, t.byKey[key])
	}
}

// add numbers a new node's domains, and returns its topology class.
func (t *topologies) add(node *Node) int {
	var domains []byte
	for _, topology := range t.all {
		domain := topology.add(node)
		if topology.perNode && domain != noDomain {
			domain = 0 // It matters only that the node has the key.
		}
		domains = binary.AppendVarint(domains, int64(domain))
	}
	class, known := t.classes[string(domains)]
	if !known {
		class = len(t.classes)
		t.classes[string(domains)] = class
	}
	return class
}

func (t *topology) add(node *Node) int {
	value, labelled := node.Labels[t.key]
	domain, known := t.numbers[value]
	switch {
	case !labelled:
		domain = noDomain
	case !known:
		domain = len(t.numbers)
		t.numbers[value] = domain
		t.nodeOf = append(t.nodeOf, node)
	}
	t.domainOf = append(t.domainOf, domain)
	return domain
}

// labels reports whether the node has the key.
func (t *topology) labels(node int) bool { return t.domainOf[node] != noDomain }

// domainCounts holds a number for each domain of a topology. It is reused from pod
// to pod, and clearing it costs only as much as was written.
type domainCounts struct {
	*topology
	byDomain []int
	// touched lists the domains that have been written, and isTouched is by domain.
	touched   []int
	isTouched []bool
}

func (t *topology) borrow() *domainCounts {
	if len(t.unused) == 0 {
		t.unused = append(t.unused, &domainCounts{topology: t})
	}
	last := len(t.unused) - 1
	counts := t.unused[last]
	t.unused = t.unused[:last]
	for len(counts.byDomain) < len(t.numbers) {
		counts.byDomain = append(counts.byDomain, 0)
		counts.isTouched = append(counts.isTouched, false)
	}
	return counts
}

func (c *domainCounts) release() {
	for _, domain := range c.touched {
		c.byDomain[domain] = 0
		c.isTouched[domain] = false
	}
	c.touched = c.touched[:0]
	c.unused = append(c.unused, c)
}

// add adds to the node's domain, and reports whether it has one.
func (c *domainCounts) add(node, delta int) bool {
	domain := c.domainOf[node]
	if domain == noDomain {
		return false
	}
	if !c.isTouched[domain] {
		c.isTouched[domain] = true
		c.touched = append(c.touched, domain)
	}
	c.byDomain[domain] += delta
	return true
}

// at is the number for the node's domain, or 0 if it has none.
func (c *domainCounts) at(node int) int {
	if domain := c.domainOf[node]; domain != noDomain {
		return c.byDomain[domain]
	}
	return 0
}
