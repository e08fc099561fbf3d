package devices

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	corev1 "k8s.io/api/core/v1"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
)

// Needs are the devices that one pod asks for. The zero value asks for none.
type Needs struct {
	// Claims are those that are simulated.
	Claims []Claim
	// Undefined are the claims, templates and classes that the pod names in vain.
	Undefined []*Undefined
	// Unknown says why further claims are not simulated.
	Unknown []string
	// Usage is what the claims that are made for each pod take from quotas.
	Usage quotas.Usage
}

// Claim is one of a pod's resource claims, or a request for an extended resource that a class backs.
type Claim struct {
	*Spec
	// Shared is the ResourceClaim that the pod names. It is the zero value if each pod gets a claim of its own.
	Shared finding.Object
	// Resource is the extended resource, if it is for one. Otherwise PodField is where the pod's spec names it.
	Resource corev1.ResourceName
	PodField source.Field
}

// IsShared reports whether all the pods that have the claim use the same devices.
func (c *Claim) IsShared() bool { return c.Shared.Name != "" }

// Undefined is a claim, a template or a class that no file defines, or that the API server refuses.
type Undefined struct {
	Ref finding.Object
	// In and Field say what names it. If In is nil, that is the pod's spec.
	In    *manifest.Object
	Field source.Field
	// Request is the one that names a class.
	Request   string
	IsInvalid bool
	// OverQuota says which quota refuses it, if one does.
	OverQuota string
	// IsSure is set if the cluster is known not to have it, and Blocks if the pod is simulated as waiting for it.
	IsSure, Blocks bool
}

// Blocker returns what keeps the pod from any node, or nil.
func (n *Needs) Blocker() *Undefined {
	for _, undefined := range n.Undefined {
		if undefined.Blocks {
			return undefined
		}
	}
	return nil
}

// Classes lists those that the claims name.
func (n *Needs) Classes() (classes []string) {
	for _, claim := range n.Claims {
		for _, option := range claim.options() {
			classes = lists.Union(classes, []string{option.Class})
		}
	}
	return classes
}

// IsEmpty reports whether devices have no say in where the pod runs.
func (n *Needs) IsEmpty() bool { return len(n.Claims) == 0 && n.Blocker() == nil }

// Pod is what devices look at in a pod.
type Pod struct {
	Namespace string
	Spec      *corev1.PodSpec
	Requests  *resources.List
	// Exists is set for a pod of the inventory, whose claims are there even if the inventory leaves them out.
	Exists bool
}

// NeedsOf finds a pod's claims.
func (x *Index) NeedsOf(pod Pod) (needs Needs) {
	for i, declared := range pod.Spec.ResourceClaims {
		field := source.Field{"resourceClaims"}.Index(i)
		if name := declared.ResourceClaimName; name != nil {
			ref := refTo(ClaimKind, pod.Namespace, *name)
			x.addNamed(&needs, pod, ref, Claim{Shared: ref, PodField: field.Key("resourceClaimName")})
		} else if name := declared.ResourceClaimTemplateName; name != nil {
			ref := refTo(TemplateKind, pod.Namespace, *name)
			x.addNamed(&needs, pod, ref, Claim{PodField: field.Key("resourceClaimTemplateName")})
		}
	}
	for _, amount := range pod.Requests.Others {
		if class := x.Backer(amount.Name); class != "" && amount.Value > 0 {
			exactly := &resourcev1.ExactDeviceRequest{DeviceClassName: class, Count: amount.Value}
			declared := &resourcev1.DeviceClaim{Requests: []resourcev1.DeviceRequest{{Name: class, Exactly: exactly}}}
			x.add(&needs, Claim{Spec: x.newSpec(nil, declared, nil), Resource: amount.Name})
		}
	}
	return needs
}

func (x *Index) addNamed(needs *Needs, pod Pod, ref finding.Object, claim Claim) {
	object, undefined := x.find(ref)
	switch {
	case undefined != nil:
		undefined.Field = claim.PodField
		undefined.Blocks = undefined.Blocks || !pod.Exists && !x.MayBeMade(ref)
		needs.Undefined = append(needs.Undefined, undefined)
		if !undefined.Blocks {
			needs.Unknown = append(needs.Unknown, ref.String()+" is not defined")
		}
	case len(object.Unchecked) > 0:
		needs.Unknown = append(needs.Unknown, ref.String()+" holds a placeholder")
	default:
		claim.Spec = x.specOf(object)
		if !claim.IsShared() {
			needs.Usage = needs.Usage.Plus(claim.Usage())
		}
		x.add(needs, claim)
	}
}

// find returns an object, or else what is known of its absence.
func (x *Index) find(ref finding.Object) (*manifest.Object, *Undefined) {
	object, isDefined := x.byRef[ref]
	switch {
	case !isDefined:
		isSure := x.Supply.lists[ref.Kind] && !x.MayBeMade(ref)
		return nil, &Undefined{Ref: ref, IsSure: isSure, Blocks: isSure}
	case x.IsRefused(object.Object):
		// An earlier version may be in the cluster.
		return nil, &Undefined{Ref: ref, IsInvalid: true, Blocks: true}
	case x.overQuota[ref] != "":
		return nil, &Undefined{Ref: ref, OverQuota: x.overQuota[ref], Blocks: true}
	}
	return object.Object, nil
}
func (x *Index) add(needs *Needs, claim Claim) {
	if claim.undefined != nil {
		needs.Undefined = append(needs.Undefined, claim.undefined)
	}
	switch {
	case claim.undefined != nil && claim.undefined.Blocks:
	case !x.Supply.IsKnown():
		needs.Unknown = append(needs.Unknown, "the inventory lists no devices")
	case claim.unknown != "":
		needs.Unknown = append(needs.Unknown, claim.unknown)
	default:
		needs.Claims = append(needs.Claims, claim)
	}
}

// NamedClaims lists the ResourceClaims that count against quotas by themselves, and not with a listed pod.
func (x *Index) NamedClaims() (specs []*Spec) {
	isPod := func(owner metav1.OwnerReference) bool { return owner.Kind == "Pod" }
	for _, object := range x.Objects {
		if object.Ref.Kind != ClaimKind || x.IsRefused(object.Object) {
			continue
		}
		countsWithPod := slices.ContainsFunc(object.Value.GetOwnerReferences(), isPod) && x.Supply.lists[TemplateKind]
		if !countsWithPod {
			specs = append(specs, x.specOf(object.Object))
		}
	}
	return specs
}

// RefuseForQuota takes a ResourceClaim out. It must come before NeedsOf.
func (x *Index) RefuseForQuota(claim finding.Object, clause string) { x.overQuota[claim] = clause }
