package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var nodeVolumeLimits = plugin{
	name: "NodeVolumeLimits",
	reasons: []reasonInfo{
		{reason: TooManyVolumes, event: "node(s) exceed max volume count", clause: "can attach no more volumes"},
	},
	canBeDisabled: true,
	dependsOn:     onNodePods,
	newHooks: func(s *Scheduler) hooks {
		hasLimit := func(node *cluster.Node) bool { return len(node.AttachLimits) > 0 }
		anyLimit := slices.ContainsFunc(s.cluster.Nodes, hasLimit) ||
			slices.ContainsFunc(s.cluster.TemplateNodes(), hasLimit)
		return hooks{
			preFilter: func(c *cycle) bool { return anyLimit && len(c.pod.Mounts) > 0 },
			filter:    filterAttachLimits,
		}
	},
}

func filterAttachLimits(c *cycle, node *Node) Reason {
	for driver, limit := range node.AttachLimits {
		mayExceed := node.mounts+len(c.pod.Mounts) > limit
		if mayExceed && exceedsAttachLimit(c.pod, node, driver, limit) {
			return TooManyVolumes
		}
	}
	return 0
}

// exceedsAttachLimit counts a volume once, however many of the node's pods use it.
func exceedsAttachLimit(pod *Pod, node *Node, driver string, limit int) bool {
	attached := map[finding.Object]bool{}
	attach := func(pod *Pod) (added int) {
		for _, mount := range pod.Mounts {
			if mount.CountsAgainstLimitOf(driver) && (mount.Ephemeral || !attached[mount.Ref]) {
				attached[mount.Ref] = true
				added++
			}
		}
		return added
	}
	existing := 0
	for _, other := range node.Pods {
		existing += attach(other)
	}
	added := attach(pod)
	return added > 0 && existing+added > limit
}
