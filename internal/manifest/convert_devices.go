package manifest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/dynamic-resource-allocation/api/v1beta1"
)

// HasOlderDeviceLayout tells the versions of resource.k8s.io in which a request has no field exactly,
// and a device has its attributes under basic.
func HasOlderDeviceLayout(apiVersion string) bool {
	return apiVersion == "resource.k8s.io/v1beta1" || apiVersion == "resource.k8s.io/v1alpha3"
}

// olderDeviceKinds decode an object of those versions, and convert it to v1.
var olderDeviceKinds = map[string]func(*decoder) metav1.Object{
	"ResourceSlice":         converting(v1beta1.Convert_v1beta1_ResourceSlice_To_v1_ResourceSlice),
	"ResourceClaim":         converting(v1beta1.Convert_v1beta1_ResourceClaim_To_v1_ResourceClaim),
	"ResourceClaimTemplate": converting(v1beta1.Convert_v1beta1_ResourceClaimTemplate_To_v1_ResourceClaimTemplate),
}

func converting[Old, New any, P objectPointer[New]](
	convert func(*Old, P, conversion.Scope) error,
) func(*decoder) metav1.Object {
	return func(d *decoder) metav1.Object {
		old, converted := new(Old), P(new(New))
		d.decode(nil, old)
		_ = convert(old, converted, nil) // It only copies fields.
		return converted
	}
}
