package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	volumehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// PersistentVolumeClaim is a PersistentVolumeClaim, and the ways in which it can be bound.
type PersistentVolumeClaim struct {
	Ref finding.Object
	// Object is nil for a claim that a template makes.
	Object *manifest.Object
	Modes  []corev1.PersistentVolumeAccessMode
	// Ephemeral claims go with their pod.
	Ephemeral bool
	// Unknown says why the volume's place cannot be known, if it cannot.
	Unknown string

	// Volume is set when the claim is bound before any pod is placed.
	Volume *PersistentVolume
	// Candidates are the existing volumes that it could take, smallest first.
	Candidates []*PersistentVolume
	// StorageClass is set when a provisioner makes the volume on demand.
	StorageClass *manifest.Object
	// AllowedTopologies selects the nodes that the provisioner serves; nil is all.
	AllowedTopologies *corev1.NodeSelector
	// TopologyKey is the node label that a provisioned volume is tied to, if any.
	TopologyKey string
	// Regional is set when that volume is in a second zone too.
	Regional bool
	// Driver is the one that would provision the volume, if that is known.
	Driver string
	// Immediate is set when the class is known not to wait for a pod.
	Immediate bool
	waits     bool
}

// Has reports whether the claim asks for an access mode.
func (c *PersistentVolumeClaim) Has(mode corev1.PersistentVolumeAccessMode) bool {
	return slices.Contains(c.Modes, mode)
}

// Shareable reports whether pods on different nodes can mount the claim.
func (c *PersistentVolumeClaim) Shareable() bool {
	return c.Has(corev1.ReadWriteMany) || c.Has(corev1.ReadOnlyMany)
}

// Unserved reports whether the claim is declared, and neither has a volume nor can be told to get one.
func (c *PersistentVolumeClaim) Unserved() bool {
	return c.Unknown != "" && c.Object != nil && c.Object.Value.(*corev1.PersistentVolumeClaim).Spec.VolumeName == ""
}

// Confines reports whether the claim has a say in where its pod runs.
func (c *PersistentVolumeClaim) Confines() bool {
	return c.Volume != nil || c.StorageClass != nil || len(c.Candidates) > 0
}

func (s *Storage) resolve(ref finding.Object, declared *corev1.PersistentVolumeClaim) *PersistentVolumeClaim {
	claim := &PersistentVolumeClaim{Ref: ref, Modes: declared.Spec.AccessModes}
	if name := declared.Spec.VolumeName; name != "" {
		claim.Volume = s.byName[name]
		if claim.Volume == nil {
			claim.Unknown = fmt.Sprintf("volume %q is defined nowhere", name)
		}
		return claim
	}
	claim.Volume = s.reserved[claimRef(ref.Namespace, ref.Name)]
	if claim.Volume != nil {
		return claim
	}
	className := volumehelpers.GetPersistentVolumeClaimClass(declared)
	if !volumehelpers.PersistentVolumeClaimHasClass(declared) {
		className = s.defaultClass
	}
	for _, volume := range s.free[className] {
		if suits(volume, declared) {
			claim.Candidates = append(claim.Candidates, volume)
		}
	}
	s.applyClass(claim, className)
	return claim
}

func suits(volume *PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return volume.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0 &&
		volumehelpers.CheckAccessModes(claim, volume.PersistentVolume) &&
		!volumehelpers.CheckVolumeModeMismatches(&claim.Spec, &volume.Spec) &&
		(claim.Spec.Selector == nil || Compile(claim.Spec.Selector).Matches(labels.Set(volume.Labels)))
}

