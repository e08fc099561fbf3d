package rules

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
)

var autoscalerOutgrowsNodes = rule{
	id:             "autoscaler-outgrows-nodes",
	summary:        "A VerticalPodAutoscaler that evicts pods may recommend more than any node has.",
	severities:     onlyWarning,
	needsInventory: true,
	explanation: `
		The VerticalPodAutoscaler does not consider node sizes. If it raises a request above what the nodes have, it
		evicts a healthy pod, and the replacement stays Pending.

		The 'maxAllowed' values of all containers are added up. This is not reported for the modes 'Off' and
		'Initial', for resources that the autoscaler does not control, if a LimitRange sets a maximum, or if Karpenter
		can launch a larger node.`,
	example: example{
		inventory: threeNodes,
		documents: documents{app{container: "resources: {requests: {cpu: 200m, memory: 1Gi}}"}, plain(`
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  resourcePolicy: #+
    containerPolicies: [{containerName: "*", maxAllowed: {cpu: 2, memory: 8Gi}}] #+`)},
	},
	check: checkVerticalAutoscalers,
}

var containerPoliciesField = source.Dotted("spec.resourcePolicy.containerPolicies")

func checkVerticalAutoscalers(p *pass) {
	for _, object := range p.Objects {
		scaler, ok := object.Value.(*manifest.VerticalAutoscaler)
		if !ok || !scaler.Evicts {
			continue
		}
		isTarget := func(w *cluster.Workload) bool { return scaler.Targets(object.Ref.Namespace, w.Ref) }
		if i := slices.IndexFunc(p.Workloads, isTarget); i >= 0 {
			checkCeilings(p, object, scaler, p.Workloads[i])
		}
	}
}

// checkCeilings reports the first resource of which the autoscaler may request more than any eligible node has.
func checkCeilings(p *pass, object *manifest.Object, scaler *manifest.VerticalAutoscaler, w *cluster.Workload) {
	nodes := p.analysis.Eligible(w)
	if len(nodes) == 0 || slices.ContainsFunc(nodes, isKarpenterTemplate) {
		return
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceCPU} {
		ceiling := ceilingOf(scaler, w, name)
		allocatable := largestNode(nodes, name).Allocatable.Get(name)
		if ceiling <= allocatable || p.LimitRangeCaps(w.Ref.Namespace, name) {
			continue
		}
		if hidesCeiling(object, name) {
			p.holdBack(object, "a placeholder may limit what it recommends")
			continue
		}

		d := draft{
			at:      inObject(object, containerPoliciesField, "sets no maxAllowed"),
			related: []fieldRef{nameOf(w, "is evicted to be resized")},
			remedy:  "set maxAllowed to an amount that fits on a node",
		}
		amount := "any amount of " + resourceText(name)
		if ceiling < resources.Boundless {
			amount = amountText(name, ceiling)
			d.at.label = "allows " + amount
		}
		d.message = fmt.Sprintf("%s may recommend %s for %s, but the largest eligible node has %s; "+
			"the evicted pod would then stay Pending",
			object.Ref, amount, w.Ref, quantityText(name, allocatable))
		if len(scaler.Policies) == 0 {
			d.proposals = proposeMaxAllowed(object, w, largestNode(nodes, corev1.ResourceMemory))
		}
		p.report(d)
		return
	}
}

func largestNode(nodes []*cluster.Node, name corev1.ResourceName) *cluster.Node {
	return slices.MaxFunc(nodes, func(a, b *cluster.Node) int {
		return cmp.Compare(a.Allocatable.Get(name), b.Allocatable.Get(name))
	})
}

// proposeMaxAllowed divides half of a node among the containers.
func proposeMaxAllowed(object *manifest.Object, w *cluster.Workload, node *cluster.Node) []finding.Proposal {
	const mebibyte = 1 << 20
	shares := int64(2 * len(w.Pod.Spec.Containers))
	if shares == 0 {
		return nil
	}
	cpu := resources.Format(corev1.ResourceCPU, node.Allocatable.CPU/shares)
	allowed := fmt.Sprintf("{cpu: %s, memory: %dMi}", cpu, node.Allocatable.Memory/shares/mebibyte)
	edit := appendTo(object, containerPoliciesField, "containerName: \"*\"\nmaxAllowed: "+allowed)
	return propose("set maxAllowed: "+allowed, "a pod gets at most half a node", edit)
}

// ceilingOf is the most that a pod can be made to request, or 0 if the autoscaler leaves the resource alone.
func ceilingOf(scaler *manifest.VerticalAutoscaler, w *cluster.Workload, name corev1.ResourceName) int64 {
	var sum int64
	controlsAny := false
	for _, container := range w.Template.Spec.Containers {
		applied := policyFor(scaler, container.Name)
		if !controls(applied, name) {
			sum += resources.ValueOf(name, container.Resources.Requests[name])
			continue
		}
		maxAllowed, isCapped := applied.MaxAllowed[name]
		if !isCapped {
			return resources.Boundless
		}
		sum += resources.ValueOf(name, maxAllowed)
		controlsAny = true
	}
	if !controlsAny {
		return 0
	}
	return sum
}

// policyFor prefers a policy that names the container to one for "*".
func policyFor(scaler *manifest.VerticalAutoscaler, container string) (found manifest.ContainerPolicy) {
	for _, candidate := range scaler.Policies {
		isFallback := candidate.ContainerName == "*" && found.ContainerName == ""
		if candidate.ContainerName == container || isFallback {
			found = candidate
		}
	}
	return found
}

func controls(applied manifest.ContainerPolicy, name corev1.ResourceName) bool {
	isListed := applied.ControlledResources == nil || slices.Contains(applied.ControlledResources, name)
	return applied.Mode != "Off" && isListed
}

// hidesCeiling reports whether a placeholder in an autoscaler may bear on the most that it recommends of a resource.
func hidesCeiling(object *manifest.Object, name corev1.ResourceName) bool {
	return slices.ContainsFunc(object.Unchecked, func(field source.Field) bool {
		last := corev1.ResourceName(field.Last())
		isOfOtherResource := last != name && slices.Contains(resourcesWithUnits, last)
		return !isOfOtherResource && !slices.Contains(field, "minAllowed")
	})
}
