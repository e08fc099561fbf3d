package storage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	corev1 "k8s.io/api/core/v1"

	volumehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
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

	// Obstacle is set if the claim gets no volume at all.
	Obstacle *Obstacle
	// Bytes is the size that it asks for.
	Bytes int64

	// Volume is set when the claim is bound before any pod is placed.
	Volume *PersistentVolume
	// InAnyOrder lists the volumes of which it gets one, if that depends on which claim is created first.
	InAnyOrder []*PersistentVolume
	// Candidates are the existing volumes that it could take, smallest first.
	Candidates []*PersistentVolume
	// StorageClass is set when a provisioner makes the volume on demand.
	StorageClass *manifest.Object
	// AllowedTopologies selects the nodes that the provisioner serves. It is nil if that is all of them.
	AllowedTopologies *corev1.NodeSelector
	// Capacity is nil unless the provisioner publishes how much storage it has left.
	Capacity *Capacity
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

// Usage is what the claim takes from quotas.
func (c *PersistentVolumeClaim) Usage() quotas.Usage { return quotas.VolumeUsage(c.className, c.Bytes) }

// IsUnbindable reports whether the claim is declared, names no volume, and is not known to get one.
func (c *PersistentVolumeClaim) IsUnbindable() bool {
	return c.Unknown != "" && c.Object != nil && !namesVolume(c.Object)
}

// RestrictsNodes reports whether the claim bears on where its pod runs.
func (c *PersistentVolumeClaim) RestrictsNodes() bool {
	return c.Volume != nil || c.StorageClass != nil || len(c.Candidates) > 0 || c.Obstacle != nil
}

// CSIDriver names the one that serves the claim's volume, if that is known.
func (c *PersistentVolumeClaim) CSIDriver() string {
	switch {
	case c.Volume == nil:
		return c.Driver
	case c.Volume.Spec.CSI != nil:
		return c.Volume.Spec.CSI.Driver
	}
	return ""
}

// CountsAgainstLimitOf reports whether the claim counts towards a node's limit for a driver or, with "", for all disks.
func (c *PersistentVolumeClaim) CountsAgainstLimitOf(limitedDriver string) bool {
	driver := c.CSIDriver()
	if c.Volume != nil && driver == "" {
		return false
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

// addClaims binds the claims that name a volume, and then the others in the order in which they are written.
func (x *Index) addClaims(objects []*manifest.Object) {
	for _, object := range lists.Filter(objects, namesVolume) {
		x.addClaim(object)
	}
	x.unclaimed = maps.Clone(x.free)
	takeAny := lists.Filter(objects, func(object *manifest.Object) bool { return !namesVolume(object) })
	slices.SortStableFunc(takeAny, manifest.CompareWritten)
	for _, object := range takeAny {
		x.addClaim(object)
	}
	x.noteRivals(takeAny)
}

func (x *Index) addClaim(object *manifest.Object) {
	claim := x.resolve(object.Ref, object.Value.(*corev1.PersistentVolumeClaim))
	bindsAtOnce := claim.Volume == nil && !claim.waitsForPod
	if bindsAtOnce && len(claim.Candidates) > 0 {
		claim = &PersistentVolumeClaim{
			Ref:        claim.Ref,
			Modes:      claim.Modes,
			Bytes:      claim.Bytes,
			Volume:     claim.Candidates[0],
			InAnyOrder: suitable(x.unclaimed[claim.className], object.Value.(*corev1.PersistentVolumeClaim)),
			className:  claim.className,
		}
	}
	if claim.Volume != nil {
		class := claim.Volume.className()
		x.free[class] = lists.Without(x.free[class], claim.Volume)
	}
	claim.Object = object
	x.claims[claimRef(object.Ref.Namespace, object.Ref.Name)] = claim
}

// noteRivals keeps InAnyOrder only where another claim could take the same volume first.
func (x *Index) noteRivals(objects []*manifest.Object) {
	takers := map[*PersistentVolume]int{}
	for _, object := range objects {
		for _, volume := range x.claims[object.Ref].InAnyOrder {
			takers[volume]++
		}
	}
	isContested := func(volume *PersistentVolume) bool { return takers[volume] > 1 }
	for _, object := range objects {
		if claim := x.claims[object.Ref]; !slices.ContainsFunc(claim.InAnyOrder, isContested) {
			claim.InAnyOrder = nil
		}
	}
}

// resolve finds the volume that is meant for a claim, or else the ways in which it can get one. It does not change x.
func (x *Index) resolve(ref finding.Object, declared *corev1.PersistentVolumeClaim) *PersistentVolumeClaim {
	claim := &PersistentVolumeClaim{Ref: ref, Modes: declared.Spec.AccessModes}
	claim.Bytes = resources.ValueOf(corev1.ResourceStorage, *declared.Spec.Resources.Requests.Storage())
	claim.className = x.defaultClass
	if volumehelpers.PersistentVolumeClaimHasClass(declared) {
		claim.className = volumehelpers.GetPersistentVolumeClaimClass(declared)
	}
	if class := x.classes[claim.className]; class != nil {
		claim.class = class.Value.(*storagev1.StorageClass)
	}
	// Applying a claim that exists leaves it bound as it is.
	existing := cmp.Or(x.existing[ref], declared)
	if name := cmp.Or(declared.Spec.VolumeName, existing.Spec.VolumeName); name != "" {
		x.bindByName(claim, name)
		return claim
	}
	if volume := x.reserved[claimRef(ref.Namespace, ref.Name)]; volume != nil && volume.awaits(existing) {
		claim.Volume = volume
		return claim
	}
	claim.Candidates = suitable(x.free[claim.className], declared)
	x.applyClass(claim, claim.className)
	if claim.StorageClass == nil && len(claim.Candidates) == 0 {
		x.findObstacle(claim, declared)
	}
	return claim
}

func (x *Index) bindByName(claim *PersistentVolumeClaim, name string) {
	switch volume := x.volumesByName[name]; {
	case volume == nil:
		claim.Unknown = fmt.Sprintf("PersistentVolume %q is not defined", name)
	case volume.isReleased():
		claim.Obstacle = &Obstacle{Kind: Released, Volume: volume, IsSure: true}
		claim.Immediate = true
	default:
		claim.Volume = volume
	}
}

func suitable(volumes []*PersistentVolume, claim *corev1.PersistentVolumeClaim) []*PersistentVolume {
	return lists.Filter(volumes, func(v *PersistentVolume) bool { return v.suits(claim) })
}
