package devices

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"unique"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// Spec is what one claim asks for.
type Spec struct {
	// Object is the ResourceClaim or its template. It is nil for an extended resource.
	Object   *manifest.Object
	Requests []Request

	// claim has the API server's defaults, and classes are those that it names.
	claim   *resourcev1.ResourceClaim
	classes classList
	// key is equal for specs that get the same devices.
	key string
	// undefined is the first class that it names in vain, and unknown says why its devices cannot be known.
	undefined *Undefined
	unknown   string
}

// Request has one Option, or those of firstAvailable in their order.
type Request []*Option

// Option is one way to meet a request.
type Option struct {
	// Name is that of the request or, after a slash, of its subrequest too.
	Name  string
	Class string
	// Count is 0 for all the devices that match.
	Count int
	// Field is where the Spec's object has it.
	Field source.Field
	// Selectors are those of the class, and then its own.
	Selectors []Selector

	// onlyMonitors is set for admin access, which takes no device from anyone.
	onlyMonitors bool
	// key is equal for options that match the same devices.
	key unique.Handle[string]
}

// specOf compiles a ResourceClaim or a ResourceClaimTemplate.
func (x *Index) specOf(object *manifest.Object) *Spec {
	if x.specs[object] == nil {
		declared, field := validate.DevicesOf(object)
		x.specs[object] = x.newSpec(object, declared, field)
	}
	return x.specs[object]
}

func (x *Index) newSpec(object *manifest.Object, declared *resourcev1.DeviceClaim, field source.Field) *Spec {
	spec := &Spec{Object: object, claim: &resourcev1.ResourceClaim{}, classes: classList{}}
	spec.claim.Spec.Devices = *validate.StoredDevices(declared)
	spec.claim.Spec.Devices.Config = nil    // It is for the driver alone.
	encoded, _ := spec.claim.Spec.Marshal() // A decoded spec always encodes.
	spec.key = string(encoded)
	for i, request := range spec.claim.Spec.Devices.Requests {
		var options Request
		for _, alternative := range validate.AlternativesOf(object, request, field.Key("requests").Index(i)) {
			option := x.newOption(spec, alternative)
			options = append(options, option)
			spec.key += option.key.Value()
		}
		spec.Requests = append(spec.Requests, options)
	}
	return spec
}

func (x *Index) newOption(spec *Spec, declared validate.DeviceAlternative) *Option {
	option := &Option{
		Name:         declared.Name,
		Class:        declared.DeviceClassName,
		Count:        int(min(declared.Count, resourcev1.AllocationResultsMaxSize+1)),
		Field:        declared.Field,
		onlyMonitors: declared.HasAdminAccess,
	}
	class, object := x.classFor(spec, option)
	spec.classes[option.Class] = class
	ofClass := selectorsOf(object, source.Field{"spec"}, class.Spec.Selectors)
	option.Selectors = slices.Concat(ofClass, selectorsOf(spec.Object, option.Field, declared.Selectors))
	option.key = keyOf(option.Selectors)
	if spec.unknown == "" && x.awaitsDriver(option.Class, ofClass) {
		spec.unknown = fmt.Sprintf(
			"no listed device is of class %s, and its driver may be yet to publish them",
			option.Class,
		)
	}
	return option
}

// classFor finds an option's class, and notes in the spec what is wrong with it. The object may be nil.
func (x *Index) classFor(spec *Spec, option *Option) (*resourcev1.DeviceClass, *manifest.Object) {
	ref := refTo(ClassKind, "", option.Class)
	class := &resourcev1.DeviceClass{}
	class.Name = option.Class
	object, undefined := x.find(ref)
	if undefined == nil {
		if len(object.Unchecked) > 0 {
			spec.unknown = ref.String() + " holds a placeholder"
		}
		class.Spec.Selectors = object.Value.(*resourcev1.DeviceClass).Spec.Selectors
		return class, object
	}
	undefined.In = spec.Object
	undefined.Field = option.Field.Key("deviceClassName")
	undefined.Request = option.Name
	spec.undefined = cmp.Or(spec.undefined, undefined)
	// Drivers install a class of their own name, which has all their devices.
	if x.Supply.drivers[option.Class] {
		ofDriver := &resourcev1.CELDeviceSelector{Expression: "device.driver == " + strconv.Quote(option.Class)}
		class.Spec.Selectors = []resourcev1.DeviceSelector{{CEL: ofDriver}}
	} else if !undefined.Blocks {
		spec.unknown = ref.String() + " is not defined"
	}
	return class, nil
}

// awaitsDriver reports whether a class comes with the manifests, and no device of the inventory belongs to it.
func (x *Index) awaitsDriver(class string, selectors []Selector) bool {
	object, isDefined := x.byRef[refTo(ClassKind, "", class)]
	if !isDefined || object.Provenance == provenance.InInventory || !x.Supply.IsKnown() {
		return false
	}
	ofClass := &Option{Selectors: selectors, key: keyOf(selectors)}
	hasOne := func(layout *Layout) bool { return len(layout.match(ofClass).devices) > 0 }
	return !slices.ContainsFunc(x.Supply.layouts, hasOne)
}

// options yields those of all requests.
func (s *Spec) options() []*Option { return slices.Concat(s.Requests...) }

// Usage is what the claim takes from quotas, by the keys of spec.hard.
func (s *Spec) Usage() quotas.Usage {
	usage := quotas.Usage{quotas.ResourceClaimCount: 1}
	for _, request := range s.Requests {
		most := map[string]int{}
		for _, option := range request {
			count := cmp.Or(option.Count, resourcev1.AllocationResultsMaxSize)
			most[option.Class] = max(most[option.Class], count)
		}
		for class, count := range most {
			usage[quotas.DevicesOf(class)] += int64(count)
		}
	}
	return usage
}

// classList serves classes to the allocator.
type classList map[string]*resourcev1.DeviceClass

func (l classList) List() ([]*resourcev1.DeviceClass, error) {
	return slices.Collect(maps.Values(l)), nil
}

func (l classList) Get(name string) (*resourcev1.DeviceClass, error) { return l[name], nil }
