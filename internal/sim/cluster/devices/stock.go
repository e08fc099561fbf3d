package devices

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unique"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/utils/ptr"
)

// Use is a device that a claim has, or a share of one.
type Use struct {
	id       structured.DeviceID
	isShare  bool
	consumed map[resourcev1.QualifiedName]resource.Quantity
	// key is equal for uses that leave the same to others.
	key string
}

// Allocation is the devices of one claim.
type Allocation struct {
	// Local are those of the node's own, and Network the others.
	Local, Network []*Use
	// NodeSelector says which nodes reach those of the network. It is nil if all do.
	NodeSelector *corev1.NodeSelector
}

func allocationOf(result *resourcev1.AllocationResult) (allocation Allocation) {
	for _, device := range result.Devices.Results {
		if ptr.Deref(device.AdminAccess, false) {
			continue
		}
		use := &Use{
			id:       structured.MakeDeviceID(device.Driver, device.Pool, device.Device),
			isShare:  device.ShareID != nil,
			consumed: device.ConsumedCapacity,
		}
		amounts, _ := json.Marshal(use.consumed) // Quantities always encode.
		use.key = use.id.String() + " " + string(amounts)
		if strings.HasPrefix(device.Pool, anonymousPool("", "")) {
			allocation.Local = append(allocation.Local, use)
		} else {
			allocation.Network = append(allocation.Network, use)
		}
	}
	if len(allocation.Network) > 0 {
		allocation.NodeSelector = result.NodeSelector
	}
	return allocation
}

// Stock is the devices of a layout, and which of them are in use. It never changes, and an Allocator has only one
// for each such state. So the many nodes that are alike, and alike in use, cost one call of Kubernetes' allocator.
type Stock struct {
	Layout *Layout
	// uses are sorted by key.
	uses []*Use
	// answers and counts are what has been worked out. They are few, and a scheduling cycle reads them for each node.
	answers []knownAnswer
	counts  []optionCount
}

type knownAnswer struct {
	ask    *Ask
	answer *Answer
}

// optionCount is how many devices the options with a key match.
type optionCount struct {
	key          unique.Handle[string]
	all, free    int
	hasShareable bool
}

type stockKey struct {
	layout *Layout
	uses   string
}

// Unused returns the stock of a layout of which nothing is allocated.
func (a *Allocator) Unused(layout *Layout) *Stock { return a.stockOf(layout, nil) }

// Taking returns a stock with more uses.
func (a *Allocator) Taking(stock *Stock, uses []*Use) *Stock {
	if len(uses) == 0 {
		return stock
	}
	all := slices.Concat(stock.uses, uses)
	slices.SortFunc(all, func(a, b *Use) int { return strings.Compare(a.key, b.key) })
	return a.stockOf(stock.Layout, all)
}

// Releasing is the opposite of Taking.
func (a *Allocator) Releasing(stock *Stock, uses []*Use) *Stock {
	if len(uses) == 0 {
		return stock
	}
	left := slices.Clone(stock.uses)
	for _, use := range uses {
		if i := slices.IndexFunc(left, func(other *Use) bool { return other.key == use.key }); i >= 0 {
			left = slices.Delete(left, i, i+1)
		}
	}
	return a.stockOf(stock.Layout, left)
}

func (a *Allocator) stockOf(layout *Layout, uses []*Use) *Stock {
	var text strings.Builder
	for _, use := range uses {
		text.WriteString(use.key)
	}
	key := stockKey{layout: layout, uses: text.String()}
	if a.stocks[key] == nil {
		a.stocks[key] = &Stock{Layout: layout, uses: uses}
	}
	return a.stocks[key]
}

// InUse counts the devices of which all or a share is allocated.
func (s *Stock) InUse() int {
	return len(slices.CompactFunc(slices.Clone(s.uses), func(a, b *Use) bool { return a.id == b.id }))
}

// Free counts the devices that an option's selectors accept, and that no claim has to itself.
func (s *Stock) Free(option *Option) int { return s.count(option).free }

func (s *Stock) count(option *Option) optionCount {
	for _, known := range s.counts {
		if known.key == option.key {
			return known
		}
	}
	m := s.Layout.match(option)
	count := optionCount{key: option.key, all: len(m.devices), hasShareable: m.hasShareable}
	for _, device := range m.devices {
		if !slices.ContainsFunc(s.uses, func(use *Use) bool { return use.id == device && !use.isShare }) {
			count.free++
		}
	}
	s.counts = append(s.counts, count)
	return count
}

// allocatedState is some stocks as Kubernetes' allocator reads them.
func allocatedState(stocks ...*Stock) structured.AllocatedState {
	state := structured.AllocatedState{
		AllocatedDevices:         sets.New[structured.DeviceID](),
		AllocatedSharedDeviceIDs: sets.New[structured.SharedDeviceID](),
		AggregatedCapacity:       structured.NewConsumedCapacityCollection(),
	}
	for _, stock := range stocks {
		for i, use := range stock.uses {
			if use.isShare {
				share := types.UID(strconv.Itoa(i))
				state.AllocatedSharedDeviceIDs.Insert(structured.MakeSharedDeviceID(use.id, &share))
				state.AggregatedCapacity.Insert(structured.NewDeviceConsumedCapacity(use.id, use.consumed))
			} else {
				state.AllocatedDevices.Insert(use.id)
			}
		}
	}
	return state
}
