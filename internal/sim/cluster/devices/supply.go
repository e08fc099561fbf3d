package devices

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Layout is the devices of a node. Its slices name no node, so that like nodes share it, and with it all that is
// worked out about it. A nil Layout has no devices.
type Layout struct {
	slices []*resourcev1.ResourceSlice
	// matches holds a *match for the key of each Option.
	matches sync.Map
}

// Unlisted is the Layout of a node whose devices are not known. It serves any claim.
var Unlisted = &Layout{}

// Count is the number of devices.
func (l *Layout) Count() (count int) {
	for _, slice := range l.allSlices() {
		count += len(slice.Spec.Devices)
	}
	return count
}

// String counts the devices of each slice, and gives what its first has to select by.
func (l *Layout) String() string {
	var parts []string
	for _, slice := range l.allSlices() {
		if len(slice.Spec.Devices) == 0 {
			continue
		}
		first := slice.Spec.Devices[0]
		var traits []string
		for name, value := range first.Attributes {
			traits = append(traits, fmt.Sprintf("%s=%s", name, attributeText(value)))
		}
		for name, amount := range first.Capacity {
			traits = append(traits, fmt.Sprintf("%s=%s", name, amount.Value.String()))
		}
		slices.Sort(traits)
		words := append([]string{strconv.Itoa(len(slice.Spec.Devices)), "of", slice.Spec.Driver}, traits...)
		parts = append(parts, strings.Join(words, " "))
	}
	return strings.Join(parts, ", ")
}

func attributeText(value resourcev1.DeviceAttribute) string {
	switch {
	case value.IntValue != nil:
		return strconv.FormatInt(*value.IntValue, 10)
	case value.BoolValue != nil:
		return strconv.FormatBool(*value.BoolValue)
	}
	return ptr.Deref(cmp.Or(value.StringValue, value.VersionValue), "")
}

func (l *Layout) allSlices() []*resourcev1.ResourceSlice {
	if l == nil {
		return nil
	}
	return l.slices
}

// Supply is what an inventory says of devices. Units share it, and must not change it.
type Supply struct {
	// OfNode and OfPool go by name.
	OfNode, OfPool map[string]*Layout
	// Network has the devices that belong to no single node.
	Network *Layout
	// Held lists, by pod, the allocated claims that a pod holds. Unheld are those that no listed pod does.
	Held   map[finding.Object][]*Recorded
	Unheld []*Recorded

	layouts []*Layout
	byText  map[string]*Layout
	// lists holds the kinds of which the inventory has an object, and so is taken to have all.
	lists   map[string]bool
	drivers map[string]bool
	// owners has the node of each pool of devices that lies on one.
	owners map[poolID]string
}

type poolID struct{ driver, name string }

// Recorded is a claim that a dump shows as allocated.
type Recorded struct {
	Ref finding.Object
	Allocation
	// Node is empty unless the claim has devices of a node's own.
	Node string
}

// NewSupply reads an inventory.
func NewSupply(inventory *manifest.Inventory) *Supply {
	s := &Supply{
		OfNode:  map[string]*Layout{},
		OfPool:  map[string]*Layout{},
		Held:    map[finding.Object][]*Recorded{},
		byText:  map[string]*Layout{},
		lists:   map[string]bool{},
		drivers: map[string]bool{},
		owners:  map[poolID]string{},
	}
	var published []*resourcev1.ResourceSlice
	var claims []*resourcev1.ResourceClaim
	for _, object := range inventory.NonPods() {
		s.lists[object.Ref.Kind] = true
		switch value := object.Value.(type) {
		case *resourcev1.ResourceSlice:
			published = append(published, value)
		case *resourcev1.ResourceClaim:
			claims = append(claims, value)
		}
	}
	s.addSlices(published)
	for _, pool := range inventory.Pools {
		s.addPool(pool)
	}
	if len(claims) > 0 {
		s.addAllocations(claims, inventory.Pods())
	}
	return s
}

// IsKnown reports whether the inventory says anything of devices.
func (s *Supply) IsKnown() bool { return len(s.layouts) > 0 }

