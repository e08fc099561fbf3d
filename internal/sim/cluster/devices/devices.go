// Package devices models Dynamic Resource Allocation. Kubernetes' own allocator chooses the devices, and
// Kubernetes' own CEL environment runs the selectors; this package feeds them, and remembers their answers.
//
// supply.go reads what the nodes offer, and what a dump shows as allocated. needs.go finds a pod's claims in the
// Index, and spec.go compiles one of them. selector.go matches devices, stock.go says which are in use,
// and allocator.go allocates them. merge.go finds like nodes, and bound.go how many pods they can serve at most.
package devices

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

// Input is what an Index is made from.
type Input struct {
	Release kube.Release
	Supply  *Supply
	// Objects are the DeviceClasses, ResourceClaims and ResourceClaimTemplates that the unit can see.
	Objects []provenance.Object
	// IsRefused reports whether the API server refuses one of them.
	IsRefused func(*manifest.Object) bool
	// MayBeMade reports whether something that cannot be read may make a claim or a template.
	MayBeMade func(finding.Object) bool
}

// Index holds the classes, claims and templates that a unit can see. It is not safe for concurrent use.
type Index struct {
	Input
	byRef map[finding.Object]provenance.Object
	// backers has the class behind each extended resource.
	backers map[corev1.ResourceName]string
	specs   map[*manifest.Object]*Spec
	// overQuota says of a ResourceClaim which quota refuses it.
	overQuota map[finding.Object]string
}

// New indexes the objects.
func New(in Input) *Index {
	x := &Index{
		Input:     in,
		byRef:     map[finding.Object]provenance.Object{},
		backers:   map[corev1.ResourceName]string{},
		specs:     map[*manifest.Object]*Spec{},
		overQuota: map[finding.Object]string{},
	}
	for _, object := range in.Objects {
		x.byRef[object.Ref] = object
		class, isClass := object.Value.(*resourcev1.DeviceClass)
		if isClass && class.Spec.ExtendedResourceName != nil {
			x.backers[corev1.ResourceName(*class.Spec.ExtendedResourceName)] = class.Name
		}
	}
	return x
}

// The kinds that a pod's devices depend on.
const (
	ClassKind    = "DeviceClass"
	ClaimKind    = "ResourceClaim"
	TemplateKind = "ResourceClaimTemplate"
)

func refTo(kind, namespace, name string) finding.Object {
	return finding.Object{Group: resourcev1.GroupName, Kind: kind, Namespace: namespace, Name: name}
}

// Backer names the DeviceClass that serves an extended resource on the nodes which do not list it, or is empty.
func (x *Index) Backer(name corev1.ResourceName) string {
	if !x.Release.Has(kube.DevicesAsResources) {
		return ""
	}
	if class, isImplicit := strings.CutPrefix(string(name), resourcev1.ResourceDeviceClassPrefix); isImplicit {
		return class
	}
	return x.backers[name]
}
