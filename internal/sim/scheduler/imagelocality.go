package scheduler

import (
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// Images below the first size do not count; the second, for each container,
// earns the top score.
const (
	smallImage = 23 << 20
	largeImage = 1000 << 20
)

// imageIndex lists, by image name, the nodes that have the image.
type imageIndex map[string]*image

type image struct {
	size  int64
	nodes []int
}

func newImageIndex(nodes []*cluster.Node) imageIndex {
	index := imageIndex{}
	for i, node := range nodes {
		for _, present := range node.Status.Images {
			for _, name := range present.Names {
				if index[name] == nil {
					index[name] = &image{size: min(present.SizeBytes, cluster.Boundless)}
				}
				index[name].nodes = append(index[name].nodes, i)
			}
		}
	}
	return index
}

// imageScores holds the scores that are not zero, by node index.
func (s *Scheduler) imageScores(p *PodInfo) map[int]int {
	if p.cachedImages != nil || len(s.images) == 0 {
		return p.cachedImages
	}
	sums := map[int]int64{}
	containers := int64(0)
	for container := range cluster.Containers(p.Spec) {
		containers++
		if present := s.images[withTag(container.Image)]; present != nil {
			// An image that few nodes have counts less, or they would draw every pod.
			share := float64(len(present.nodes)) / float64(len(s.cluster.Nodes))
			for _, node := range present.nodes {
				sums[node] += int64(float64(present.size) * share)
			}
		}
	}
	p.cachedImages = map[int]int{}
	for node, sum := range sums {
		most := largeImage * containers
		if score := topScore * (min(sum, most) - smallImage) / (most - smallImage); score > 0 {
			p.cachedImages[node] = int(score)
		}
	}
	return p.cachedImages
}

func withTag(image string) string {
	if strings.LastIndex(image, ":") <= strings.LastIndex(image, "/") {
		return image + ":latest"
	}
	return image
}

func scoreImages(c *cycle, feasible []candidate, plugin int) {
	if scores := c.imageScores(c.pod.PodInfo); len(scores) > 0 {
		for i := range feasible {
			feasible[i].scores[plugin] = scores[feasible[i].node.Index]
		}
	}
}
