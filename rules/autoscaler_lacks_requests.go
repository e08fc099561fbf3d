package rules

import (
	"fmt"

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
		if w.Autoscaler == nil || !knowsAllContainers(w) {
			continue
		}
		for _, metric := range w.Autoscaler.Metrics {
			if container, found := containerWithoutRequest(w.Pod.Spec, metric); found {
				p.report(missingRequestDraft(w, metric, container))
				break
			}
		}
	}
}

// knowsAllContainers is false where an operator or a placeholder may supply requests that the manifest does not show.
func knowsAllContainers(w *cluster.Workload) bool {
	isOpaqueResource := w.Set != nil && w.NotSimulated != ""
	return !w.Partial && len(w.Unchecked) == 0 && !isOpaqueResource
}

func containerWithoutRequest(spec *corev1.PodSpec, metric manifest.Utilization) (podspec.Container, bool) {
	measuresWholePod := metric.Container == ""
	if measuresWholePod && spec.Resources != nil && hasRequest(spec.Resources, metric.Resource) {
		return podspec.Container{}, false
	}
	for container := range podspec.Containers(spec) {
		keepsRunning := !container.Init || container.Sidecar()
		isMeasured := measuresWholePod || metric.Container == container.Name
		if keepsRunning && isMeasured && !hasRequest(&container.Resources, metric.Resource) {
			return container, true
		}
	}
	return podspec.Container{}, false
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
