package scheduler

import (
	"math"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var balancedAllocation = plugin{
	name:      "NodeResourcesBalancedAllocation",
	weight:    1,
	dependsOn: onResources,
	newHooks:  func(*Scheduler) hooks { return hooks{score: scoreBalance} },
}

// scoreBalance leaves out the candidates whose total starts with the cached score.
func scoreBalance(c *cycle, candidates []candidate, scores []int) {
	for i, other := range candidates {
		if other.cachedFit == noFit {
			scores[i] = c.balanceScore(c.pod.Pod, other.node.slot)
		}
	}
}

// relativeBalanceSince is the first Kubernetes version that scores the change in a
// node's balance, and not the balance itself.
const relativeBalanceSince kube.Version = 36

// balanceScore favours the node whose CPU and memory would be equally full.
func (s *Scheduler) balanceScore(pod *cluster.Pod, slot int) int {
	if pod.Requests.CPU == 0 && pod.Requests.Memory == 0 {
		return 0
	}
	l := &s.loads[slot]
	after := l.balance(l.usedCPU+pod.Requests.CPU, l.usedMemory+pod.Requests.Memory)
	if s.cluster.Version < relativeBalanceSince {
		return after
	}
	const half = maxScore / 2
	before := l.balance(l.usedCPU, l.usedMemory)
	return half + (half+after-before)/2
}

func (l *load) balance(cpu, memory int64) int {
	if l.cpu == 0 || l.memory == 0 {
		return maxScore
	}
	cpuShare := float64(min(cpu, l.cpu)) / float64(l.cpu)
	memoryShare := float64(min(memory, l.memory)) / float64(l.memory)
	return int((1 - math.Abs((cpuShare-memoryShare)/2)) * maxScore)
}
