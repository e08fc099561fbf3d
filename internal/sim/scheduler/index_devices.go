package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// deviceIndex is what placing pods has done to ResourceClaims. Each node has the stock of its own devices.
type deviceIndex struct {
	allocator *devices.Allocator
	network   *devices.Stock
	// named has the claims that are objects of their own, while they are allocated.
	named map[finding.Object]*allocatedClaim
}

func newDeviceIndex(c *cluster.Cluster) deviceIndex {
	allocator := devices.NewAllocator(c.Devices, c.Release)
	return deviceIndex{
		allocator: allocator,
		network:   allocator.Unused(c.Devices.Network),
		named:     map[finding.Object]*allocatedClaim{},
	}
}

// allocatedClaim is a ResourceClaim that has its devices.
type allocatedClaim struct {
	devices.Allocation
	// ref is the zero value for a claim that the simulation has made for one pod.
	ref finding.Object
	// node is nil unless the claim has devices of a node's own.
	node  *Node
	users int
}

// reaches reports whether a pod on the node can use the claim.
func (s *Scheduler) reaches(claim *allocatedClaim, node *Node) bool {
	if claim.node != nil {
		return claim.node.Index == node.Index
	}
	return s.matches(claim.NodeSelector, node)
}

// holdUnheldClaims takes for good the devices of the claims whose users the inventory does not list.
func (s *Scheduler) holdUnheldClaims() {
	for _, recorded := range s.cluster.Devices.Unheld {
		s.hold(s.claimAsRecorded(recorded))
	}
}

func (s *Scheduler) claimAsRecorded(recorded *devices.Recorded) *allocatedClaim {
	if claim := s.devices.named[recorded.Ref]; claim != nil {
		return claim
	}
	return &allocatedClaim{Allocation: recorded.Allocation, ref: recorded.Ref, node: s.byName[recorded.Node]}
}

// hold adds a user to a claim. The first one takes its devices.
func (s *Scheduler) hold(claim *allocatedClaim) {
	journal.Add(&s.Journal, &claim.users, 1)
	if claim.users == 1 {
		s.changeStocks(claim, s.devices.allocator.Taking, claim)
	}
}

// release is the opposite of hold.
func (s *Scheduler) release(claim *allocatedClaim) {
	journal.Add(&s.Journal, &claim.users, -1)
	if claim.users == 0 {
		s.changeStocks(claim, s.devices.allocator.Releasing, nil)
	}
}

func (s *Scheduler) changeStocks(
	claim *allocatedClaim, change func(*devices.Stock, []*devices.Use) *devices.Stock, named *allocatedClaim,
) {
	if claim.node != nil {
		journal.Set(&s.Journal, &claim.node.Stock, change(claim.node.Stock, claim.Local))
	}
	if len(claim.Network) > 0 {
		journal.Set(&s.Journal, &s.devices.network, change(s.devices.network, claim.Network))
	}
	if claim.ref.Name != "" {
		journal.Put(&s.Journal, s.devices.named, claim.ref, named)
	}
}

// ClaimsToAllocate lists those of a pod's claims that need devices if it goes to a node.
func (s *Scheduler) ClaimsToAllocate(pod *cluster.Pod, node *cluster.Node) (claims []*devices.Claim) {
	for i := range pod.Devices.Claims {
		claim := &pod.Devices.Claims[i]
		isAllocated := claim.IsShared() && s.devices.named[claim.Shared] != nil
		isOfNode := claim.Resource != "" && !node.ServesByDevices(claim.Resource)
		isRepeated := slices.ContainsFunc(claims, func(other *devices.Claim) bool {
			return claim.IsShared() && other.Shared == claim.Shared
		})
		if !isAllocated && !isOfNode && !isRepeated {
			claims = append(claims, claim)
		}
	}
	return claims
}

// NodeOfClaim returns the node that a shared claim is allocated on, or nil.
func (s *Scheduler) NodeOfClaim(claim finding.Object) (node *Node, isAllocated bool) {
	if allocated := s.devices.named[claim]; allocated != nil {
		return allocated.node, true
	}
	return nil, false
}

// Allocator is the one whose stocks the nodes have.
func (s *Scheduler) Allocator() *devices.Allocator { return s.devices.allocator }

// NetworkStock is the devices that belong to no single node, as they are in use.
func (s *Scheduler) NetworkStock() *devices.Stock { return s.devices.network }

// HasDevicesFor is false if the node could not serve a pod's claims even with all its devices free.
func (s *Scheduler) HasDevicesFor(pod *cluster.Pod, node *cluster.Node) bool {
	allocator := s.devices.allocator
	claims := s.ClaimsToAllocate(pod, node)
	if len(claims) == 0 {
		return true
	}
	local, network := allocator.Unused(node.Devices), allocator.Unused(s.cluster.Devices.Network)
	answer := allocator.Allocate(allocator.Ask(claims), local, network, node.Node)
	hasEnough := func(claim *devices.Claim) bool { return claim.MostPods(local, network) > 0 }
	return answer.Fits || answer.Err != nil && lists.All(claims, hasEnough)
}

// hasFarClaims reports whether a pod may take, or wait for, something that is not on one node.
func (s *Scheduler) hasFarClaims(pod *Pod) bool {
	if len(pod.Mounts) > 0 || len(pod.Devices.Claims)+len(pod.Recorded) == 0 {
		return len(pod.Mounts) > 0
	}
	isShared := func(claim devices.Claim) bool { return claim.IsShared() }
	return s.cluster.Devices.Network != nil || slices.ContainsFunc(pod.Devices.Claims, isShared)
}

// ownDevicesOf is for a pod without far claims. It is nil if what the pod asks for varies by node.
func (s *Scheduler) ownDevicesOf(pod *Pod) *devices.Ask {
	if slices.ContainsFunc(pod.Devices.Claims, isExtendedResource) {
		return nil
	}
	return s.devices.allocator.Ask(s.ClaimsToAllocate(pod.Pod, nil))
}

func isExtendedResource(claim devices.Claim) bool { return claim.Resource != "" }

// mayAllocate is false if a node's free devices are sure not to serve an ask, which may be nil.
func (s *Scheduler) mayAllocate(ask *devices.Ask, node *Node) bool {
	return ask == nil || ask.MayFail ||
		s.devices.allocator.Allocate(ask, node.Stock, s.devices.network, node.Node.Node).Fits
}
