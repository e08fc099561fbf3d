//go:build differential

package generate

import (
	"slices"
	"strings"
)

// addTwoPools builds a case of the family drain, and puts a third of its nodes into a second pool.
func (b *builder) addTwoPools() {
	b.drain()
	for i, node := range b.nodes {
		pool := "general"
		if i%3 == 1 {
			pool = "spot"
		}
		node.Labels["eks.amazonaws.com/nodegroup"] = pool
	}
}

func (b *builder) poolUpgrade() string {
	b.addTwoPools()
	return "upgrade-pool=general"
}

func (b *builder) severalNodes() string {
	b.addTwoPools()
	var names []string
	for _, node := range some(b, 2, b.nodes...) {
		names = append(names, node.Name)
	}
	list := strings.Join(names, ",")
	return pick(b, "drain="+list, "drain="+list, "fail-node="+list, "remove-node="+list, "remove-pool=spot")
}

func (b *builder) chainedEvents() string {
	buildRollout := pick(b, b.deploymentRollout, b.statefulSetRollout, b.daemonSetRollout)
	buildRollout()
	node := b.anyNode().Name
	rollout := []string{"rollout"}
	removal := []string{"remove-node=" + node}
	b.racy = true
	b.then = pick(b, rollout, rollout, slices.Concat(removal, rollout), slices.Concat(rollout, removal))
	return pick(b, "fail-node=", "fail-node=", "drain=") + node
}
