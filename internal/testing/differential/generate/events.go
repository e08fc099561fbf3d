//go:build differential

package generate

import "strings"

// pooled puts the nodes of a case with budgets into two pools.
func (b *builder) pooled() {
	b.drain()
	for i, node := range b.nodes {
		node.Labels["eks.amazonaws.com/nodegroup"] = map[bool]string{true: "general", false: "spot"}[i%3 != 1]
	}
}

func (b *builder) upgraded() string {
	b.pooled()
	return "upgrade-pool=general"
}

func (b *builder) several() string {
	b.pooled()
	var names []string
	for _, node := range some(b, 2, b.nodes...) {
		names = append(names, node.Name)
	}
	list := strings.Join(names, ",")
	return pick(b, "drain="+list, "drain="+list, "fail-node="+list, "remove-node="+list, "remove-pool=spot")
}

func (b *builder) chained() string {
	pick(b, b.deploymentRollout, b.statefulSetRollout, b.daemonSetRollout)()
	node := b.anyNode().Name
	b.racy, b.then = true, pick(
		b,
		[]string{"rollout"},
		[]string{"rollout"},
		[]string{"remove-node=" + node, "rollout"},
		[]string{"rollout", "remove-node=" + node},
	)
	return pick(b, "fail-node=", "fail-node=", "drain=") + node
}
