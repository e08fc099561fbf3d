package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

var autoscalerLacksRequests = rule{
	id:         "autoscaler-lacks-requests",
	summary:    "An autoscaler scales on utilization, and a container has no request to measure it against.",
	severities: onlyWarning,
	explanation: `
		Utilization is usage as a percentage of the request. If any container in the pod lacks that request, the
		metric cannot be computed, and the autoscaler never acts on it. Sidecars count, including injected ones;
		ordinary init containers do not.

		A limit, a LimitRange default or a pod-level request can take the place of the request.`,
	example: example{documents: documents{app{container: "resources: {requests: {cpu: 200m}} #+"}, scalesWeb}},
	check:   checkAutoscalerRequests,
}

func checkAutoscalerRequests(p *pass) {
	for _, w := range p.Accepted() {
		if w.Autoscaler != nil {
			checkMeasuredRequests(p, w)
		}
	}
}

// checkMeasuredRequests reports the first container that is sure to lack a request which the autoscaler needs.
func checkMeasuredRequests(p *pass, w *cluster.Workload) {
	doubt := ""
	for _, metric := range w.Autoscaler.Metrics {
		for _, container := range containersWithoutRequest(w.Pod.Spec, metric) {
			doubt = unseenRequest(p, w, container, metric.Resource)
			if doubt == "" {
				p.report(missingRequestDraft(w, metric, container))
				return
			}
		}
	}
	if doubt != "" {
		p.holdBack(w.Object, doubt)
	}
}

// unseenRequest says what may supply a request that the manifest does not show, or is empty.
func unseenRequest(p *pass, w *cluster.Workload, container podspec.Container, name corev1.ResourceName) string {
	isOpaqueResource := w.Set != nil && w.NotSimulated != "" && len(w.Unchecked) == 0
	switch {
	case w.Partial || isOpaqueResource:
		return "its operator may add the request"
	case mayHideRequest(w, container.Field(), name) || mayHideRequest(w, nil, name):
		return unknownRequest
	case hasUnappliedLimitRange(p, w):
		return "a LimitRange may set the request, and a placeholder keeps it from being applied here"
	}
	return ""
}

// hasUnappliedLimitRange reports whether the model left out a LimitRange, for a placeholder in it.
func hasUnappliedLimitRange(p *pass, w *cluster.Workload) bool {
	isUnapplied := func(object *manifest.Object) bool {
		applies := object.Ref.Kind == "LimitRange" && object.Ref.Namespace == w.Ref.Namespace
		return applies && len(object.Unchecked) > 0
	}
	inventory := p.options.Inventory
	return slices.ContainsFunc(p.Objects, isUnapplied) ||
		inventory != nil && slices.ContainsFunc(inventory.Objects, isUnapplied)
}

func containersWithoutRequest(spec *corev1.PodSpec, metric manifest.Utilization) (lacking []podspec.Container) {
	measuresWholePod := metric.Container == ""
	if measuresWholePod && spec.Resources != nil && hasRequest(spec.Resources, metric.Resource) {
		return nil
	}
	for container := range podspec.Containers(spec) {
		keepsRunning := !container.Init || container.Sidecar()
		isMeasured := measuresWholePod || metric.Container == container.Name
		if keepsRunning && isMeasured && !hasRequest(&container.Resources, metric.Resource) {
			lacking = append(lacking, container)
		}
	}
	return lacking
}

func missingRequestDraft(w *cluster.Workload, metric manifest.Utilization, container podspec.Container) draft {
	name := string(metric.Resource)
	message := fmt.Sprintf("%s cannot scale %s on %s: %s requests none, so utilization cannot be computed",
		w.Autoscaler.Ref, w.Ref, resourceText(metric.Resource), container.Title())
	d := draft{
		at:      inPod(w, container.Field().Key("resources"), "requests no "+resourceText(metric.Resource)),
		related: []fieldRef{inObject(w.Autoscaler.Object, metric.Field, "scales on utilization")},
		message: message,
		remedy: "set resources.requests." + name + " on it, " +
			"or use a ContainerResource metric or an AverageValue target",
	}
	if container.Injected() {
		d.at = nameOf(w, container.Name+" is injected here")
		d.remedy = "give the sidecar a request, and declare it under sidecars in the config; " +
			"or use a ContainerResource metric"
	}
	return d
}
