package scenario

import (
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// residents stands for the controller of some of the inventory's pods. All it
// knows is to replace a lost pod with a like one.
type residents struct {
	infos map[*cluster.Pod]*scheduler.PodInfo
}

func (s *Simulation) seatResidents() {
	for _, owner := range s.Cluster.Residents {
		for _, resident := range owner.Residents {
			started := simulatedStart
			if !resident.Started.IsZero() {
				started = max(resident.Started.Unix(), 1)
			}
			pod := s.seat(resident, s.Scheduler.Node(resident.Node), started)
			if pod.Resident = resident; resident.Unready {
				s.setReady(pod, false)
			}
		}
	}
	for _, node := range s.Scheduler.Nodes() {
		s.seatDaemons(node)
	}
}

// seatDaemons gives an added node the DaemonSet pods that its pool runs.
func (s *Simulation) seatDaemons(node *scheduler.Node) {
	for _, daemon := range node.Daemons {
		s.seat(daemon, node, 0)
	}
}

func (s *Simulation) seat(resident *cluster.Resident, node *scheduler.Node, started int64) *Pod {
	info := s.residentInfo(resident)
	run := s.runOf[resident.Owner]
	pod := s.create(run, run.current, info, 0)
	if run.Controller == cluster.DaemonSet {
		pod.Pin = node
	}
	s.bind(pod, node, started)
	return pod
}

func (s *Simulation) residentInfo(resident *cluster.Resident) *scheduler.PodInfo {
	run := s.runOf[resident.Owner]
	if run == nil {
		run = s.newRun(resident.Owner)
	}
	owner := run.controller.(*residents)
	if owner.infos[resident.Pod] == nil {
		if owner.infos == nil {
			owner.infos = map[*cluster.Pod]*scheduler.PodInfo{}
		}
		owner.infos[resident.Pod] = s.Scheduler.PodInfo(resident.Owner, resident.Pod)
	}
	return owner.infos[resident.Pod]
}

func (*residents) lost(s *Simulation, pod *Pod) {
	switch run := pod.Run; {
	case run.Controller == cluster.BarePod:
	case run.Controller == cluster.StatefulSet && pod.Terminating:
	case pod.Pin != nil && !pod.Pin.Live():
	default:
		replacement := s.create(run, run.current, pod.PodInfo, 0)
		replacement.Pin = pod.Pin
		s.Scheduler.Enqueue(&replacement.Pod)
	}
}

func (*residents) sync(*Simulation, *Run) {}

func (*residents) step(*Simulation, *Run) bool { return false }

func (*residents) desired(_ *Simulation, run *Run) int { return run.replicas }
