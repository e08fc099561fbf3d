package admission

import corev1 "k8s.io/api/core/v1"

// MeasureExisting completes a pod of the inventory that WithDefaults has made, as far as no unit bears on it.
func (c *Config) MeasureExisting(pod *Admitted) {
	if c.Fargate != nil && pod.Spec.SchedulerName == fargateScheduler {
		pod.moveToFargate()
	}
	defaultPodLevelRequests(pod.Spec)
	pod.measure(c.Version)
	pod.chooseProfile(c.Profiles)
}

// ResolveExisting gives a measured pod its priority and its charges, which depend on the PriorityClasses
// and quotas of a unit. A priority that is stored in the pod wins over that of its class.
func (c *Config) ResolveExisting(pod *Admitted) {
	pod.Preempts = true
	pod.PriorityClass = c.PriorityClasses.Named(pod.Spec.PriorityClassName)
	if pod.PriorityClass != nil {
		pod.Priority = pod.PriorityClass.Value
		pod.Preempts = pod.PriorityClass.Preempts
	}
	if pod.Spec.Priority != nil {
		pod.Priority = *pod.Spec.Priority
	}
	if pod.Spec.PreemptionPolicy != nil {
		pod.Preempts = *pod.Spec.PreemptionPolicy != corev1.PreemptNever
	}
	pod.chooseProfile(c.Profiles)
	pod.Charges = c.Charges(pod)
}
