package scheduler

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	schedulerv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// fitScore is the score of NodeResourcesFit, by the strategy of the pod's profile.
func (s *Scheduler) fitScore(pod *cluster.Pod, slot int) int {
	if pod.Profile == nil || pod.Profile.Scoring == nil {
		return leastAllocated(pod, &s.loads[slot])
	}
	scoring := pod.Profile.Scoring
	node := s.bySlot[slot]
	var sum, weights int64
	for _, spec := range scoring.Resources {
		name := corev1.ResourceName(spec.Name)
		requested := node.Used.Get(name) + pod.Requests.Get(name)
		allocatable := node.Allocatable.Get(name)
		switch {
		case name == corev1.ResourceCPU:
			requested = node.scoredCPU + pod.ScoredCPU
		case name == corev1.ResourceMemory:
			requested = node.scoredMemory + pod.ScoredMemory
		case name != corev1.ResourceEphemeralStorage && pod.Requests.Get(name) == 0:
			continue
		}
		if allocatable == 0 {
			continue
		}
		score := min(requested, allocatable) * topScore / allocatable
		if scoring.Type == schedulerv1.LeastAllocated {
			score = int64(shareLeft(requested, allocatable))
		} else if scoring.Type == schedulerv1.RequestedToCapacityRatio {
			score = onShape(scoring.RequestedToCapacityRatio.Shape, score)
			if score == 0 {
				continue
			}
		}
		sum = sum + score*spec.Weight
		weights = weights + spec.Weight
	}
	if scoring.Type == schedulerv1.RequestedToCapacityRatio {
		return int(math.Round(float64(sum) / float64(max(weights, 1))))
	}
	return int(sum / max(weights, 1))
}

// onShape reads a score off the line through the points, whose own scores go up to 10.
func onShape(shape []schedulerv1.UtilizationShapePoint, utilization int64) int64 {
	const scale = topScore / 10
	before := shape[0]
	for _, point := range shape {
		if from, to := int64(before.Utilization), int64(point.Utilization); utilization <= to && from < to {
			return scale*int64(before.Score) + scale*int64(point.Score-before.Score)*max(utilization-from, 0)/(to-from)
		}
		before = point
	}
	return scale * int64(before.Score)
}
