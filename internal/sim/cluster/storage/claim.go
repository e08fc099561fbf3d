package storage

import (
	"fmt"
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	corev1 "k8s.io/api/core/v1"

	volumehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

// PersistentVolumeClaim is a claim, and the ways in which it can be bound.
type PersistentVolumeClaim struct {
	Ref finding.Object
	// Object is nil for a claim that a template makes.
	Object *manifest.Object
	Modes  []corev1.PersistentVolumeAccessMode
	// Ephemeral claims are deleted with their pod.
	Ephemeral bool
	// Unknown says why the volume's place cannot be known, if it cannot.
	Unknown string

	// Volume is set when the claim is bound before any pod is placed.
	Volume *PersistentVolume
	// Candidates are the existing volumes that it could take, smallest first.
	Candidates []*PersistentVolume
	// StorageClass is set when a provisioner makes the volume on demand.
	StorageClass *manifest.Object
	// AllowedTopologies selects the nodes that the provisioner serves. It is nil if that is all of them.
	AllowedTopologies *corev1.NodeSelector
	// TopologyKey is the node label that a provisioned volume is tied to, if any.
	TopologyKey string
	// Regional is set when that volume is in a second zone too.
	Regional bool
	// Driver is the one that would provision the volume, if that is known.
	Driver string
	// Immediate and waitsForPod are the class's volumeBindingMode. Neither is set if the class is not known.
	Immediate   bool
	waitsForPod bool

	// class is nil if no file defines the one of className.
	className string
	class     *storagev1.StorageClass
}

func claimRef(namespace, name string) finding.Object {
	return finding.Object{Kind: "PersistentVolumeClaim", Namespace: namespace, Name: name}
}

// Has reports whether the claim asks for an access mode.
func (c *PersistentVolumeClaim) Has(mode corev1.PersistentVolumeAccessMode) bool {
	return slices.Contains(c.Modes, mode)
}

// Shareable reports whether pods on different nodes can mount the claim.
func (c *PersistentVolumeClaim) Shareable() bool {
	return c.Has(corev1.ReadWriteMany) || c.Has(corev1.ReadOnlyMany)
}

// IsUnbindable reports whether the claim is declared, names no volume, and is not known to get one.
func (c *PersistentVolumeClaim) IsUnbindable() bool {
	return c.Unknown != "" && c.Object != nil && !namesVolume(c.Object)
}

// RestrictsNodes reports whether the claim bears on where its pod runs.
func (c *PersistentVolumeClaim) RestrictsNodes() bool {
	return c.Volume != nil || c.StorageClass != nil || len(c.Candidates) > 0
}

// CountsAgainstLimitOf reports whether the claim counts towards a node's limit for a driver or, with "", for all disks.
func (c *PersistentVolumeClaim) CountsAgainstLimitOf(limitedDriver string) bool {
	driver := c.Driver
	if c.Volume != nil {
		if c.Volume.Spec.CSI == nil {
			return false
		}
		driver = c.Volume.Spec.CSI.Driver
	}
	if limitedDriver != "" {
		return driver == limitedDriver
	}
	takesExistingVolume := driver == "" && len(c.Candidates) > 0
	return !takesExistingVolume && c.topologyKeyUnder(driver) == corev1.LabelTopologyZone
}

func namesVolume(claim *manifest.Object) bool {
	return claim.Value.(*corev1.PersistentVolumeClaim).Spec.VolumeName != ""
}

// addClaims binds the claims that name a volume before those that take any.
func (x *Index) addClaims(objects []*manifest.Object) {
	for _, object := range objects {
		if namesVolume(object) {
			x.addClaim(object)
		}
	}
	for _, object := range objects {
		if !namesVolume(object) {
			x.addClaim(object)
		}
	}
}

func (x *Index) addClaim(object *manifest.Object) {
	claim := x.resolve(object.Ref, object.Value.(*corev1.PersistentVolumeClaim))
	bindsAtOnce := claim.Volume == nil && !claim.waitsForPod
	if bindsAtOnce && len(claim.Candidates) > 0 {
		smallest := claim.Candidates[0]
		claim = &PersistentVolumeClaim{Ref: claim.Ref, Modes: claim.Modes, Volume: smallest}
	}
	if claim.Volume != nil {
		class := claim.Volume.className()
		x.free[class] = slices.DeleteFunc(x.free[class], func(v *PersistentVolume) bool { return v == claim.Volume })
	}
	claim.Object = object
	x.claims[claimRef(object.Ref.Namespace, object.Ref.Name)] = claim
}

// resolve finds the volume that is meant for a claim, or else the ways in which it can get one. It does not change x.
func (x *Index) resolve(ref finding.Object, declared *corev1.PersistentVolumeClaim) *PersistentVolumeClaim {
	claim := &PersistentVolumeClaim{Ref: ref, Modes: declared.Spec.AccessModes}
	claim.className = x.defaultClass
	if volumehelpers.PersistentVolumeClaimHasClass(declared) {
		claim.className = volumehelpers.GetPersistentVolumeClaimClass(declared)
	}
	if class := x.classes[claim.className]; class != nil {
		claim.class = class.Value.(*storagev1.StorageClass)
	}
	if name := declared.Spec.VolumeName; name != "" {
		claim.Volume = x.volumesByName[name]
		if claim.Volume == nil {
			claim.Unknown = fmt.Sprintf("PersistentVolume %q is not defined", name)
		}
		return claim
	}
	claim.Volume = x.reserved[claimRef(ref.Namespace, ref.Name)]
	if claim.Volume != nil {
		return claim
	}
	suits := func(v *PersistentVolume) bool { return v.suits(declared) }
	claim.Candidates = lists.Filter(x.free[claim.className], suits)
	x.applyClass(claim, claim.className)
	return claim
}
