package storage

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	volumehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/lists"
)

// ObstacleKind is why a claim gets no volume.
type ObstacleKind int

// The kinds.
const (
	NoDefaultClass ObstacleKind = iota
	UndefinedClass
	// NoSuitableVolume is for a class without a provisioner.
	NoSuitableVolume
	// Released is a volume that the claim names, and that still belongs to a deleted claim.
	Released
	// OverQuota is a claim that the API server refuses.
	OverQuota
)

// Obstacle is what keeps a claim from ever being bound.
type Obstacle struct {
	Kind  ObstacleKind
	Class string
	// Volume is the one that is Released, or else the largest that the class has free. It may be nil.
	Volume *PersistentVolume
	// Clause has the numbers of a quota.
	Clause string
	// IsSure is set if the inventory shows that no other volume can serve the claim.
	IsSure bool
}

// findObstacle is for a claim that neither a provisioner nor a volume serves. It stays unknown unless the inventory
// shows the cluster's classes.
func (x *Index) findObstacle(claim *PersistentVolumeClaim, declared *corev1.PersistentVolumeClaim) {
	class := claim.className
	isOfClass := func(volume *PersistentVolume) bool { return volume.className() == class }
	mayBindElsewhere := len(suitable(lists.Filter(x.ofOtherUnits, isOfClass), declared)) > 0
	if !x.listsClasses || mayBindElsewhere {
		return
	}
	obstacle := &Obstacle{Class: class}
	switch {
	case class == "" && !volumehelpers.PersistentVolumeClaimHasClass(declared):
		obstacle.Kind = NoDefaultClass
	case class != "" && claim.class == nil:
		obstacle.Kind = UndefinedClass
	case x.listsVolumes || slices.ContainsFunc(x.volumes, isOfClass):
		obstacle.Kind = NoSuitableVolume
	default:
		return
	}
	if obstacle.Kind != NoSuitableVolume && x.mayBeMade(class) {
		return
	}
	if free := x.free[class]; len(free) > 0 {
		obstacle.Volume = free[len(free)-1]
	}
	losesByOrder := len(suitable(x.unclaimed[class], declared)) > 0
	obstacle.IsSure = (x.listsVolumes || len(x.existing) > 0) && !losesByOrder
	claim.Obstacle = obstacle
	claim.Immediate = !claim.waitsForPod
	claim.Unknown = ""
}

// RefuseForQuota takes a declared claim out. It must come before any pod is placed.
func (c *PersistentVolumeClaim) RefuseForQuota(clause string, isSure bool) {
	*c = PersistentVolumeClaim{Ref: c.Ref, Object: c.Object, Modes: c.Modes}
	c.Obstacle = &Obstacle{Kind: OverQuota, Clause: clause, IsSure: isSure}
}

// ofRunningPod is a claim as a pod that runs shows it to be: bound, although the inventory does not say to what.
func (c *PersistentVolumeClaim) ofRunningPod() *PersistentVolumeClaim {
	bound := *c
	bound.Obstacle = nil
	bound.Unknown = fmt.Sprintf("the inventory lacks claim %q", c.Ref.Name)
	return &bound
}
