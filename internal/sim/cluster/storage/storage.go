// Package storage works out where a pod's volumes let it run. It binds PersistentVolumeClaims as far
// as that happens before any pod is placed, and lists the choices that are left to the scheduler.
//
// storage.go builds the Index, and mounts.go finds a pod's claims in it. claim.go, volume.go and class.go
// each have one kind of object. class.go also holds what is known of provisioners, and default_class.go
// chooses among several defaults. capacity.go has what provisioners publish, and obstacle.go why a claim never binds.
package storage

import (
	"maps"
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// Input is what an Index is made from.
type Input struct {
	// Classes, Volumes and Claims are StorageClass, PersistentVolume and PersistentVolumeClaim objects.
	Classes, Volumes, Claims []*manifest.Object
	// Drivers and Capacities are CSIDriver and CSIStorageCapacity objects.
	Drivers, Capacities []*manifest.Object
	// VolumesOfOtherUnits are not bound here, but may serve a claim that nothing else does.
	VolumesOfOtherUnits []*manifest.Object
	// Existing are the objects of the inventory, also those that the unit applies anew.
	Existing []*manifest.Object
	Nodes    []*corev1.Node
	// MayBeMade reports whether something that cannot be read may make a class of a name, or with "" a default one.
	MayBeMade func(class string) bool
	// DefaultClass names the class of a claim that names none. It may be empty.
	DefaultClass string
	// Live is set when a dump is all that there is to check.
	Live bool
}

// Index holds the claims, volumes and storage classes that a unit can see.
type Index struct {
	nodes []*corev1.Node
	live  bool

	classes      map[string]*manifest.Object
	defaultClass string
	claims       map[finding.Object]*PersistentVolumeClaim

	// volumes are sorted by size, then name.
	volumes       []*PersistentVolume
	volumesByName map[string]*PersistentVolume
	// reserved has the volumes that name a claim, by that claim. free has those that are still unbound, by class.
	reserved map[finding.Object]*PersistentVolume
	free     map[string][]*PersistentVolume
	// unclaimed is free as it was before the claims that take any volume got theirs.
	unclaimed    map[string][]*PersistentVolume
	ofOtherUnits []*PersistentVolume

	// existing has the claims of the inventory. Where it has a class or a volume, it is taken to have all.
	existing                   map[finding.Object]*corev1.PersistentVolumeClaim
	listsClasses, listsVolumes bool
	mayBeMade                  func(class string) bool

	// tracksCapacity goes by the driver, and capacities by the class.
	tracksCapacity map[string]bool
	capacities     map[string][]publishedCapacity
}

// New reads the objects, and binds the claims that do not wait for a pod.
func New(in Input) *Index {
	x := &Index{
		nodes:          in.Nodes,
		live:           in.Live,
		defaultClass:   in.DefaultClass,
		classes:        map[string]*manifest.Object{},
		claims:         map[finding.Object]*PersistentVolumeClaim{},
		volumesByName:  map[string]*PersistentVolume{},
		reserved:       map[finding.Object]*PersistentVolume{},
		free:           map[string][]*PersistentVolume{},
		existing:       map[finding.Object]*corev1.PersistentVolumeClaim{},
		mayBeMade:      in.MayBeMade,
		tracksCapacity: map[string]bool{},
		capacities:     map[string][]publishedCapacity{},
	}
	for _, class := range in.Classes {
		x.classes[class.Ref.Name] = class
	}
	for _, object := range in.VolumesOfOtherUnits {
		x.ofOtherUnits = append(x.ofOtherUnits, x.newVolume(object))
	}
	x.noteExisting(in.Existing)
	x.addCapacities(in.Drivers, in.Capacities)
	x.addVolumes(in.Volumes)
	x.addClaims(in.Claims)
	return x
}

func (x *Index) noteExisting(objects []*manifest.Object) {
	for _, object := range objects {
		switch value := object.Value.(type) {
		case *storagev1.StorageClass:
			x.listsClasses = true
		case *corev1.PersistentVolume:
			x.listsVolumes = true
		case *corev1.PersistentVolumeClaim:
			x.existing[object.Ref] = value
		}
	}
}

// Claims lists those that are declared, by namespace and name.
func (x *Index) Claims() []*PersistentVolumeClaim {
	byRef := func(a, b *PersistentVolumeClaim) int { return a.Ref.Compare(b.Ref) }
	return slices.SortedFunc(maps.Values(x.claims), byRef)
}

// HasClasses reports whether any StorageClass is known.
func (x *Index) HasClasses() bool { return len(x.classes) > 0 }

// Zones lists the zones that the volumes' node affinities name. A zone may occur more than once.
func (x *Index) Zones() []string {
	var zones []string
	for _, volume := range x.volumes {
		if volume.NodeAffinity == nil {
			continue
		}
		for _, term := range volume.NodeAffinity.NodeSelectorTerms {
			for _, requirement := range term.MatchExpressions {
				if selectors.IsZoneKey(requirement.Key) {
					zones = append(zones, requirement.Values...)
				}
			}
		}
	}
	return zones
}
