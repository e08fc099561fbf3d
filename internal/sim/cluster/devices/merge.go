package devices

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	resourcev1 "k8s.io/api/resource/v1"
)

// Merger finds the layouts that some claims cannot tell apart. Real drivers give each device a serial number, which
// would otherwise make each node a case of its own for the allocator.
type Merger struct {
	options []*Option
	// constrained are the names of the attributes that constraints compare, without their domains.
	constrained map[string]bool
	byKey       map[string]*Layout
}

// NewMerger must be given all the claims that will be allocated.
func NewMerger(claims []Claim) *Merger {
	m := &Merger{constrained: map[string]bool{}, byKey: map[string]*Layout{}}
	for _, claim := range claims {
		for _, option := range claim.options() {
			if !slices.ContainsFunc(m.options, func(other *Option) bool { return other.key == option.key }) {
				m.options = append(m.options, option)
			}
		}
		for _, constraint := range claim.claim.Spec.Devices.Constraints {
			attribute := ptr.Deref(cmp.Or(constraint.MatchAttribute, constraint.DistinctAttribute), "")
			m.constrained[path.Base(string(attribute))] = true
		}
	}
	return m
}

// Merged returns the first layout that it was given and that is like this one.
func (m *Merger) Merged(layout *Layout) *Layout {
	if layout == nil || layout == Unlisted || len(m.options) == 0 {
		return layout
	}
	var key strings.Builder
	for _, option := range m.options {
		matched := layout.match(option)
		if matched.failure != nil {
			return layout
		}
		fmt.Fprint(&key, matched.devices)
	}
	for _, slice := range layout.slices {
		spec := slice.Spec.DeepCopy()
		for _, device := range spec.Devices {
			maps.DeleteFunc(device.Attributes, m.isUnconstrained)
		}
		encoded, _ := spec.Marshal() // A decoded spec always encodes.
		key.Write(encoded)
	}
	m.byKey[key.String()] = cmp.Or(m.byKey[key.String()], layout)
	return m.byKey[key.String()]
}

func (m *Merger) isUnconstrained(name resourcev1.QualifiedName, _ resourcev1.DeviceAttribute) bool {
	return !m.constrained[path.Base(string(name))]
}
