package scheduler

func (c *cycle) portReason(held occupancy) Reason {
	if len(c.pod.Ports) == 0 {
		return 0
	}
	for _, other := range held.portHolders {
		if own, _ := c.pod.Clash(other.Pod); own != nil {
			return PortsTaken
		}
	}
	return 0
}
