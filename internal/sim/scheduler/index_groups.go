package scheduler

import (
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// group is the pods that some selectors all match. Its counts follow each
// binding, so no selector is ever matched against a single pod.
type group struct {
	podCounts
	scopes []*selectors.Scope
	// terms are the affinity terms, of any pod, that select this group.
	terms []*sharedTerm
	// watchers are the PodInfos whose filters count this group.
	watchers []*PodInfo
}

// groupIndex matches groups with PodInfos, whichever comes first.
type groupIndex struct {
	cluster *cluster.Cluster
	byKey   map[string]*group
	// A group is filed under one label that its members must have, or else under the
	// zero Label. A PodInfo is filed under each of its labels, and under the zero one.
	groups map[selectors.Label][]*group
	infos  map[selectors.Label][]*PodInfo
}

func newGroupIndex(c *cluster.Cluster) groupIndex {
	owners := len(c.Workloads) + len(c.ExistingWorkloads)
	return groupIndex{
		cluster: c,
		byKey:   make(map[string]*group, owners),
		groups:  make(map[selectors.Label][]*group, owners),
		infos:   make(map[selectors.Label][]*PodInfo, 3*owners),
	}
}

func (x *groupIndex) add(p *PodInfo) {
	x.file(p, selectors.Label{})
	for key, value := range p.Labels {
		x.file(p, selectors.Label{Namespace: p.Namespace, Key: key, Value: value})
		x.file(p, selectors.Label{Key: key, Value: value})
	}
}

func (x *groupIndex) file(p *PodInfo, label selectors.Label) {
	x.infos[label] = append(x.infos[label], p)
	for _, g := range x.groups[label] {
		x.joinIfSelected(g, p)
	}
}

func (x *groupIndex) joinIfSelected(g *group, p *PodInfo) {
	if lists.All(g.scopes, func(scope *selectors.Scope) bool { return x.cluster.Selects(scope, p.Pod) }) {
		p.groups = append(p.groups, g)
		g.add(p)
	}
}

// group returns the one group for these scopes.
func (x *groupIndex) group(scopes ...*selectors.Scope) *group {
	var key string
	for _, scope := range scopes {
		key += scope.Identity()
	}
	if g := x.byKey[key]; g != nil {
		return g
	}
	g := &group{scopes: scopes}
	x.byKey[key] = g
	var rarest selectors.Label
	for _, label := range scopes[0].RequiredLabels() {
		if len(x.infos[label]) <= len(x.infos[rarest]) {
			rarest = label
		}
	}
	x.groups[rarest] = append(x.groups[rarest], g)
	for _, p := range x.infos[rarest] {
		x.joinIfSelected(g, p)
	}
	return g
}

// podCounts counts the pods of some PodInfos by node. While the PodInfos are few, their
// own tallies are read, which spares each binding the upkeep of one more.
type podCounts struct {
	members []*PodInfo
	// pooled is nil for up to mostUnpooled members.
	pooled *tally
}

const mostUnpooled = 4

func (c *podCounts) add(p *PodInfo) {
	c.members = append(c.members, p)
	switch {
	case c.pooled != nil:
		c.pool(p)
	case len(c.members) > mostUnpooled:
		c.pooled = &tally{}
		for _, member := range c.members {
			c.pool(member)
		}
	}
}

func (c *podCounts) pool(p *PodInfo) {
	p.pooledIn = append(p.pooledIn, c.pooled)
	for _, entry := range p.placed.entries {
		c.pooled.add(entry)
	}
}

// tallies yields the pods by node. A node may come more than once.
func (c *podCounts) tallies(yield func([]nodeCount) bool) {
	if c.pooled != nil {
		yield(c.pooled.entries)
		return
	}
	for _, member := range c.members {
		if !yield(member.placed.entries) {
			return
		}
	}
}
