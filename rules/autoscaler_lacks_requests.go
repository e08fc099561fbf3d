package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var autoscalerLacksRequests = rule{
	id:         "autoscaler-lacks-requests",
	summary:    "An autoscaler goes by utilisation, and a container has no request to measure it against.",
	severities: onlyWarning,
	explanation: `
		Utilisation is use as a share of the request. If one container of the pod has no such request, the metric cannot be
		worked out, and the autoscaler never acts on it. Sidecars count, injected ones too; init containers that end do not.

		A limit, a LimitRange's default or a request for the whole pod makes up for it.`,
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

func containerWithoutRequest(spec *corev1.PodSpec, metric manifest.Utilization) (cluster.Container, bool) {
	measuresWholePod := metric.Container == ""
	if measuresWholePod && spec.Resources != nil && hasRequest(spec.Resources, metric.Resource) {
		return cluster.Container{}, false
	}
	for container := range cluster.Containers(spec) {
		keepsRunning := !container.Init || container.Sidecar()
		isMeasured := measuresWholePod || metric.Container == container.Name
		if keepsRunning && isMeasured && !hasRequest(&container.Resources, metric.Resource) {
			return container, true
		}
	}
	return cluster.Container{}, false
}

func missingRequestDraft(w *cluster.Workload, metric manifest.Utilization, container cluster.Container) draft {
	name := string(metric.Resource)
	message := fmt.Sprintf("%s cannot scale %s on %s: %s requests none, so its utilisation is unknown",
		w.Autoscaler.Ref, w.Ref, name, container.Title())
	d := draft{
		at:      inPod(w, container.Field().Key("resources"), "requests no "+name),
		related: []fieldRef{inObject(w.Autoscaler.Object, metric.Field, "goes by utilisation")},
		message: message,
		remedy:  "set resources.requests." + name + " on it, or scale on a ContainerResource or an AverageValue",
	}
	if container.Injected() {
		d.at = nameOf(w, "gets "+container.Name)
		d.remedy = "give the sidecar a request, and state that under sidecars in the config; " +
			"or scale on a ContainerResource"
	}
	return d
}
