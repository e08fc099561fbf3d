package scheduler

import (
	"github.com/schedlint/schedlint/internal/manifest"
)

// topScore is the highest score of one plugin.
const topScore = 100

// scorers are the default score plugins and their weights. Each writes a score
// from 0 to topScore for every feasible node.
var scorers = [7]struct {
	name   string
	weight int
}{
	{"TaintToleration", 3},
	{"NodeAffinity", 2},
	{"PodTopologySpread", 2},
	{"InterPodAffinity", 2},
	{"NodeResourcesFit", 1},
	{"NodeResourcesBalancedAllocation", 1},
	{"ImageLocality", 1},
}

// The places of the two plugins that score resources.
const fitPlugin, balancePlugin = 4, 5

func weightsOf(profile *manifest.Profile) (weights [len(scorers)]int) {
	for i, scorer := range scorers {
		weights[i] = scorer.weight
		if profile != nil {
			if weight, stated := profile.Weights[scorer.name]; stated {
				weights[i] = weight
			}
		}
	}
	return weights
}

// prepareScores counts what the score plugins need. It comes before the
// shortlist, which must see every count.
func (c *cycle) prepareScores() {
	c.prepareSoftSpread()
	c.preparePreferences()
}

func (c *cycle) score(feasible []candidate) {
	for plugin, score := range [len(scorers)]func(*cycle, []candidate, int){
		scoreTaints, scoreNodeAffinity, scoreSpread, scorePreferences, scoreFit, scoreBalanced, scoreImages,
	} {
		score(c, feasible, plugin)
	}
	weights := &c.pod.weights
	for i := range feasible {
		total := max(int(feasible[i].cached)-1, 0)
		for plugin, score := range &feasible[i].scores {
			total += weights[plugin] * score
		}
		feasible[i].total = total
	}
}

// scaleToHighest scores raw values, by node index, as a share of the highest.
func scaleToHighest(feasible []candidate, plugin int, raw []int32) {
	highest := 0
	for i := range feasible {
		highest = max(highest, int(raw[feasible[i].node.Index]))
	}
	if highest == 0 {
		return
	}
	for i := range feasible {
		feasible[i].scores[plugin] = topScore * int(raw[feasible[i].node.Index]) / highest
	}
}
