package scheduler

// crowd is the pods of some PodInfos. While those are few, their own tallies
// are read, which spares each binding the upkeep of another.
type crowd struct {
	infos []*PodInfo
	// pooled is nil up to mostUnpooled of them.
	pooled *tally
}

const mostUnpooled = 4

func (c *crowd) admit(p *PodInfo) {
	joining := []*PodInfo{p}
	c.infos = append(c.infos, p)
	if len(c.infos) <= mostUnpooled {
		return
	} else if c.pooled == nil {
		c.pooled, joining = &tally{}, c.infos
	}
	for _, info := range joining {
		info.pools = append(info.pools, c.pooled)
		for _, pods := range info.placed.entries {
			c.pooled.add(pods)
		}
	}
}

// tallies yields the pods by node. A node may come more than once.
func (c *crowd) tallies(yield func([]presence) bool) {
	if c.pooled != nil {
		yield(c.pooled.entries)
		return
	}
	for _, info := range c.infos {
		if !yield(info.placed.entries) {
			return
		}
	}
}
