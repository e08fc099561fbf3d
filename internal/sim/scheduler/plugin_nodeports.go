package scheduler

var nodePorts = plugin{
	name: "NodePorts",
	reasons: []reasonInfo{{
		reason: PortsTaken,
		event:  "node(s) didn't have free ports for the requested pod ports",
		clause: "already uses its host port",
	}},
	dependsOn: onNodePods,
	newHooks:  func(*Scheduler) hooks { return hooks{preFilter: hasHostPorts, filter: filterPorts} },
}

func hasHostPorts(c *cycle) bool { return len(c.pod.Ports) > 0 }

func filterPorts(c *cycle, node *Node) Reason {
	if node.podsWithPorts == 0 {
		return 0
	}
	for _, other := range node.Pods {
		if own, _ := c.pod.Clash(other.Pod); own != nil {
			return PortsTaken
		}
	}
	return 0
}
