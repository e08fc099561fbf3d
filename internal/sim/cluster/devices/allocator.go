package devices

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/structured"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
)

// Allocator asks Kubernetes' allocator, and never twice the same. It is not safe for concurrent use.
type Allocator struct {
	supply   *Supply
	features structured.Features
	stocks   map[stockKey]*Stock
	asks     map[string]*Ask
	// overNetwork holds the answers that depend on more than one stock.
	overNetwork map[networkQuestion]*Answer
}

type networkQuestion struct {
	ask            *Ask
	local, network *Stock
	node           *corev1.Node
}

// NewAllocator returns one with the features of a release.
func NewAllocator(supply *Supply, release kube.Release) *Allocator {
	return &Allocator{
		supply: supply,
		features: structured.Features{
			AdminAccess:             release.Has(kube.DeviceAdminAccess),
			PrioritizedList:         release.Has(kube.DeviceAlternatives),
			PartitionableDevices:    release.Has(kube.DevicePartitions),
			DeviceTaints:            release.Has(kube.DeviceTaints),
			ConsumableCapacity:      release.Has(kube.DeviceSharing),
			DeviceBindingAndStatus:  release.Has(kube.DeviceBindingConditions),
			FractionalCapacityRange: release.Has(kube.DeviceFractions),
		},
		stocks:      map[stockKey]*Stock{},
		asks:        map[string]*Ask{},
		overNetwork: map[networkQuestion]*Answer{},
	}
}

// Ask is some claims that are to be allocated together.
type Ask struct {
	// MayFail is set if an answer may be a Failure.
	MayFail bool

	specs       []*Spec
	usesNetwork bool
	// isTooCostly is set once a search has been given up. Searching on every other node too would take hours.
	isTooCostly bool
}

// Ask returns the same value for all claims that get the same devices. It is nil for no claims.
func (a *Allocator) Ask(claims []*Claim) *Ask {
	if len(claims) == 0 {
		return nil
	}
	key := claims[0].key
	for _, claim := range claims[1:] {
		key += "\x00" + claim.key
	}
	if a.asks[key] == nil {
		a.asks[key] = a.newAsk(claims)
	}
	return a.asks[key]
}

func (a *Allocator) newAsk(claims []*Claim) *Ask {
	ask := &Ask{}
	for _, claim := range claims {
		ask.specs = append(ask.specs, claim.Spec)
		isOverNetwork := func(option *Option) bool {
			m := a.supply.Network.match(option)
			return len(m.devices) > 0 || m.failure != nil
		}
		ask.usesNetwork = ask.usesNetwork || slices.ContainsFunc(claim.options(), isOverNetwork)
		fails := func(layout *Layout) bool { return claim.FailureOn(layout) != nil }
		ask.MayFail = ask.MayFail || slices.ContainsFunc(a.supply.layouts, fails)
	}
	return ask
}

// Answer is what one node can do for an Ask.
type Answer struct {
	Fits bool
	// IsHopeless is set if the claims would not fit even with all the devices free.
	IsHopeless bool
	// Allocations are parallel to the claims, if they fit.
	Allocations []Allocation
	// Score is higher for the earlier options of firstAvailable.
	Score int
	// Err is set if the allocator fails, which it does for a selector that cannot be evaluated.
	Err error
}

// Allocate finds devices on a node, without taking them.
func (a *Allocator) Allocate(ask *Ask, local, network *Stock, node *corev1.Node) *Answer {
	if ask.usesNetwork {
		question := networkQuestion{ask: ask, local: local, network: network, node: node}
		if a.overNetwork[question] == nil {
			a.overNetwork[question] = a.answer(ask, node, local, network)
		}
		return a.overNetwork[question]
	}
	for _, known := range local.answers {
		if known.ask == ask {
			return known.answer
		}
	}
	answer := a.answer(ask, node, local)
	local.answers = append(local.answers, knownAnswer{ask: ask, answer: answer})
	return answer
}

// errTooCostly is the error of a search that was given up.
var errTooCostly = errors.New("there are too many combinations of devices to try")

