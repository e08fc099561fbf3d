package inventory

import (
	"cmp"
	"fmt"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// readDevices turns a pool's devices into the slices that each of its nodes publishes. It gives nil if it has no
// such key, and an empty list if it says that it has none.
func (r *reader) readDevices(e entry) []*resourcev1.ResourceSlice {
	if !e.isSet() {
		return nil
	}
	published := []*resourcev1.ResourceSlice{}
	for i, item := range e.items() {
		driver := item.key("driver")
		if len(validation.IsDNS1123Subdomain(driver.text())) > 0 {
			r.refuse(driver, "is no name of a driver", "write one such as gpu.nvidia.com")
		}
		slice := &resourcev1.ResourceSlice{}
		slice.Spec.Driver = driver.text()
		slice.Spec.Pool = resourcev1.ResourcePool{Name: fmt.Sprintf("%03d", i), ResourceSliceCount: 1}
		device := resourcev1.Device{
			Attributes: r.readAttributes(item.key("attributes")),
			Capacity:   r.readDeviceCapacity(item.key("capacity")),
		}
		if item.key("allowMultipleAllocations").isTrue() {
			device.AllowMultipleAllocations = new(true)
		}
		for number := range cmp.Or(item.key("count").number(), 1) {
			device.Name = fmt.Sprintf("device-%d-%d", i, number)
			slice.Spec.Devices = append(slice.Spec.Devices, device)
		}
		published = append(published, slice)
	}
	return published
}

func (r *reader) readAttributes(e entry) map[resourcev1.QualifiedName]resourcev1.DeviceAttribute {
	attributes := map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{}
	for name, value := range e.pairs() {
		var attribute resourcev1.DeviceAttribute
		number, isWhole := source.Int(value.node)
		switch {
		case value.key("version").isSet():
			attribute.VersionValue = new(value.key("version").text())
		case source.TypeOf(value.node) == source.Bool:
			attribute.BoolValue = new(value.isTrue())
		case isWhole:
			attribute.IntValue = &number
		default:
			attribute.StringValue = new(value.text())
		}
		attributes[resourcev1.QualifiedName(name)] = attribute
	}
	return attributes
}

func (r *reader) readDeviceCapacity(e entry) map[resourcev1.QualifiedName]resourcev1.DeviceCapacity {
	capacity := map[resourcev1.QualifiedName]resourcev1.DeviceCapacity{}
	for name, value := range e.pairs() {
		amount, isQuantity := manifest.Quantity(value.node)
		if !isQuantity {
			r.refuse(value, "is no quantity", "write one such as 40Gi")
		}
		capacity[resourcev1.QualifiedName(name)] = resourcev1.DeviceCapacity{Value: amount}
	}
	return capacity
}
