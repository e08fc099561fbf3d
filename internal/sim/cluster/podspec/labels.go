package podspec

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// The labels that controllers add to pods, and that the API has no constants for.
const (
	RolloutHashLabel         = "rollouts-pod-template-hash"
	TemplateGenerationLabel  = "pod-template-generation"
	LegacyJobNameLabel       = "job-name"
	LegacyControllerUIDLabel = "controller-uid"
)

// ordinalKeys are the labels that tell the pods of one revision apart.
var ordinalKeys = []string{appsv1.StatefulSetPodNameLabel, appsv1.PodIndexLabel, batchv1.JobCompletionIndexAnnotation}

// assignedKeys are the other labels whose values are chosen when a pod is made or placed.
var assignedKeys = []string{
	appsv1.DefaultDeploymentUniqueLabelKey,
	appsv1.ControllerRevisionHashLabelKey,
	TemplateGenerationLabel,
	RolloutHashLabel,
	LegacyJobNameLabel,
	batchv1.JobNameLabel,
	LegacyControllerUIDLabel,
	batchv1.ControllerUidLabel,
	corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion,
}

// HasOrdinalKey reports whether one of the label keys tells the pods of one revision apart.
func HasOrdinalKey(keys []string) bool { return slices.ContainsFunc(keys, isOrdinalKey) }

func isOrdinalKey(key string) bool { return slices.Contains(ordinalKeys, key) }

func isAssignedKey(key string) bool { return isOrdinalKey(key) || slices.Contains(assignedKeys, key) }