func (a *Allocator) answer(ask *Ask, node *corev1.Node, stocks ...*Stock) *Answer {
	answer := a.search(ask, node, stocks...)
	if answer.Fits || answer.Err != nil {
		return answer
	}
	answer.IsHopeless = true
	if slices.ContainsFunc(stocks, func(stock *Stock) bool { return len(stock.uses) > 0 }) {
		unused := a.Allocate(ask, a.Unused(stocks[0].Layout), a.Unused(a.supply.Network), node)
		answer.IsHopeless = unused.IsHopeless
	}
	return answer
}

func (a *Allocator) search(ask *Ask, node *corev1.Node, stocks ...*Stock) *Answer {
	switch {
	case stocks[0].Layout == Unlisted:
		return &Answer{Fits: true, Allocations: make([]Allocation, len(ask.specs))}
	case !ask.MayFail && !hasEnoughFor(ask, stocks):
		return &Answer{}
	case ask.isTooCostly:
		return &Answer{Err: errTooCostly}
	}
	results, err := a.askKubernetes(ask, node, stocks)
	switch {
	case errors.Is(err, context.Canceled):
		ask.isTooCostly = true
		err = errTooCostly
	case errors.Is(err, structured.ErrFailedAllocationOnNode):
		err = nil // A broken slice rules out only its own node.
	case err != nil:
		err = cmp.Or(selectorError(ask, stocks), err)
	}
	answer := &Answer{Fits: len(results) == len(ask.specs), Err: err}
	for i := range results {
		answer.Allocations = append(answer.Allocations, allocationOf(&results[i]))
		answer.Score += ask.specs[i].score(&results[i])
	}
	return answer
}

// selectorError takes the place of the allocator's, which names the pools and claims as only this package does.
func selectorError(ask *Ask, stocks []*Stock) error {
	for _, spec := range ask.specs {
		for _, stock := range stocks {
			if failure := spec.FailureOn(stock.Layout); failure != nil {
				return fmt.Errorf("CEL runtime error on device %s: %w", failure.Device, failure.Err)
			}
		}
	}
	return nil
}

// hasEnoughFor spares the allocator from trying every combination of too few devices.
func hasEnoughFor(ask *Ask, stocks []*Stock) bool {
	return lists.All(ask.specs, func(spec *Spec) bool { return spec.MostPods(stocks...) > 0 })
}

func (a *Allocator) askKubernetes(ask *Ask, node *corev1.Node, stocks []*Stock) ([]resourcev1.AllocationResult, error) {
	var published []*resourcev1.ResourceSlice
	for _, stock := range stocks {
		published = append(published, stock.Layout.allSlices()...)
	}
	classes := classList{}
	var claims []*resourcev1.ResourceClaim
	for _, spec := range ask.specs {
		maps.Copy(classes, spec.classes)
		claims = append(claims, spec.claim)
	}
	limited := &stepLimit{Context: context.Background()}
	allocator, err := structured.NewAllocator(
		limited,
		a.features,
		allocatedState(stocks...),
		classes,
		published,
		programs(),
	)
	if err != nil {
		return nil, err
	}
	return allocator.Allocate(limited, node, claims)
}

// stepLimit stands for the scheduler's timeout. The allocator asks it at each step, and counting those gives the
// same result on any machine.
type stepLimit struct {
	context.Context
	steps int
}

func (l *stepLimit) Err() error {
	const mostSteps = 500_000
	l.steps++
	if l.steps > mostSteps {
		return context.Canceled
	}
	return nil
}

func (s *Spec) score(result *resourcev1.AllocationResult) (score int) {
	for _, request := range s.Requests {
		for rank, option := range request {
			isChosen := func(device resourcev1.DeviceRequestAllocationResult) bool { return device.Request == option.Name }
			if strings.Contains(option.Name, "/") && slices.ContainsFunc(result.Devices.Results, isChosen) {
				score += resourcev1.FirstAvailableDeviceRequestMaxSize - rank
			}
		}
	}
	return score
}
