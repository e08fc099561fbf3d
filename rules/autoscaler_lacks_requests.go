package rules

import (
	"cmp"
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
	example: example{documents: documents(app{container: "resources: {requests: {cpu: 200m}} #+"}, scalesWeb)},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			if w.Autoscaler == nil || w.Partial || len(w.Unchecked) > 0 || w.NotSimulated != "" && w.Set != nil {
				continue
			}
			for _, metric := range w.Autoscaler.Metrics {
				if lacking, found := lacksRequest(w.Pod.Spec, metric); found {
					p.report(lackingDraft(w, metric, lacking))
					break
				}
			}
		}
	},
}

func lacksRequest(spec *corev1.PodSpec, metric manifest.Utilization) (cluster.Container, bool) {
	if _, whole := cmp.Or(spec.Resources, &corev1.ResourceRequirements{}).Requests[metric.Resource]; whole &&
		metric.Container == "" {
		return cluster.Container{}, false
	}
	for container := range cluster.Containers(spec) {
		if _, set := container.Resources.Requests[metric.Resource]; !set && (!container.Init || container.Sidecar()) &&
			cmp.Or(metric.Container, container.Name) == container.Name {
			return container, true
		}
	}
	return cluster.Container{}, false
}

func lackingDraft(w *cluster.Workload, metric manifest.Utilization, lacking cluster.Container) draft {
	d := draft{
		at:      inPod(w, lacking.Field().Key("resources"), fmt.Sprintf("requests no %s", metric.Resource)),
		related: []fieldRef{{w.Autoscaler.Object, metric.Field, "goes by utilisation"}},
		message: fmt.Sprintf(
			"%s cannot scale %s on %s: %s requests none, so its utilisation is unknown",
			w.Autoscaler.Ref,
			w.Ref,
			metric.Resource,
			lacking.Title(),
		),
		remedy: fmt.Sprintf(
			"set resources.requests.%s on it, or scale on a ContainerResource or an AverageValue",
			metric.Resource,
		),
	}
	if lacking.Injected() {
		d.at = named(w, "gets "+lacking.Name)
		d.remedy = "give the sidecar a request, and state that under sidecars in the config; or scale on a ContainerResource"
	}
	return d
}
