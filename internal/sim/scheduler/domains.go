package scheduler

import "slices"

// domains says which nodes take part in a spread. The rules of one view share it if their participation is equal.
type domains struct {
	// states holds, by node index, those in which it does.
	states []State
	// count is how many domains took part in that epoch.
	count, epoch int
}

// findDomains must come before the rule is asked about any node.
func (c *cycle) findDomains(rule *spreadRule) {
	if rule.cachedDomains == nil {
		if c.view.domains[rule.participation] == nil {
			c.view.domains[rule.participation] = &domains{epoch: -1}
		}
		rule.cachedDomains = c.view.domains[rule.participation]
	}
	d := rule.cachedDomains
	for node := len(d.states); node < len(c.nodes); node++ {
		states := Ready | Cordoned | Unreachable
		if rule.honorsTaints {
			states = c.view.tolerated[node]
		}
		if !rule.ignoresAffinity && !c.view.selected[node] ||
			slices.ContainsFunc(rule.needs, func(t *topology) bool { return !t.labels(node) }) {
			states = 0
		}
		d.states = append(d.states, states)
	}
}

// takesPart reports whether a node and its pods count under a rule.
func (c *cycle) takesPart(rule *spreadRule, node int) bool {
	return rule.cachedDomains.states[node]&c.states[node] != 0 &&
		(c.pod.Pin == nil || rule.ignoresAffinity || c.pod.Pin.Index == node)
}

func (c *cycle) countDomains(rule *spreadRule) int {
	if c.pod.Pin != nil && !rule.ignoresAffinity {
		return 1
	}
	d := rule.cachedDomains
	if d.epoch != c.epoch || c.exhaustive {
		seen := rule.topology.borrow()
		for node := range c.nodes {
			if c.takesPart(rule, node) {
				seen.add(node, 1)
			}
		}
		d.count = len(seen.touched)
		d.epoch = c.epoch
		seen.release()
	}
	return d.count
}
