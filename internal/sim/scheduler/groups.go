package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// group is the set of pods that are in every one of some scopes. Its counts
// follow each binding, so no selector is ever matched against a single pod.
type group struct {
	crowd
	scopes []*cluster.Scope
	// terms are those of any pod that select this group.
	terms []*carriedTerm
	// watchers are the PodInfos whose filters count this group.
	watchers []*PodInfo
}

// groupIndex matches groups with PodInfos, whichever comes first.
type groupIndex struct {
	cluster *cluster.Cluster
	byKey   map[string]*group
	// A group is filed under one label that its members must have, or under
	// the zero Label. A PodInfo is filed under each label that could be that.
	groups map[cluster.Label][]*group
	infos  map[cluster.Label][]*PodInfo
}

func newGroupIndex(c *cluster.Cluster) groupIndex {
	owners := len(c.Workloads) + len(c.Residents)
	return groupIndex{
		c,
		make(map[string]*group, owners),
		make(map[cluster.Label][]*group, owners),
		make(map[cluster.Label][]*PodInfo, 3*owners),
	}
}

func (x *groupIndex) enrol(p *PodInfo) {
	file := func(label cluster.Label) {
		x.infos[label] = append(x.infos[label], p)
		for _, g := range x.groups[label] {
			x.join(g, p)
		}
	}
	file(cluster.Label{})
	for key, value := range p.Labels {
		file(cluster.Label{Namespace: p.Namespace, Key: key, Value: value})
		file(cluster.Label{Key: key, Value: value})
	}
}

// join makes the PodInfo's pods members of the group, if it selects them.
func (x *groupIndex) join(g *group, p *PodInfo) {
	if slices.ContainsFunc(g.scopes, func(scope *cluster.Scope) bool { return !x.cluster.Selects(scope, p.Pod) }) {
		return
	}
	p.groups = append(p.groups, g)
	g.admit(p)
}

// group returns the one group for these scopes.
func (x *groupIndex) group(scopes ...*cluster.Scope) *group {
	var key string
	for _, scope := range scopes {
		key += scope.Identity()
	}
	if g := x.byKey[key]; g != nil {
		return g
	}
	g := &group{scopes: scopes}
	x.byKey[key] = g
	var rarest cluster.Label
	for _, anchor := range scopes[0].Anchors() {
		if len(x.infos[anchor]) <= len(x.infos[rarest]) {
			rarest = anchor
		}
	}
	x.groups[rarest] = append(x.groups[rarest], g)
	for _, p := range x.infos[rarest] {
		x.join(g, p)
	}
	return g
}
