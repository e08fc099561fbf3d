package quotas

import (
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// Usage is what some claims for volumes or devices take, by the keys of spec.hard.
type Usage map[corev1.ResourceName]int64

// Plus returns the sum, and changes neither.
func (u Usage) Plus(other Usage) Usage {
	sum := Usage{}
	maps.Copy(sum, u)
	for name, amount := range other {
		sum[name] = min(sum[name]+amount, resources.Boundless)
	}
	return sum
}

// ResourceClaimCount is the key that limits the number of ResourceClaims.
const ResourceClaimCount corev1.ResourceName = "count/resourceclaims.resource.k8s.io"

const volumeClaimCount corev1.ResourceName = "count/persistentvolumeclaims"

const ofStorageClass = ".storageclass.storage.k8s.io/"

// DevicesOf is the key that limits the devices of a class.
func DevicesOf(class string) corev1.ResourceName {
	return corev1.ResourceName(class + corev1.ResourceClaimsPerClass)
}

// VolumeUsage is that of one PersistentVolumeClaim. Its class may be empty.
func VolumeUsage(class string, bytes int64) Usage {
	usage := Usage{volumeClaimCount: 1, corev1.ResourcePersistentVolumeClaims: 1, corev1.ResourceRequestsStorage: bytes}
	if class != "" {
		prefix := corev1.ResourceName(class + ofStorageClass)
		usage[prefix+corev1.ResourcePersistentVolumeClaims] = 1
		usage[prefix+corev1.ResourceRequestsStorage] = bytes
	}
	return usage
}

func isAboutClaims(key corev1.ResourceName) bool {
	switch key {
	case ResourceClaimCount, volumeClaimCount, corev1.ResourcePersistentVolumeClaims, corev1.ResourceRequestsStorage:
		return true
	}
	return strings.Contains(string(key), ofStorageClass) ||
		strings.HasSuffix(string(key), corev1.ResourceClaimsPerClass)
}

// addClaimLimits is for a quota without scopes, since one with scopes sees only pods.
func (s *Set) addClaimLimits(object *manifest.Object, hard corev1.ResourceList) {
	for _, name := range lists.Filter(resources.SortedNames(hard), isAboutClaims) {
		limit := &Limit{Object: object, Name: name, Hard: resources.ValueOf(name, hard[name]), Index: len(s.Limits)}
		s.onClaims[object.Ref.Namespace] = append(s.onClaims[object.Ref.Namespace], limit)
		s.Limits = append(s.Limits, limit)
	}
}

// LimitsClaims reports whether any quota does.
func (s *Set) LimitsClaims() bool { return len(s.onClaims) > 0 }

// ClaimCharges lists what some claims take from the quotas of their namespace.
func (s *Set) ClaimCharges(namespace string, usage Usage) (charges []Charge) {
	for _, limit := range s.onClaims[namespace] {
		if amount := usage[limit.Name]; amount > 0 {
			charges = append(charges, Charge{Limit: limit, Amount: amount})
		}
	}
	return charges
}
