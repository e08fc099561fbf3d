package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/kube"
)

// unnamedNodesSince is the first Kubernetes version whose message counts the nodes
// that a pod does not name, if it names some.
const unnamedNodesSince kube.Version = 32

// Message returns the sentence that a Pending pod's events would show.
func (s *Scheduler) Message(pod *Pod) string {
	if reason := s.Withheld(pod); reason != 0 {
		_, event := s.plugins.find(reason)
		return event
	}
	if name := pod.Spec.NodeName; name != "" {
		return fmt.Sprintf("the pod names node %s, which is not there or is full.", name)
	}
	c := s.begin(pod)
	defer c.end()
	nodes := 0
	for _, state := range s.states {
		if state != Absent {
			nodes++
		}
	}
	if nodes == 0 {
		return "no nodes available to schedule pods"
	}
	why := c.rejection()
	if why == "" {
		why = strings.Join(c.countRefusals(), ", ")
	}
	return fmt.Sprintf("0/%d nodes are available: %s.", nodes, why)
}

func (c *cycle) rejection() string {
	for _, p := range c.plugins.all {
		if p.rejection == nil {
			continue
		}
		if why := p.rejection(c); why != "" {
			return why
		}
	}
	return ""
}

// countRefusals gives entries such as "3 Insufficient cpu", sorted as strings, as the scheduler does.
func (c *cycle) countRefusals() (entries []string) {
	counts := map[string]int{}
	var texts []string
	var current refusal
	for _, node := range c.bySlot {
		if node.state == Absent {
			continue
		}
		reason := c.filter(node)
		if reason == 0 || reason == NotNamed && c.cluster.Version < unnamedNodesSince {
			continue
		}
		// Neighbours are mostly refused by the same plugin.
		if reason != current.reason {
			current = c.refusalFor(reason)
		}
		texts = current.appendTexts(c, node, texts[:0])
		for _, text := range texts {
			counts[text]++
		}
	}
	for text, count := range counts {
		entries = append(entries, fmt.Sprintf("%d %s", count, text))
	}
	slices.Sort(entries)
	return entries
}

// refusal is a reason with the plugin that gives it.
type refusal struct {
	reason Reason
	plugin *instance
	event  string
}

func (c *cycle) refusalFor(reason Reason) refusal {
	p, event := c.plugins.find(reason)
	return refusal{reason: reason, plugin: p, event: event}
}

func (r refusal) appendTexts(c *cycle, node *Node, texts []string) []string {
	if r.plugin.describe != nil {
		return r.plugin.describe(c, node, texts)
	}
	return append(texts, r.event)
}
