package devices

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"sync"
	"unique"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/utils/ptr"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// Selector is a CEL expression, and where it is written. Object is nil for one that is implied.
type Selector struct {
	Expression string
	Object     *manifest.Object
	Field      source.Field
}

func selectorsOf(object *manifest.Object, parent source.Field, declared []resourcev1.DeviceSelector) []Selector {
	var selectors []Selector
	for i, selector := range declared {
		if selector.CEL != nil {
			field := parent.Key("selectors").Index(i).Key("cel", "expression")
			selectors = append(selectors, Selector{Expression: selector.CEL.Expression, Object: object, Field: field})
		}
	}
	return selectors
}

func keyOf(selectors []Selector) unique.Handle[string] {
	var key strings.Builder
	for _, selector := range selectors {
		key.WriteString(strconv.Quote(selector.Expression))
	}
	return unique.Make(key.String())
}

// programs compiles each expression once. Setting CEL up takes time, which a run without devices is spared.
var programs = sync.OnceValue(func() *cel.Cache {
	const mostExpressions = 1000
	return cel.NewCache(mostExpressions, validate.SelectorFeatures)
})

// match is what the selectors of an option make of a layout.
type match struct {
	devices []structured.DeviceID
	// hasShareable is set if one of them can be allocated many times.
	hasShareable bool
	// failure is nil if no selector fails.
	failure *failure
}

type failure struct {
	// selector is a place in Option.Selectors.
	selector int
	device   string
	err      error
}

var noMatch = &match{}

// match is safe for concurrent use.
func (l *Layout) match(option *Option) *match {
	if l == nil {
		return noMatch
	}
	if known, isKnown := l.matches.Load(option.key); isKnown {
		return known.(*match)
	}
	m := &match{}
	for _, slice := range l.slices {
		for i := range slice.Spec.Devices {
			m.try(option, slice, &slice.Spec.Devices[i])
		}
	}
	l.matches.Store(option.key, m)
	return m
}

func (m *match) try(option *Option, slice *resourcev1.ResourceSlice, device *resourcev1.Device) {
	input := cel.Device{
		Driver:                   slice.Spec.Driver,
		AllowMultipleAllocations: device.AllowMultipleAllocations,
		Attributes:               device.Attributes,
		Capacity:                 device.Capacity,
	}
	for i, selector := range option.Selectors {
		matches, err := evaluate(selector.Expression, input)
		if err != nil {
			m.failure = cmp.Or(m.failure, &failure{selector: i, device: device.Name, err: err})
		}
		if !matches {
			return
		}
	}
	m.devices = append(m.devices, structured.MakeDeviceID(slice.Spec.Driver, slice.Spec.Pool.Name, device.Name))
	m.hasShareable = m.hasShareable || ptr.Deref(device.AllowMultipleAllocations, false)
}

// evaluate runs under the API server's limit on cost, which is part of the program.
func evaluate(expression string, device cel.Device) (bool, error) {
	program := programs().GetOrCompile(expression)
	if program.Error != nil {
		return false, program.Error
	}
	matches, _, err := program.DeviceMatches(context.Background(), device)
	return matches, err
}

// Failure is an allocation that ends in an error, and not in an answer.
type Failure struct {
	// Selector is the one that fails on Device. It is nil if the error is another.
	Selector *Selector
	Device   string
	Err      error
}

// FailureOn returns the first selector of a spec that fails on a device of a layout, or nil.
func (s *Spec) FailureOn(layout *Layout) *Failure {
	for _, option := range s.options() {
		if failed := layout.match(option).failure; failed != nil {
			return &Failure{Selector: &option.Selectors[failed.selector], Device: failed.device, Err: failed.err}
		}
	}
	return nil
}
