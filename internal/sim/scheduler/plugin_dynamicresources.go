package scheduler

import (
	"cmp"
	"fmt"
	"slices"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

const cannotAllocateEvent = "cannot allocate all claims"

// Nothing is preempted for a device, so every reason is unresolvable.
var dynamicResources = plugin{
	name: "DynamicResources",
	reasons: []reasonInfo{
		{reason: NoSuchDevice, event: cannotAllocateEvent, clause: "lacks its devices", unresolvable: true},
		{reason: DevicesTaken, event: cannotAllocateEvent, clause: "has no free device for it", unresolvable: true},
		{
			reason:       DevicesElsewhere,
			event:        "resourceclaim not available on the node",
			clause:       "cannot reach the devices of its shared claim",
			unresolvable: true,
		},
		{reason: ClaimRejected, clause: "cannot allocate its claims", unresolvable: true},
		// A pod whose claim does not exist is never tried, and so has no message.
		{reason: ClaimMissing, unresolvable: true},
	},
	weight:         2,
	isRarelyScored: true,
	dependsOn:      onNodePods,
	newHooks: func(s *Scheduler) hooks {
		p := &devicePlugin{Scheduler: s}
		return hooks{
			preEnqueue:     awaitsClaim,
			preFilter:      p.preFilter,
			filter:         p.filter,
			describe:       p.describe,
			rejection:      func(*cycle) string { return p.rejection },
			preScore:       p.preScore,
			score:          p.score,
			reserve:        p.reserve,
			unreserve:      p.unreserve,
			ignoresVictims: always,
		}
	},
}

func awaitsClaim(pod *Pod) Reason {
	blocker := pod.Devices.Blocker()
	if pod.AwaitsClaim || blocker != nil && blocker.Ref.Kind != devices.ClassKind {
		return ClaimMissing
	}
	return 0
}

// devicePlugin gives ResourceClaims their devices, and keeps pods where those can be reached.
type devicePlugin struct {
	*Scheduler

	// The rest is about the cycle's pod. allocated are its shared claims that have their devices.
	allocated []*allocatedClaim
	// ask is for the other claims, unless they vary by node, as those for extended resources do.
	ask          *devices.Ask
	variesByNode bool
	// rejection says why the pod gets no node at all, if it does not.
	rejection string
}

func (p *devicePlugin) preFilter(c *cycle) bool {
	p.rejection = ""
	needs := &c.pod.Devices
	if needs.IsEmpty() {
		return false
	}
	p.allocated = p.allocated[:0]
	p.variesByNode = slices.ContainsFunc(needs.Claims, isExtendedResource)
	for _, claim := range needs.Claims {
		if allocated := p.devices.named[claim.Shared]; allocated != nil {
			p.allocated = append(p.allocated, allocated)
		}
	}
	if !p.variesByNode {
		p.ask = p.devices.allocator.Ask(p.ClaimsToAllocate(c.pod.Pod, nil))
	}
	p.rejection = p.whyRejected(c)
	return true
}

func (p *devicePlugin) whyRejected(c *cycle) string {
	if blocker := c.pod.Devices.Blocker(); blocker != nil {
		return fmt.Sprintf("request %s: device class %s does not exist", blocker.Request, blocker.Ref.Name)
	}
	isFull := func(claim *allocatedClaim) bool { return claim.users >= resourcev1.ResourceClaimReservedForMaxSize }
	if slices.ContainsFunc(p.allocated, isFull) {
		return "resourceclaim in use"
	}
	if !p.mayFail(c.pod) {
		return ""
	}
	// Whether the failing device is looked at depends on every other pod.
	p.queue.retriesAlways = true
	// This plugin's filter is the last, so the cycle has all the others by now.
	for _, node := range p.nodes {
		if node.state == Absent || c.filter(node) != 0 {
			continue
		}
		if answer := p.answerFor(c.pod, node); answer != nil && answer.Err != nil {
			return fmt.Sprintf("allocating devices on node %s fails: %s", node.Name, answer.Err)
		}
	}
	return ""
}

func (p *devicePlugin) mayFail(pod *Pod) bool {
	if !p.variesByNode {
		return p.ask != nil && p.ask.MayFail
	}
	return slices.ContainsFunc(pod.Devices.Claims, func(claim devices.Claim) bool {
		return p.devices.allocator.Ask([]*devices.Claim{&claim}).MayFail
	})
}

// answerFor returns nil if there is nothing to allocate on the node.
func (p *devicePlugin) answerFor(pod *Pod, node *Node) *devices.Answer {
	ask := p.ask
	if p.variesByNode {
		ask = p.devices.allocator.Ask(p.ClaimsToAllocate(pod.Pod, node.Node))
	}
	if ask == nil {
		return nil
	}
	return p.devices.allocator.Allocate(ask, node.Stock, p.devices.network, node.Node.Node)
}

func (p *devicePlugin) filter(c *cycle, node *Node) Reason {
	if p.rejection != "" {
		return ClaimRejected
	}
	answer := p.answerFor(c.pod, node)
	switch {
	case answer != nil && answer.Err != nil:
		return ClaimRejected
	case answer != nil && answer.IsHopeless:
		return NoSuchDevice
	case answer != nil && !answer.Fits:
		return DevicesTaken
	}
	for _, claim := range p.allocated {
		if !p.reaches(claim, node) {
			return DevicesElsewhere
		}
	}
	return 0
}

func (p *devicePlugin) describe(c *cycle, node *Node, texts []string) []string {
	if p.Withheld(c.pod) != 0 {
		return append(texts, "a claim of the pod does not exist")
	}
	_, event := p.plugins.find(p.filter(c, node))
	if event = cmp.Or(event, p.rejection); event == "" {
		event = p.answerFor(c.pod, node).Err.Error()
	}
	return append(texts, event)
}

func (p *devicePlugin) preScore(c *cycle) bool {
	hasChoice := func(claim devices.Claim) bool {
		return slices.ContainsFunc(claim.Requests, func(request devices.Request) bool { return len(request) > 1 })
	}
	return slices.ContainsFunc(c.pod.Devices.Claims, hasChoice) && p.cluster.Has(kube.DeviceScoring)
}

func (p *devicePlugin) score(c *cycle, candidates []candidate, scores []int) {
	for i, other := range candidates {
		if answer := p.answerFor(c.pod, other.node); answer != nil {
			scores[i] = answer.Score
		}
	}
	highest := max(slices.Max(scores), 1)
	for i := range scores {
		scores[i] = maxScore * scores[i] / highest
	}
}

// reserve also serves the pods of an inventory, which no cycle has placed.
func (p *devicePlugin) reserve(pod *Pod, node *Node) {
	var held []*allocatedClaim
	for _, recorded := range pod.Recorded {
		held = append(held, p.claimAsRecorded(recorded))
	}
	if held == nil && len(pod.Devices.Claims) > 0 {
		held = p.allocateOn(pod, node)
	}
	for _, claim := range held {
		p.hold(claim)
	}
	if held != nil {
		journal.Set(&p.Journal, &pod.held, held)
	}
}

func (p *devicePlugin) allocateOn(pod *Pod, node *Node) (held []*allocatedClaim) {
	for _, claim := range pod.Devices.Claims {
		if allocated := p.devices.named[claim.Shared]; allocated != nil {
			held = append(held, allocated)
		}
	}
	claims := p.ClaimsToAllocate(pod.Pod, node.Node)
	if len(claims) == 0 {
		return held
	}
	allocator := p.devices.allocator
	answer := allocator.Allocate(allocator.Ask(claims), node.Stock, p.devices.network, node.Node.Node)
	for i, allocation := range answer.Allocations {
		claim := &allocatedClaim{Allocation: allocation, ref: claims[i].Shared}
		if len(allocation.Network) == 0 || len(allocation.Local) > 0 {
			claim.node = node
		}
		held = append(held, claim)
	}
	return held
}

func (p *devicePlugin) unreserve(pod *Pod) {
	if pod.held == nil {
		return
	}
	for _, claim := range pod.held {
		p.release(claim)
	}
	journal.Set(&p.Journal, &pod.held, nil)
}
