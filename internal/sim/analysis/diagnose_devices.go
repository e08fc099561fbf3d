package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

func hasObstacle(mount storage.Mount) bool { return mount.Obstacle != nil }

// isWithoutClaims reports whether the pod's claims fail as a whole, and not on some nodes.
func (d *diagnoser) isWithoutClaims() bool {
	isRejected := len(d.usable) > 0 && areAllRefusedFor(d.usable, scheduler.ClaimRejected)
	return isRejected || d.pod.AwaitsClaim || d.pod.Devices.Blocker() != nil
}

func (d *diagnoser) claimReason() Reason {
	if d.Undefined = d.pod.Devices.Blocker(); d.Undefined != nil {
		return ClaimUndefined
	}
	if d.pod.AwaitsClaim {
		charge, clause := d.sim.ClaimOverQuota(d.pod)
		d.Quota = charge.Limit
		d.Clause = clause
		return ClaimOverQuota
	}
	d.Claim = &d.pod.Devices.Claims[0]
	_, d.Clause, _ = strings.Cut(strings.TrimSuffix(d.sim.Scheduler.Message(&d.pod.Pod), "."), ": ")
	d.findFailure(slices.Concat(d.withRoom, d.usable))
	return AllocationFails
}

// findFailure notes the first selector that fails on a device which one of the nodes can reach.
func (d *diagnoser) findFailure(nodes []scheduler.Obstacles) {
	for _, o := range nodes {
		for _, claim := range d.sim.Scheduler.ClaimsToAllocate(d.pod.Pod.Pod, o.Node.Node) {
			d.Failure = cmp.Or(claim.FailureOn(o.Node.Devices), claim.FailureOn(d.sim.Cluster.Devices.Network))
			if d.Failure != nil {
				d.Claim = claim
				d.Node = o.Node.Node
				return
			}
		}
	}
}

// deviceReason is for a pod that no eligible node can serve, even with all its devices free.
func (d *diagnoser) deviceReason() Reason {
	s := d.sim.Scheduler
	for i, claim := range d.pod.Devices.Claims {
		node, isAllocated := s.NodeOfClaim(claim.Shared)
		if isAllocated && !areAllRefusedFor(d.eligible, scheduler.NoSuchDevice) {
			d.Claim = &d.pod.Devices.Claims[i]
			if node != nil {
				d.Node = node.Node
			}
			return DevicesElsewhere
		}
	}
	unused := func(stock *devices.Stock) *devices.Stock { return s.Allocator().Unused(stock.Layout) }
	d.findScarceRequest(d.eligible, unused)
	return NoSuchDevice
}

func (d *diagnoser) takenReason(nodes []scheduler.Obstacles) Reason {
	d.findScarceRequest(nodes, func(stock *devices.Stock) *devices.Stock { return stock })
	for _, o := range nodes {
		for _, other := range o.Node.Pods {
			if len(d.Others) == mostNamed {
				return DevicesTaken
			}
			if len(other.Devices.Claims)+len(other.Recorded) > 0 {
				d.addOther(d.workloadOf(other))
			}
		}
	}
	return DevicesTaken
}

// findScarceRequest notes a request for which none of the nodes has enough devices, and the most that one has.
// There is none if the requests fail only together, or by their constraints.
func (d *diagnoser) findScarceRequest(nodes []scheduler.Obstacles, view func(*devices.Stock) *devices.Stock) {
	s := d.sim.Scheduler
	network := view(s.NetworkStock())
	claims := s.ClaimsToAllocate(d.pod.Pod.Pod, nodes[0].Node.Node)
	d.Claim = claims[0]
	for _, claim := range claims {
		for _, request := range claim.Requests {
			isServed := func(o scheduler.Obstacles) bool { return request.MostPods(view(o.Node.Stock), network) > 0 }
			if slices.ContainsFunc(nodes, isServed) {
				continue
			}
			d.Claim = claim
			d.Request = request
			for _, o := range nodes {
				d.Free = max(d.Free, int64(view(o.Node.Stock).Free(request[0])+network.Free(request[0])))
			}
			return
		}
	}
}
