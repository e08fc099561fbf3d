// Package storage works out where a pod's volumes let it run. It binds PersistentVolumeClaims as far
// as that happens before any pod is placed, and lists the choices that are left to the scheduler.
//
// storage.go builds the Index, and mounts.go finds a pod's claims in it. claim.go, volume.go and class.go
// each have one kind of object. class.go also holds what is known of provisioners, and default_class.go
// chooses among several defaults.
package storage

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// Input is what an Index is made from.
type Input struct {
	// Classes, Volumes and Claims are StorageClass, PersistentVolume and PersistentVolumeClaim objects.
	Classes, Volumes, Claims []*manifest.Object
	Nodes                    []*corev1.Node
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
}

// New reads the objects, and binds the claims that do not wait for a pod.
func New(in Input) *Index {
	x := &Index{
		nodes:         in.Nodes,
		live:          in.Live,
		defaultClass:  in.DefaultClass,
		classes:       map[string]*manifest.Object{},
		claims:        map[finding.Object]*PersistentVolumeClaim{},
		volumesByName: map[string]*PersistentVolume{},
		reserved:      map[finding.Object]*PersistentVolume{},
		free:          map[string][]*PersistentVolume{},
	}
	for _, class := range in.Classes {
		x.classes[class.Ref.Name] = class
	}
	x.addVolumes(in.Volumes)
	x.addClaims(in.Claims)
	return x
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
