package scheduler

import "github.com/schedlint/schedlint/internal/sim/cluster"

func unschedulableReason(pod *cluster.Pod, node *cluster.Node, state State) Reason {
	if (node.Spec.Unschedulable || state == Cordoned) &&
		!cluster.Tolerates(pod.Spec.Tolerations, &cluster.CordonTaint) {
		return Unschedulable
	}
	return 0
}
