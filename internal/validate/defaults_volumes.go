package validate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// This file fills in the API server's defaults for volumes and claims.

func fillVolumeDefaults(v *corev1.VolumeSource) {
	if *v == (corev1.VolumeSource{}) {
		v.EmptyDir = &corev1.EmptyDirVolumeSource{}
	}
	switch {
	case v.ConfigMap != nil:
		fillOptional(&v.ConfigMap.DefaultMode, corev1.ConfigMapVolumeSourceDefaultMode)
	case v.Secret != nil:
		fillOptional(&v.Secret.DefaultMode, corev1.SecretVolumeSourceDefaultMode)
	case v.DownwardAPI != nil:
		fillOptional(&v.DownwardAPI.DefaultMode, corev1.DownwardAPIVolumeSourceDefaultMode)
		fillDownwardDefaults(v.DownwardAPI.Items)
	case v.Projected != nil:
		fillProjectedDefaults(v.Projected)
	case v.HostPath != nil:
		fillOptional(&v.HostPath.Type, corev1.HostPathUnset)
	case v.Image != nil:
		fill(&v.Image.PullPolicy, defaultPullPolicy(v.Image.Reference))
	case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
		fillClaimDefaults(&v.Ephemeral.VolumeClaimTemplate.Spec)
	case v.AzureDisk != nil:
		fillAzureDiskDefaults(v.AzureDisk)
	case v.ISCSI != nil:
		fill(&v.ISCSI.ISCSIInterface, defaultISCSIInterface)
	case v.RBD != nil:
		fillRBDDefaults(&v.RBD.RBDPool, &v.RBD.RadosUser, &v.RBD.Keyring)
	case v.ScaleIO != nil:
		fillScaleIODefaults(&v.ScaleIO.StorageMode, &v.ScaleIO.FSType)
	}
}

func fillPersistentVolumeDefaults(v *corev1.PersistentVolumeSpec) {
	fillOptional(&v.VolumeMode, corev1.PersistentVolumeFilesystem)
	switch {
	case v.HostPath != nil:
		fillOptional(&v.HostPath.Type, corev1.HostPathUnset)
	case v.AzureDisk != nil:
		fillAzureDiskDefaults(v.AzureDisk)
	case v.ISCSI != nil:
		fill(&v.ISCSI.ISCSIInterface, defaultISCSIInterface)
	case v.RBD != nil:
		fillRBDDefaults(&v.RBD.RBDPool, &v.RBD.RadosUser, &v.RBD.Keyring)
	case v.ScaleIO != nil:
		fillScaleIODefaults(&v.ScaleIO.StorageMode, &v.ScaleIO.FSType)
	}
}

func fillClaimDefaults(spec *corev1.PersistentVolumeClaimSpec) {
	fillOptional(&spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundUp(spec.Resources.Requests, spec.Resources.Limits)
}

func fillProjectedDefaults(volume *corev1.ProjectedVolumeSource) {
	const hour = 3600
	fillOptional(&volume.DefaultMode, corev1.ProjectedVolumeSourceDefaultMode)
	for _, projection := range volume.Sources {
		if projection.DownwardAPI != nil {
			fillDownwardDefaults(projection.DownwardAPI.Items)
		}
		if projection.ServiceAccountToken != nil {
			fillOptional(&projection.ServiceAccountToken.ExpirationSeconds, hour)
		}
	}
}

func fillDownwardDefaults(files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		fillFieldRefDefaults(file.FieldRef)
	}
}

const defaultISCSIInterface = "default"

func fillAzureDiskDefaults(disk *corev1.AzureDiskVolumeSource) {
	fillOptional(&disk.CachingMode, corev1.AzureDataDiskCachingReadWrite)
	fillOptional(&disk.Kind, corev1.AzureSharedBlobDisk)
	fillOptional(&disk.FSType, "ext4")
	fillOptional(&disk.ReadOnly, false)
}

func fillRBDDefaults(pool, user, keyring *string) {
	fill(pool, "rbd")
	fill(user, "admin")
	fill(keyring, "/etc/ceph/keyring")
}

func fillScaleIODefaults(storageMode, fileSystem *string) {
	fill(storageMode, "ThinProvisioned")
	fill(fileSystem, "xfs")
}

// WithVolumeSources returns a copy of a spec in which a volume that states no source is an emptyDir.
func WithVolumeSources(spec *corev1.PodSpec) *corev1.PodSpec {
	filled := *spec
	filled.Volumes = slices.Clone(spec.Volumes)
	for i := range filled.Volumes {
		fill(&filled.Volumes[i].VolumeSource, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	}
	return &filled
}
