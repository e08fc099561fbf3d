package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
)

func (c *cycle) attachReason(node *Node) Reason {
	if c.claims.limited {
		for driver, limit := range node.AttachLimits {
			if node.mounts+len(c.pod.Mounts) > limit && c.exceeds(node, driver, limit) {
				return TooManyVolumes
			}
		}
	}
	return 0
}

// exceeds counts a volume once, however many of the node's pods use it.
func (c *cycle) exceeds(node *Node, driver string, limit int) bool {
	attached := map[finding.Object]bool{}
	count := 0
	add := func(pod *Pod) {
		for _, mount := range pod.Mounts {
			if mount.AttachedBy(driver) && (mount.Ephemeral || !attached[mount.Ref]) {
				attached[mount.Ref], count = true, count+1
			}
		}
	}
	for _, other := range node.Pods {
		if !slices.Contains(c.claims.gone, other) {
			add(other)
		}
	}
	before := count
	add(c.pod)
	return count > before && count > limit
}