func (s *Storage) applyClass(claim *PersistentVolumeClaim, name string) {
	var class *storagev1.StorageClass
	if object := s.classes[name]; object != nil {
		class, _ = object.Value.(*storagev1.StorageClass)
	}
	if class == nil {
		claim.Unknown = fmt.Sprintf("storage class %q is defined nowhere", name)
		if s.cluster.Live && len(s.classes) == 0 {
			claim.Unknown = "the dump has no storage classes"
		} else if name == "" {
			claim.Unknown = "no default storage class is known"
		}
		return
	}
	claim.waits = class.VolumeBindingMode != nil &&
		*class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
	claim.Immediate = !claim.waits
	if class.Provisioner == volumehelpers.NotSupportedProvisioner {
		if len(claim.Candidates) == 0 {
			claim.Unknown = fmt.Sprintf("no volume of storage class %q is known that suits it", name)
		}
		return
	}
	claim.StorageClass, claim.AllowedTopologies = s.classes[name], s.cluster.allowedNodes(class.AllowedTopologies)
	key := pinKey(class.Provisioner, claim)
	claim.Driver = cmp.Or(migratedDrivers[class.Provisioner], class.Provisioner)
	for name, value := range class.Parameters {
		name = strings.ToLower(name)
		switch {
		case (name == "skuname" || name == "storageaccounttype") && strings.HasSuffix(value, "_ZRS"):
			key = ""
		case name == "replication-type" && value == "regional-pd",
			name == "type" && value == "hyperdisk-balanced-high-availability":
			claim.Regional = true
		}
	}
	if claim.waits {
		claim.TopologyKey = key
	} else if key != "" {
		claim.Unknown = fmt.Sprintf("storage class %q chooses the zone before the pod is placed", name)
	}
}

// bindAtOnce gives a claim that does not wait for its pod the smallest volume
// that suits it, and takes a bound claim's volume out of the running.
func (s *Storage) bindAtOnce(claim *PersistentVolumeClaim) {
	if claim.Volume == nil && !claim.waits && len(claim.Candidates) > 0 {
		*claim = PersistentVolumeClaim{
			Ref:    claim.Ref,
			Object: claim.Object,
			Modes:  claim.Modes,
			Volume: claim.Candidates[0],
		}
	}
	if claim.Volume != nil {
		class := volumehelpers.GetPersistentVolumeClass(claim.Volume.PersistentVolume)
		s.free[class] = slices.DeleteFunc(s.free[class], func(v *PersistentVolume) bool { return v == claim.Volume })
	}
}

// Words in a provisioner's name that tell how far its volumes reach.
var (
	nodeLocalWords = []string{"local", "hostpath", "lvm", "zfs", "directpv"}
	networkWords   = []string{"nfs", "efs", "file", "smb", "ceph", "rbd", "longhorn", "gluster", "portworx", "linstor"}
)

// pinKey assumes that a disk is zonal unless something says otherwise.
func pinKey(provisioner string, claim *PersistentVolumeClaim) string {
	named := func(word string) bool { return strings.Contains(provisioner, word) }
	switch {
	case slices.ContainsFunc(nodeLocalWords, named):
		return corev1.LabelHostname
	case claim.Shareable() || slices.ContainsFunc(networkWords, named):
		return ""
	}
	return corev1.LabelTopologyZone
}

// migratedDrivers serve the provisioners that were once built in.
var migratedDrivers = map[string]string{
	"kubernetes.io/aws-ebs":    "ebs.csi.aws.com",
	"kubernetes.io/gce-pd":     "pd.csi.storage.gke.io",
	"kubernetes.io/azure-disk": "disk.csi.azure.com",
}

// AttachedBy reports whether the claim counts towards a node's limit for a driver or, with "", for all disks.
func (c *PersistentVolumeClaim) AttachedBy(limited string) bool {
	driver := c.Driver
	if c.Volume != nil {
		if c.Volume.Spec.CSI == nil {
			return false
		}
		driver = c.Volume.Spec.CSI.Driver
	}
	if limited != "" {
		return driver == limited
	}
	return pinKey(driver, c) == corev1.LabelTopologyZone && (driver != "" || len(c.Candidates) == 0)
}
