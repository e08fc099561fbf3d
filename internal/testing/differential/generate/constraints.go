//go:build differential

package generate

import corev1 "k8s.io/api/core/v1"

// addConstraints gives the template between low and high hard constraints.
func (b *builder) addConstraints(t *template, low, high int) {
	options := []func(*template){
		b.avoidSelf,
		b.requireSpread,
		b.requireNodes,
		b.useHostPort,
		b.tolerateTaint,
		b.relateToExistingPods,
	}
	for _, add := range some(b, b.between(low, high), options...) {
		add(t)
	}
}

// addPreferences gives the template up to this many preferences.
func (b *builder) addPreferences(t *template, most int) {
	for _, add := range some(b, b.between(0, most), b.preferNodes, b.preferSpread, b.preferPods) {
		add(t)
	}
}

// affinity returns the template's affinity, with all its parts allocated. encode drops those that stay empty.
func affinity(t *template) *corev1.Affinity {
	if t.Spec.Affinity == nil {
		t.Spec.Affinity = &corev1.Affinity{
			NodeAffinity:    &corev1.NodeAffinity{},
			PodAffinity:     &corev1.PodAffinity{},
			PodAntiAffinity: &corev1.PodAntiAffinity{},
		}
	}
	return t.Spec.Affinity
}

func requiredAffinity(t *template) *[]corev1.PodAffinityTerm {
	return &affinity(t).PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func requiredAntiAffinity(t *template) *[]corev1.PodAffinityTerm {
	return &affinity(t).PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func nodeTerm(key string, operator corev1.NodeSelectorOperator, values ...string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: key, Operator: operator, Values: values}},
	}
}

func (b *builder) anyNodeTerm() corev1.NodeSelectorTerm {
	return pick(b,
		nodeTerm(diskKey, corev1.NodeSelectorOpIn, b.anyNode().Labels[diskKey]),
		nodeTerm(zoneKey, corev1.NodeSelectorOpIn, b.anyZone()),
		nodeTerm(zoneKey, corev1.NodeSelectorOpNotIn, b.anyZone()),
		nodeTerm(hostKey, corev1.NodeSelectorOpNotIn, b.anyNode().Name))
}

func (b *builder) podTerm(app string) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{LabelSelector: selecting(app), TopologyKey: pick(b, hostKey, hostKey, zoneKey)}
}

func (b *builder) avoidSelf(t *template) {
	terms := requiredAntiAffinity(t)
	*terms = append(*terms, b.podTerm(appOf(t)))
}

func (b *builder) relateToExistingPods(t *template) { b.relate(t, pick(b, "cache", "batch")) }

// relate requires the pods to run near those of the app, or away from them.
func (b *builder) relate(t *template, app string) {
	terms := pick(b, requiredAffinity(t), requiredAntiAffinity(t))
	*terms = append(*terms, b.podTerm(app))
}

func (b *builder) requireSpread(t *template) {
	spread := corev1.TopologySpreadConstraint{
		MaxSkew:           pick[int32](b, 1, 1, 2),
		TopologyKey:       pick(b, zoneKey, zoneKey, hostKey),
		WhenUnsatisfiable: corev1.DoNotSchedule,
		LabelSelector:     selecting(appOf(t)),
	}
	if b.chance(30) {
		spread.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	}
	if b.chance(15) {
		spread.NodeAffinityPolicy = new(corev1.NodeInclusionPolicyIgnore)
	}
	if b.chance(20) {
		spread.MinDomains = new(int32(3))
	}
	if b.chance(25) {
		spread.MatchLabelKeys = []string{"pod-template-hash", "controller-revision-hash"}
	}
	t.Spec.TopologySpreadConstraints = append(t.Spec.TopologySpreadConstraints, spread)
}

func (b *builder) requireNodes(t *template) {
	if b.chance(40) {
		t.Spec.NodeSelector = map[string]string{diskKey: b.anyNode().Labels[diskKey]}
		return
	}
	affinity(t).NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{
		NodeSelectorTerms: some(b, b.between(1, 2), b.anyNodeTerm(), b.anyNodeTerm()),
	}
}

func (b *builder) useHostPort(t *template) {
	t.Spec.Containers[0].Ports = []corev1.ContainerPort{
		{ContainerPort: 8080, HostPort: pick[int32](b, 8080, 8080, 9090)},
	}
}

func (b *builder) tolerateTaint(t *template) {
	t.Spec.Tolerations = []corev1.Toleration{
		{Key: pick(b, taintKey, taintKey, taintKey, ""), Operator: corev1.TolerationOpExists},
	}
}

func (b *builder) weight() int32 { return int32(b.between(1, 100)) }

func (b *builder) preferNodes(t *template) {
	terms := &affinity(t).NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	for range b.between(1, 3) {
		*terms = append(*terms, corev1.PreferredSchedulingTerm{Weight: b.weight(), Preference: b.anyNodeTerm()})
	}
}

func (b *builder) preferSpread(t *template) {
	t.Spec.TopologySpreadConstraints = append(t.Spec.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
		MaxSkew:           int32(b.between(1, 3)),
		TopologyKey:       pick(b, zoneKey, hostKey),
		WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector:     selecting(appOf(t)),
	})
}

func (b *builder) preferPods(t *template) {
	for range b.between(1, 2) {
		terms := pick(b,
			&affinity(t).PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution,
			&affinity(t).PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
		term := b.podTerm(pick(b, appOf(t), "api", "cache", "batch"))
		*terms = append(*terms, corev1.WeightedPodAffinityTerm{Weight: b.weight(), PodAffinityTerm: term})
	}
}
