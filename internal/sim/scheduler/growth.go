package scheduler

import "github.com/schedlint/schedlint/internal/sim/cluster"

// WouldFit reports whether a pod could be placed on a spare node once that is
// added and runs the given DaemonSet pods.
func (s *Scheduler) WouldFit(pod *Pod, spare *Node, daemons []*Pod) bool {
	if pod.Spec.NodeName != "" || !s.WouldWelcome(pod.PodInfo, spare) {
		return false
	}
	var used cluster.Resources
	for _, daemon := range daemons {
		used.Add(&daemon.Requests, 1)
	}
	s.setState(spare, Ready)
	defer s.setState(spare, Absent)
	c := s.begin(pod)
	defer c.end()
	for _, daemon := range daemons {
		visiting := *daemon
		visiting.Node = spare
		c.adjust(&visiting, 1)
	}
	return c.filterWith(spare, occupancy{&used, daemons}) == 0
}

// WelcomesShape is Welcomes for a node that an autoscaler could add.
func (s *Scheduler) WelcomesShape(p *PodInfo, shape *cluster.Node) bool {
	return s.SelectsShape(p, shape) && p.Untolerated(shape.Spec.Taints) == nil
}

// SelectsShape is Selects for a node that an autoscaler could add.
func (s *Scheduler) SelectsShape(p *PodInfo, shape *cluster.Node) bool {
	v := s.viewOf(p)
	return v.selects(shape) && v.added.selects(shape)
}
