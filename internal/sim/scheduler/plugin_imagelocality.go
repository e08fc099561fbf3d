package scheduler

import (
	"iter"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

var imageLocality = plugin{
	name:      "ImageLocality",
	weight:    1,
	dependsOn: onDomains,
	newHooks: func(s *Scheduler) hooks {
		p := newImageScores(s.cluster.Nodes)
		return hooks{preScore: p.preScore, score: p.score, exceptions: p.exceptions}
	},
}

// An image below the first size does not count. The second size, for each container, earns the top score.
const (
	smallImage = 23 << 20
	largeImage = 1000 << 20
)

// imageScores favours the nodes that already have a pod's images.
type imageScores struct {
	byName map[string]*image
	// byPod holds the scores that are not 0, by node index, and current those of the cycle's pod.
	byPod   map[*PodInfo]map[int]int
	current map[int]int
}

type image struct {
	size  int64
	nodes []int
}

func newImageScores(nodes []*cluster.Node) *imageScores {
	p := &imageScores{byName: map[string]*image{}, byPod: map[*PodInfo]map[int]int{}}
	for index, node := range nodes {
		for _, present := range node.Status.Images {
			for _, name := range present.Names {
				if p.byName[name] == nil {
					p.byName[name] = &image{size: min(present.SizeBytes, resources.Boundless)}
				}
				p.byName[name].nodes = append(p.byName[name].nodes, index)
			}
		}
	}
	return p
}

func (p *imageScores) preScore(c *cycle) bool {
	if len(p.byName) == 0 {
		return false
	}
	if p.byPod[c.pod.PodInfo] == nil {
		p.byPod[c.pod.PodInfo] = p.scoresFor(c.pod.Spec, len(c.cluster.Nodes))
	}
	p.current = p.byPod[c.pod.PodInfo]
	return len(p.current) > 0
}

func (p *imageScores) scoresFor(spec *corev1.PodSpec, nodes int) map[int]int {
	sizes := map[int]int64{}
	var enough int64
	for container := range podspec.Containers(spec) {
		enough += largeImage
		present := p.byName[withTag(container.Image)]
		if present == nil {
			continue
		}
		// An image that few nodes have counts less, or those nodes would draw every pod.
		share := float64(len(present.nodes)) / float64(nodes)
		for _, node := range present.nodes {
			sizes[node] += int64(float64(present.size) * share)
		}
	}
	scores := map[int]int{}
	for node, size := range sizes {
		if score := maxScore * (min(size, enough) - smallImage) / (enough - smallImage); score > 0 {
			scores[node] = int(score)
		}
	}
	return scores
}

func withTag(image string) string {
	if strings.LastIndex(image, ":") <= strings.LastIndex(image, "/") {
		return image + ":latest"
	}
	return image
}

func (p *imageScores) score(_ *cycle, candidates []candidate, scores []int) {
	for i, other := range candidates {
		scores[i] = p.current[other.node.Index]
	}
}

func (p *imageScores) exceptions(*cycle) iter.Seq[int] { return maps.Keys(p.current) }
