package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/cluster/pools"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/validate"
)

func (b *builder) readPriorityClasses() {
	var declarations []priorities.Declaration
	for object := range visibleOfType[*schedulingv1.PriorityClass](b) {
		declarations = append(declarations, priorities.Declaration{Object: object, Invalid: b.Rejects(object.Object)})
	}
	b.PriorityClasses = priorities.New(declarations, b.options.Tiers, b.inventory.ListsClasses)
}

func (b *builder) configureAdmission() {
	namespaces := map[string]*manifest.Object{}
	for object := range visibleOfType[*corev1.Namespace](b) {
		namespaces[object.Ref.Name] = object.Object
	}
	var runtimeClasses []provenance.Object
	for object := range visibleOfType[*nodev1.RuntimeClass](b) {
		runtimeClasses = append(runtimeClasses, object)
	}
	b.admission = admission.Config{
		Version:         b.Version,
		Provider:        b.Provider,
		Fargate:         b.inferFargate(),
		IsAutopilot:     b.isAutopilot(),
		Profiles:        b.inventory.Profiles,
		Sidecars:        b.options.Sidecars,
		PriorityClasses: b.PriorityClasses,
		Quotas:          quotas.New(usableOfType[*corev1.ResourceQuota](b)),
		LimitRanges:     admission.NewLimitRanges(usableOfType[*corev1.LimitRange](b)),
		RuntimeClasses:  admission.NewRuntimeClasses(runtimeClasses),
		Namespaces:      namespaces,
		Incomplete:      b.Incomplete,
		Lenient:         b.options.Lenient,
	}
	b.QuotaLimits = b.admission.Quotas.Limits
	b.noteConflictingLimitRanges()
}

// noteConflictingLimitRanges says that only one order is simulated, in the namespaces that the unit uses.
func (b *builder) noteConflictingLimitRanges() {
	const reason = "its defaults differ from those of %s, and the API server may take either; " +
		"the pods are simulated with the latter's"
	for _, ranges := range b.ConflictingLimitRanges() {
		first := ranges[0].Ref
		isInNamespace := func(object *manifest.Object) bool { return object.Ref.Namespace == first.Namespace }
		if !slices.ContainsFunc(b.Objects, isInNamespace) {
			continue
		}
		for _, later := range ranges[1:] {
			b.skip(later, fmt.Sprintf(reason, first))
		}
	}
}

// isAutopilot goes by the inventory, or by the names that Autopilot gives its nodes.
func (b *builder) isAutopilot() bool {
	isOfAutopilot := func(node *Node) bool { return strings.HasPrefix(node.Name, "gk3-") }
	return b.inventory.Autopilot || len(b.Nodes) > 0 && lists.All(b.Nodes, isOfAutopilot)
}

// inferFargate returns nil for a cluster with neither profiles nor nodes of Fargate.
func (b *builder) inferFargate() *admission.Fargate {
	fargateNodes := map[string]bool{}
	for _, node := range b.Nodes {
		if node.Fargate() {
			fargateNodes[node.Name] = true
		}
	}
	if len(fargateNodes)+len(b.inventory.FargateProfiles) == 0 {
		return nil
	}

	fargate := &admission.Fargate{
		Everywhere: len(fargateNodes) == len(b.Nodes) && !b.mayAddOtherNodes(),
		Profiles:   b.inventory.FargateProfiles,
		Namespaces: map[string]bool{},
		LargestPod: pools.FargateSize,
	}
	for _, object := range b.inventory.Objects {
		if pod, ok := object.Value.(*corev1.Pod); ok && fargateNodes[pod.Spec.NodeName] {
			fargate.Namespaces[object.Ref.Namespace] = true
		}
	}
	return fargate
}

func (b *builder) mayAddOtherNodes() bool {
	for range visibleOfType[*manifest.NodePool](b) {
		return true
	}
	return slices.ContainsFunc(b.inventory.Pools, func(pool manifest.Pool) bool {
		return pool.Name != kube.Fargate && (pool.MaxCount > len(pool.Nodes) || pool.Lacks(manifest.PoolMaxCount))
	})
}
func (b *builder) admitWorkloads() {
	for _, w := range b.Workloads {
		b.admit(w)
		b.noteUnmodelledProfile(w)
		b.refuseIfInvalid(w)
		b.noteOrdinals(w.Pod)
	}
}

// admit makes the pod of a workload's first revision from its template.
func (b *builder) admit(w *Workload) {
	request := admission.Request{
		Namespace:            w.Ref.Namespace,
		Template:             w.Template,
		Spec:                 validate.WithoutDropped(&w.Template.Spec, b.Release),
		Daemon:               w.Controller == DaemonSet,
		Fields:               &w.Fields,
		Unchecked:            w.Unchecked,
		IsPartial:            w.Partial,
		HidesSecurityContext: w.HasUnknown("securityContext"),
	}
	if w.Set != nil {
		request.Namespace = cmp.Or(w.Set.Namespace, request.Namespace)
		request.OperatorContainers = w.Set.Sidecars
	}
	if w.AvoidsStablePods() {
		request.Spec = w.withRolloutAntiAffinity(request.Spec)
	}
	result := b.admission.Admit(request)
	admitted := Pod{Admitted: result.Pod, version: b.Version}
	w.Pod = admitted.withLabels(w.revisionLabels(1))
	w.Refusals = result.Refusals
	for i := range w.Refusals {
		if refusal := &w.Refusals[i]; w.Sample != "" && !refusal.Doubtful {
			refusal.Doubtful = true
			refusal.Unless = "unless their maker changes them"
		}
	}
	if result.NotSimulated != "" {
		w.NotSimulated = result.NotSimulated
	}
	b.noteAssumption(w.Ref, result.Assumption)
}

// refuseIfInvalid replaces all other refusals, since admission never sees what validation refuses.
func (b *builder) refuseIfInvalid(w *Workload) {
	for _, fault := range b.FieldErrors[w.Object] {
		if !fault.Tolerated {
			refusal := admission.Refusal{Cause: admission.InvalidObject, Field: fault.Field, Reason: fault.Message}
			w.Refusals = []admission.Refusal{refusal}
			return
		}
	}
}

// Profiles lists those of the scheduler's config.
func (c *Cluster) Profiles() []*manifest.Profile { return c.admission.Profiles }

// LimitRangeCaps reports whether a LimitRange of the namespace has a maximum for a resource.
func (c *Cluster) LimitRangeCaps(namespace string, name corev1.ResourceName) bool {
	return c.admission.LimitRanges.HasMax(namespace, name)
}

// ConflictingLimitRanges lists, for each namespace, the LimitRanges whose order decides a default.
func (c *Cluster) ConflictingLimitRanges() [][]*manifest.Object {
	return c.admission.LimitRanges.Conflicts()
}
