package storage

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Mount is a claim that a pod uses.
type Mount struct {
	*PersistentVolumeClaim
	// Field is where the workload asks for it.
	Field source.Field
	// PerPod is set when each pod has a claim of its own.
	PerPod bool
}

// Pod is one pod of a workload, as far as its claims go.
type Pod struct {
	Namespace string
	// Workload and StatefulSet are the names that go into those of ephemeral claims and of claims from templates.
	Workload, StatefulSet string
	// Ordinal tells a StatefulSet's pods apart, and any pod's ephemeral claims from another's.
	Ordinal        int
	Volumes        []corev1.Volume
	ClaimTemplates []corev1.PersistentVolumeClaim
	// OfOperator is set if an operator makes the pod. Its templates are then as manifest.PodSet describes them.
	OfOperator bool
	// HasRun is set if the inventory has such a pod on a node.
	HasRun bool
	Fields *manifest.Fields
}

// Mounts lists the claims of a pod. It is safe for concurrent use.
func (x *Index) Mounts(pod *Pod) []Mount {
	var mounts []Mount
	for i := range pod.ClaimTemplates {
		mounts = append(mounts, x.mountTemplate(pod, i))
	}
	for i := range pod.Volumes {
		volume := &pod.Volumes[i]
		if pod.hasClaimTemplate(volume.Name) {
			continue // The StatefulSet controller replaces the volume with the template's claim.
		}
		switch {
		case volume.PersistentVolumeClaim != nil:
			mounts = append(mounts, x.mountNamed(pod, i))
		case volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil:
			mounts = append(mounts, x.mountEphemeral(pod, i))
		}
	}
	for i, mount := range mounts {
		if mount.Obstacle != nil && pod.HasRun && len(x.existing) == 0 {
			mounts[i].PersistentVolumeClaim = mount.ofRunningPod()
		}
	}
	return mounts
}

func (p *Pod) hasClaimTemplate(name string) bool {
	for i := range p.ClaimTemplates {
		if p.ClaimTemplates[i].Name == name {
			return true
		}
	}
	return false
}

// ClaimName is that of the claim which a template makes for one pod. An operator's may have a format for it.
func ClaimName(template *corev1.PersistentVolumeClaim, statefulSet string, ordinal int) string {
	number := strconv.Itoa(ordinal)
	if strings.Contains(template.GenerateName, "%d") {
		return strings.Replace(template.GenerateName, "%d", number, 1)
	}
	return template.Name + "-" + statefulSet + "-" + number
}

// mountTemplate uses the claim that already exists for the pod's ordinal, if there is one.
func (x *Index) mountTemplate(pod *Pod, i int) Mount {
	template := &pod.ClaimTemplates[i]
	field := source.Field{"spec", "volumeClaimTemplates"}.Index(i)
	if pod.OfOperator {
		field = pod.Fields.Claims
	}
	ref := claimRef(pod.Namespace, ClaimName(template, pod.StatefulSet, pod.Ordinal))
	claim := x.claims[ref]
	if claim == nil {
		claim = x.resolve(ref, template)
	}
	return Mount{PersistentVolumeClaim: claim, Field: field, PerPod: true}
}

func (x *Index) mountNamed(pod *Pod, i int) Mount {
	ref := claimRef(pod.Namespace, pod.Volumes[i].PersistentVolumeClaim.ClaimName)
	claim := x.claims[ref]
	if claim == nil {
		claim = &PersistentVolumeClaim{Ref: ref, Unknown: fmt.Sprintf("claim %q is not defined", ref.Name)}
	}
	field := pod.Fields.InPod("volumes").Index(i).Key("persistentVolumeClaim", "claimName")
	return Mount{PersistentVolumeClaim: claim, Field: field}
}

func (x *Index) mountEphemeral(pod *Pod, i int) Mount {
	volume := &pod.Volumes[i]
	ref := claimRef(pod.Namespace, pod.Workload+"-"+strconv.Itoa(pod.Ordinal)+"-"+volume.Name)
	claim := x.resolve(ref, &corev1.PersistentVolumeClaim{Spec: volume.Ephemeral.VolumeClaimTemplate.Spec})
	claim.Ephemeral = true
	field := pod.Fields.InPod("volumes").Index(i).Key("ephemeral")
	return Mount{PersistentVolumeClaim: claim, Field: field, PerPod: true}
}
