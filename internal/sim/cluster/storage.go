package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

const defaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"

// Storage holds the claims, volumes and storage classes that a unit can see.
type Storage struct {
	cluster      *Cluster
	classes      map[string]*manifest.Object
	defaultClass string
	// volumes are sorted by size, then name.
	volumes []*PersistentVolume
	claims  map[finding.Object]*PersistentVolumeClaim
	// byName, reserved and free index volumes: all, those kept for a claim,
	// and the others by class.
	byName   map[string]*PersistentVolume
	reserved map[finding.Object]*PersistentVolume
	free     map[string][]*PersistentVolume
}

// Mount is a claim that a pod uses.
type Mount struct {
	*PersistentVolumeClaim
	// Field is where the workload asks for it.
	Field source.Field
	// Own is set when each pod has a claim of its own.
	Own bool
}

func claimRef(namespace, name string) finding.Object {
	return finding.Object{Kind: "PersistentVolumeClaim", Namespace: namespace, Name: name}
}

func (c *Cluster) readStorage(visible []visibleObject) {
	s := &Storage{
		cluster: c,
		classes: map[string]*manifest.Object{},
		claims:  map[finding.Object]*PersistentVolumeClaim{},
	}
	c.Storage = s
	for _, object := range visible {
		switch value := object.Value.(type) {
		case *storagev1.StorageClass:
			s.classes[object.Ref.Name] = object.Object
			if value.Annotations[defaultClassAnnotation] == "true" && s.defaultClass == "" {
				s.defaultClass = object.Ref.Name
			}
		case *corev1.PersistentVolume:
			if c.usable(object.Object) {
				s.volumes = append(s.volumes, c.volumeOf(object.Object, value))
			}
		}
	}
	slices.SortFunc(s.volumes, func(a, b *PersistentVolume) int {
		return cmp.Or(a.Spec.Capacity.Storage().Cmp(*b.Spec.Capacity.Storage()), cmp.Compare(a.Name, b.Name))
	})
	s.indexVolumes()
	s.readClaims(visible)
	for _, w := range c.Workloads {
		for _, mount := range s.Mounts(w, w.Pod, w.FirstOrdinal) {
			if mount.Unknown != "" && c.HasInventory && w.Simulated() {
				c.skip(w.Object, "its volume is not simulated: "+mount.Unknown)
			}
		}
	}
}

// readClaims binds the claims that name a volume before those that take any.
func (s *Storage) readClaims(visible []visibleObject) {
	for _, naming := range []bool{true, false} {
		for _, object := range visible {
			declared, ok := object.Value.(*corev1.PersistentVolumeClaim)
			if ok && (declared.Spec.VolumeName != "") == naming && s.cluster.usable(object.Object) {
				claim := s.resolve(object.Ref, declared)
				claim.Object = object.Object
				s.bindAtOnce(claim)
				s.claims[claimRef(object.Ref.Namespace, object.Ref.Name)] = claim
			}
		}
	}
}

// Mounts lists the claims of one pod. The ordinal tells a StatefulSet's pods
// apart, and any pod's ephemeral volumes from another's.
func (s *Storage) Mounts(w *Workload, pod *Pod, ordinal int) []Mount {
	var mounts []Mount
	suffix := "-" + strconv.Itoa(ordinal)
	for i := range w.ClaimTemplates {
		template := &w.ClaimTemplates[i]
		ref := claimRef(pod.Namespace, template.Name+"-"+w.SetName()+suffix)
		field := source.Field{"spec", "volumeClaimTemplates"}.Index(i)
		if w.Set != nil {
			field = w.Fields.Claims
			if template.GenerateName != "" {
				ref.Name = strings.Replace(template.GenerateName, "%d", suffix[1:], 1)
			}
		}
		claim := s.claims[ref]
		if claim == nil {
			claim = s.resolve(ref, template)
		}
		mounts = append(mounts, Mount{claim, field, true})
	}
	for i := range pod.Spec.Volumes {
		volume := &pod.Spec.Volumes[i]
		switch {
		case slices.ContainsFunc(w.ClaimTemplates, func(t corev1.PersistentVolumeClaim) bool { return t.Name == volume.Name }):
		case volume.PersistentVolumeClaim != nil:
			ref := claimRef(pod.Namespace, volume.PersistentVolumeClaim.ClaimName)
			claim := s.claims[ref]
			if claim == nil {
				claim = &PersistentVolumeClaim{Ref: ref, Unknown: fmt.Sprintf("claim %q is defined nowhere", ref.Name)}
			}
			mounts = append(
				mounts,
				Mount{claim, w.InPod("volumes").Index(i).Key("persistentVolumeClaim", "claimName"), false},
			)
		case volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil:
			claim := s.resolve(claimRef(pod.Namespace, w.Ref.Name+suffix+"-"+volume.Name),
				&corev1.PersistentVolumeClaim{Spec: volume.Ephemeral.VolumeClaimTemplate.Spec})
			claim.Ephemeral = true
			mounts = append(mounts, Mount{claim, w.InPod("volumes").Index(i).Key("ephemeral"), true})
		}
	}
	return mounts
}
