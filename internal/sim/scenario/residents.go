package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// residents stands for the controller of some of the inventory's pods. All it
// knows is to replace a lost pod with a like one.
type residents struct{}

func (s *Simulation) seatResidents() {
	owners := s.Cluster.ExistingWorkloads
	if s.Cluster.Live {
		owners = s.Cluster.Workloads
	}
	count := 0
	for _, owner := range owners {
		count += len(owner.ExistingPods)
	}
	s.pods = make([]*Pod, 0, count*3/2)
	s.residentInfos = make(map[*cluster.Pod]*scheduler.PodInfo, len(owners))
	for _, owner := range owners {
		for _, resident := range owner.ExistingPods {
			if resident.Waits() {
				s.queue(resident)
				continue
			}
			started := simulatedStart
			if !resident.Started.IsZero() {
				started = max(resident.Started.Unix(), 1)
			}
			pod := s.seat(resident, s.Scheduler.Node(resident.Node), started)
			pod.Existing = resident
			if resident.Unready {
				s.setReady(pod, false)
			}
		}
		if run := s.runOf[owner]; owner.Live {
			s.States = append(s.States, run)
			run.current.info = s.residentInfos[owner.Pod]
		}
	}
	for _, node := range s.Scheduler.Nodes() {
		s.seatDaemons(node)
	}
}

// queue lets a Pending pod of a dump wait again.
func (s *Simulation) queue(resident *cluster.ExistingPod) {
	info := s.residentInfo(resident)
	run := s.runOf[resident.Owner]
	pin := s.Scheduler.Node(resident.MeantFor())
	if resident.Withheld() == "" && (pin != nil || run.Controller != cluster.DaemonSet) {
		pod := s.create(run, run.current, info, 0)
		pod.Existing, pod.Pin = resident, pin
		s.Scheduler.Enqueue(&pod.Pod)
	}
}

// Remake replaces some of a live workload's pods by edited ones, and lets the cluster settle.
func (s *Simulation) Remake(run *WorkloadState, picks func(*Pod) bool, edit func(*cluster.Pod)) {
	infos := map[*scheduler.PodInfo]*scheduler.PodInfo{}
	for _, pod := range slices.Collect(run.Pods()) {
		if !picks(pod) || pod.Node != nil && !pod.Node.Live() {
			continue
		}
		if infos[pod.PodInfo] == nil {
			infos[pod.PodInfo] = s.Scheduler.PodInfo(run.Workload, pod.Edited(edit))
		}
		s.remove(pod)
		remade := s.create(run, run.current, infos[pod.PodInfo], 0)
		remade.Pin = pod.Pin
		s.Scheduler.Enqueue(&remade.Pod)
	}
	s.settle()
}

// seatDaemons gives an added node the DaemonSet pods that its pool runs.
func (s *Simulation) seatDaemons(node *scheduler.Node) {
	for _, daemon := range node.Daemons {
		s.seat(daemon, node, 0)
	}
}

func (s *Simulation) seat(resident *cluster.ExistingPod, node *scheduler.Node, started int64) *Pod {
	info := s.residentInfo(resident)
	run := s.runOf[resident.Owner]
	pod := s.create(run, run.current, info, 0)
	if run.Controller == cluster.DaemonSet {
		pod.Pin = node
	}
	s.bind(pod, node, started)
	return pod
}

func (s *Simulation) residentInfo(resident *cluster.ExistingPod) *scheduler.PodInfo {
	info := s.residentInfos[resident.Pod]
	if info == nil {
		if s.runOf[resident.Owner] == nil {
			s.newRun(resident.Owner)
		}
		info = s.Scheduler.PodInfo(resident.Owner, resident.Pod)
		s.residentInfos[resident.Pod] = info
	}
	return info
}

func (residents) lost(s *Simulation, pod *Pod) {
	switch run := pod.Owner; {
	case run.Controller == cluster.BarePod:
	case run.Controller == cluster.StatefulSet && pod.Terminating:
	case pod.Pin != nil && !pod.Pin.Live():
	default:
		replacement := s.create(run, run.current, pod.PodInfo, 0)
		replacement.Pin = pod.Pin
		s.Scheduler.Enqueue(&replacement.Pod)
	}
}

func (residents) sync(*Simulation, *WorkloadState) {}

func (residents) step(*Simulation, *WorkloadState) bool { return false }

func (residents) desired(_ *Simulation, run *WorkloadState) int { return run.replicas }
