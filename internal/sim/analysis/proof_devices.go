package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// deviceBound fills the devices that the fixed pods leave with the claims of a workload's pods.
func (a *Analysis) deviceBound(w *cluster.Workload, candidates []candidateNode) Cause {
	s := a.sim.Scheduler
	network := s.Allocator().Unused(a.cluster.Devices.Network)
	cause := Cause{Reason: DevicesTaken, Claim: &w.Pod.Devices.Claims[0]}
	most := sumOver(candidates, func(node candidateNode) int {
		local := a.fixed.devicesLeftOn(s, node.Node)
		pods := devices.Unlimited
		for _, claim := range s.ClaimsToAllocate(w.Pod, node.Node) {
			for _, request := range claim.Requests {
				if served := request.MostPods(local, network); served < pods && !claim.IsShared() {
					pods = served
					cause.Claim = claim
					cause.Request = request
				}
			}
		}
		// A pod that runs may have its devices from an earlier version of the template.
		return max(pods, node.staying)
	})
	cause.Bound = &Bound{MaxPods: most}
	return cause
}

// addClaims counts as fixed the devices of a node's own that some claims of the inventory have.
func (f *fixedPods) addClaims(claims []*devices.Recorded) {
	for _, claim := range claims {
		if !slices.Contains(f.claimsOn[claim.Node], claim) {
			f.claimsOn[claim.Node] = append(f.claimsOn[claim.Node], claim)
		}
	}
}

func (f *fixedPods) devicesLeftOn(s *scheduler.Scheduler, node *cluster.Node) *devices.Stock {
	var uses []*devices.Use
	for _, claim := range f.claimsOn[node.Name] {
		uses = append(uses, claim.Local...)
	}
	return s.Allocator().Taking(s.Allocator().Unused(node.Devices), uses)
}