func (s *Supply) addSlices(published []*resourcev1.ResourceSlice) {
	slices.SortFunc(published, func(a, b *resourcev1.ResourceSlice) int { return strings.Compare(a.Name, b.Name) })
	for _, slice := range published {
		node := ptr.Deref(slice.Spec.NodeName, "")
		if earlier, isSeen := s.owners[poolOf(slice)]; isSeen && earlier != node {
			node = ""
		}
		s.owners[poolOf(slice)] = node
	}
	byNode := map[string][]*resourcev1.ResourceSlice{}
	for _, slice := range published {
		node := s.owners[poolOf(slice)]
		byNode[node] = append(byNode[node], slice)
	}
	for _, node := range slices.Sorted(maps.Keys(byNode)) {
		if node == "" {
			s.Network = s.addLayout(byNode[node])
		} else {
			s.OfNode[node] = s.layoutOf(node, byNode[node])
		}
	}
}

func poolOf(slice *resourcev1.ResourceSlice) poolID {
	return poolID{driver: slice.Spec.Driver, name: slice.Spec.Pool.Name}
}

func (s *Supply) addPool(pool manifest.Pool) {
	for node, model := range pool.ModelOf {
		s.OfNode[node] = s.OfNode[model]
	}
	if pool.Devices == nil {
		return
	}
	s.OfPool[pool.Name] = s.layoutOf("", pool.Devices)
	for _, node := range pool.Nodes {
		// What a node publishes is worth more than what is declared for it.
		s.OfNode[node] = cmp.Or(s.OfNode[node], s.OfPool[pool.Name])
	}
}

// layoutOf takes the node's name out of its slices.
func (s *Supply) layoutOf(node string, published []*resourcev1.ResourceSlice) *Layout {
	anonymous := make([]*resourcev1.ResourceSlice, len(published))
	var text []byte
	for i, slice := range published {
		spec := slice.Spec
		spec.NodeName = nil
		spec.AllNodes = new(true)
		spec.Pool.Name = anonymousPool(spec.Pool.Name, node)
		anonymous[i] = &resourcev1.ResourceSlice{Spec: spec}
		anonymous[i].Name = fmt.Sprintf("%06d", i)
		encoded, _ := spec.Marshal() // A decoded spec always encodes.
		text = append(text, encoded...)
	}
	if s.byText[string(text)] == nil {
		s.byText[string(text)] = s.addLayout(anonymous)
	}
	return s.byText[string(text)]
}

// anonymousPool is a name that no pool of the network can have.
func anonymousPool(name, node string) string { return "#" + strings.Replace(name, node, "", 1) }

func (s *Supply) addLayout(published []*resourcev1.ResourceSlice) *Layout {
	for _, slice := range published {
		s.drivers[slice.Spec.Driver] = true
	}
	layout := &Layout{slices: published}
	s.layouts = append(s.layouts, layout)
	return layout
}

func (s *Supply) addAllocations(claims []*resourcev1.ResourceClaim, pods []*manifest.Object) {
	isListed := map[finding.Object]bool{}
	for _, pod := range pods {
		isListed[pod.Ref] = true
	}
	for _, claim := range claims {
		if claim.Status.Allocation == nil {
			continue
		}
		recorded := s.newRecorded(claim)
		holders := lists.Filter(HoldersOf(claim), func(pod finding.Object) bool { return isListed[pod] })
		for _, pod := range holders {
			s.Held[pod] = append(s.Held[pod], recorded)
		}
		if len(holders) == 0 {
			s.Unheld = append(s.Unheld, recorded)
		}
	}
}

// HoldersOf lists the pods that a claim is reserved or was made for.
func HoldersOf(claim *resourcev1.ResourceClaim) (pods []finding.Object) {
	for _, consumer := range claim.Status.ReservedFor {
		if consumer.Resource == "pods" {
			pods = append(pods, finding.Object{Kind: "Pod", Namespace: claim.Namespace, Name: consumer.Name})
		}
	}
	for _, owner := range claim.OwnerReferences {
		if owner.Kind == "Pod" {
			pods = append(pods, finding.Object{Kind: "Pod", Namespace: claim.Namespace, Name: owner.Name})
		}
	}
	return lists.Union(pods)
}

func (s *Supply) newRecorded(claim *resourcev1.ResourceClaim) *Recorded {
	recorded := &Recorded{Ref: refTo(ClaimKind, claim.Namespace, claim.Name)}
	result := claim.Status.Allocation.DeepCopy()
	for i := range result.Devices.Results {
		device := &result.Devices.Results[i]
		if node := s.owners[poolID{driver: device.Driver, name: device.Pool}]; node != "" {
			recorded.Node = node
			device.Pool = anonymousPool(device.Pool, node)
		}
	}
	recorded.Allocation = allocationOf(result)
	return recorded
}
