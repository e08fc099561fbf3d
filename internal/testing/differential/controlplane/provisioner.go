//go:build differential

package controlplane

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/volume"
)

// actAsProvisioner does what a cloud's disk driver does: it gives a claim a
// volume in the zone of the node that the scheduler has selected.
func (p *Plane) actAsProvisioner(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	nodeName := claim.Annotations[volume.AnnSelectedNode]
	driver := claim.Annotations[volume.AnnStorageProvisioner]
	if nodeName == "" || driver == "" || claim.Spec.VolumeName != "" {
		return nil
	}
	node, err := p.Client.CoreV1().Nodes().Get(ctx, nodeName, metav1.GetOptions{})
	if err != nil {
		return IgnoreGone(err)
	}
	disk := volumeFor(claim, driver, node.Labels[corev1.LabelTopologyZone])
	_, err = p.Client.CoreV1().PersistentVolumes().Create(ctx, disk, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func volumeFor(claim *corev1.PersistentVolumeClaim, driver, zone string) *corev1.PersistentVolume {
	name := "pvc-" + string(claim.UID)
	inZone := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}},
	}}
	spec := corev1.PersistentVolumeSpec{
		Capacity:         claim.Spec.Resources.Requests,
		AccessModes:      claim.Spec.AccessModes,
		StorageClassName: volume.GetPersistentVolumeClaimClass(claim),
		ClaimRef:         &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
		PersistentVolumeSource: corev1.PersistentVolumeSource{
			CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: name},
		},
		NodeAffinity: &corev1.VolumeNodeAffinity{
			Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{inZone}},
		},
	}
	return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
}
