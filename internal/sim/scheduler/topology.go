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
	// nodeOf is by domain. It is kept for a key that is unique to each node.
	nodeOf  []*Node
	perNode bool
	spare   []*counts
}

type topologies struct {
	all        []*topology
	byKey      map[string]*topology
	likenesses map[string]int
}

// newTopologies collects every key that a pod can spread or cluster by.
func newTopologies(c *cluster.Cluster) topologies {
	t := topologies{byKey: map[string]*topology{}, likenesses: map[string]int{}}
	t.register(corev1.LabelHostname)
	t.register(corev1.LabelTopologyZone)
	for _, profile := range c.Profiles() {
		for _, spread := range profile.DefaultSpreads {
			t.register(spread.TopologyKey)
		}
	}
	registerPod := func(pod *cluster.Pod) {
		for _, term := range pod.Terms {
			t.register(term.Key())
		}
		for _, spread := range pod.Spreads {
			t.register(spread.Key())
		}
	}
	for _, w := range slices.Concat(c.Workloads, c.Formers()) {
		registerPod(w.Pod)
	}
	for _, owner := range c.Residents {
		for _, pod := range c.PodsOf(owner) {
			registerPod(pod)
		}
	}
	hostnames := map[string]bool{}
	for _, node := range slices.Concat(c.Nodes, c.Shapes()) {
		for _, daemon := range node.Daemons {
			registerPod(daemon.Pod)
		}
	}
	for _, node := range c.Nodes {
		hostnames[node.Labels[corev1.LabelHostname]] = true
	}
	t.byKey[corev1.LabelHostname].perNode = len(hostnames) == len(c.Nodes)
	return t
}

func (t *topologies) register(key string) {
	if t.byKey[key] == nil {
		t.byKey[key] = &topology{key: key, numbers: map[string]int{}}
		t.all = append(t.all, t.byKey[key])
	}
}

// add numbers a new node's domains, and returns its likeness.
func (t *topologies) add(node *Node) int {
	var signature []byte
	for _, topology := range t.all {
		domain := topology.add(node)
		if topology.perNode {
			domain = min(domain, 0)
		}
		signature = binary.AppendVarint(signature, int64(domain))
	}
	likeness, known := t.likenesses[string(signature)]
	if !known {
		likeness = len(t.likenesses)
		t.likenesses[string(signature)] = likeness
	}
	return likeness
}

func (t *topology) add(node *Node) int {
	domain := noDomain
	if value, labelled := node.Labels[t.key]; labelled {
		var known bool
		domain, known = t.numbers[value]
		if !known {
			domain = len(t.numbers)
			t.numbers[value] = domain
			t.nodeOf = append(t.nodeOf, node)
		}
	}
	t.domainOf = append(t.domainOf, domain)
	return domain
}

// counts holds a number for each domain of a topology. It is reused from pod
// to pod, and clearing it costs only as much as was written.
type counts struct {
	*topology
	byDomain []int
	written  []bool
	touched  []int
}

func (t *topology) borrow() *counts {
	if len(t.spare) == 0 {
		t.spare = append(t.spare, &counts{topology: t})
	}
	c := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	for len(c.byDomain) < len(t.numbers) {
		c.byDomain = append(c.byDomain, 0)
		c.written = append(c.written, false)
	}
	return c
}

func (c *counts) release() {
	for _, domain := range c.touched {
		c.byDomain[domain], c.written[domain] = 0, false
	}
	c.touched = c.touched[:0]
	c.spare = append(c.spare, c)
}

// add adds to the node's domain, and reports whether it has one.
func (c *counts) add(node, delta int) bool {
	domain := c.domainOf[node]
	if domain == noDomain {
		return false
	}
	if !c.written[domain] {
		c.written[domain] = true
		c.touched = append(c.touched, domain)
	}
	c.byDomain[domain] += delta
	return true
}

// at is the number for the node's domain, or 0 if it has none.
func (c *counts) at(node int) int {
	if domain := c.domainOf[node]; domain != noDomain {
		return c.byDomain[domain]
	}
	return 0
}

func (t *topology) labels(node int) bool { return t.domainOf[node] != noDomain }
