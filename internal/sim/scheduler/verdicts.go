package scheduler

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// Verdicts shows, for each node, the filter that refuses it or its scores. A pod
// that is bound is judged as if it had yet to be placed.
func (s *Scheduler) Verdicts(pod *Pod) []outcome.NodeVerdict {
	if node := pod.Node; node != nil {
		place := s.detach(pod)
		s.plugins.unreserve(pod)
		defer s.plugins.reserve(pod, node)
		defer s.attach(pod, node, place)
	}
	chosen := s.Choose(pod)
	c := s.begin(pod)
	defer c.end()
	c.preScore()
	c.shortlist = c.shortlist[:0]
	c.listAll()

	verdicts := make([]outcome.NodeVerdict, len(c.shortlist))
	verdictOf := map[*Node]*outcome.NodeVerdict{}
	for i, listed := range c.shortlist {
		verdicts[i] = outcome.NodeVerdict{Node: listed.node.Name, Chosen: listed.node == chosen}
		verdictOf[listed.node] = &verdicts[i]
		if reason := cmp.Or(s.Withheld(pod), c.filter(listed.node)); reason != 0 {
			refused := c.refusalFor(reason)
			verdicts[i].Filter = refused.plugin.name
			verdicts[i].Reasons = refused.appendTexts(c, listed.node, nil)
		}
	}
	if feasible := c.feasible(c.shortlist); len(feasible) > 0 && s.Withheld(pod) == 0 {
		c.addScores(feasible, verdictOf)
	}
	return verdicts
}

func (c *cycle) addScores(feasible []candidate, verdictOf map[*Node]*outcome.NodeVerdict) {
	for _, p := range c.plugins.scorers {
		scores := make([]int, len(feasible))
		if slices.Contains(c.scorers, p) {
			scores = c.scoresOf(p, feasible)
		} else if p.isRarelyScored {
			continue
		}
		weight := c.view.byPlugin[p.index].weight
		for i, scored := range feasible {
			verdict := verdictOf[scored.node]
			verdict.Scores = append(verdict.Scores, outcome.Score{Plugin: p.name, Score: scores[i], Weight: weight})
			verdict.Total += weight * scores[i]
		}
	}
}
