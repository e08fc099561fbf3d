package rules

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var autoscalerOutgrowsNodes = rule{
	id:             "autoscaler-outgrows-nodes",
	summary:        "A VerticalPodAutoscaler that evicts may recommend more than any node holds.",
	severities:     onlyWarning,
	needsInventory: true,
	explanation: `
		It does not look at the nodes. When it raises a request above what they have, it evicts a pod that ran well, and the
		replacement stays Pending.

		The ceilings of all containers are added up. It is quiet for the modes 'Off' and 'Initial', for resources that it does
		not control, where a LimitRange sets a maximum, and where Karpenter can make a larger node.`,
	example: example{
		inventory: threeNodes,
		documents: documents(app{container: "resources: {requests: {cpu: 200m, memory: 1Gi}}"}, plain(`
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata: {name: web}
spec:
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  resourcePolicy: #+
    containerPolicies: [{containerName: "*", maxAllowed: {cpu: 2, memory: 8Gi}}] #+`)),
	},
	check: func(p *pass) {
		for _, object := range p.Objects {
			scaler, ok := object.Value.(*manifest.VerticalAutoscaler)
			if !ok || !scaler.Evicts || len(object.Unchecked) > 0 {
				continue
			}
			if i := slices.IndexFunc(p.Workloads, func(w *cluster.Workload) bool {
				return w.Ref.Kind == scaler.Target.Kind && w.Ref.Name == scaler.Target.Name &&
					w.Ref.Namespace == object.Ref.Namespace
			}); i >= 0 {
				p.checkCeilings(object, scaler, p.Workloads[i])
			}
		}
	},
}

var policiesField = source.Dotted("spec.resourcePolicy.containerPolicies")

func (p *pass) checkCeilings(object *manifest.Object, scaler *manifest.VerticalAutoscaler, w *cluster.Workload) {
	nodes := p.analysis.Eligible(w)
	if len(nodes) == 0 || slices.ContainsFunc(nodes, func(n *cluster.Node) bool { return n.Added && n.Pool.Elastic }) {
		return
	}
	largest := slices.MaxFunc(
		nodes,
		func(a, b *cluster.Node) int { return cmp.Compare(a.Allocatable.Memory, b.Allocatable.Memory) },
	).Allocatable
	for _, name := range []corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceCPU} {
		most := int64(0)
		ceiling := ceilingOf(scaler, w, name)
		for _, node := range nodes {
			most = max(most, node.Allocatable.Get(name))
		}
		if ceiling <= most || p.LimitRangeCaps(w.Ref.Namespace, name) {
			continue
		}
		d := draft{
			at:      fieldRef{object, policiesField, "sets no ceiling"},
			related: []fieldRef{named(w, "is evicted to be resized")},
			remedy:  "set maxAllowed to what fits on a node",
		}
		reach := fmt.Sprintf("any amount of %s", name)
		if ceiling < cluster.Boundless {
			reach, d.at.label = amountOf(name, ceiling), "allows "+amountOf(name, ceiling)
		}
		d.message = fmt.Sprintf(
			"%s may give a pod of %s %s, and the largest node that it may use has %s; the evicted pod would then stay Pending",
			object.Ref,
			w.Ref,
			reach,
			cluster.Format(name, most),
		)
		if share := int64(2 * len(w.Pod.Spec.Containers)); len(scaler.Policies) == 0 && share > 0 {
			allowed := fmt.Sprintf(
				"{cpu: %s, memory: %dMi}",
				cluster.Format(corev1.ResourceCPU, largest.CPU/share),
				largest.Memory/share>>20,
			)
			d.proposals = propose(
				"set maxAllowed: "+allowed,
				"a pod gets at most half a node",
				appendTo(object, policiesField, "containerName: \"*\"\nmaxAllowed: "+allowed),
			)
		}
		p.report(d)
		return
	}
}

// ceilingOf is the most that a pod can be made to request, or 0 if the autoscaler leaves the resource alone.
func ceilingOf(scaler *manifest.VerticalAutoscaler, w *cluster.Workload, name corev1.ResourceName) (sum int64) {
	controlled := false
	for _, container := range w.Template.Spec.Containers {
		var policy manifest.ContainerPolicy
		for _, stated := range scaler.Policies {
			if stated.ContainerName == container.Name || stated.ContainerName == "*" && policy.ContainerName == "" {
				policy = stated
			}
		}
		switch most, capped := policy.MaxAllowed[name]; {
		case policy.Mode == "Off" || policy.ControlledResources != nil && !slices.Contains(policy.ControlledResources, name):
			sum += cluster.ValueOf(name, container.Resources.Requests[name])
		case !capped:
			return cluster.Boundless
		default:
			sum = sum + cluster.ValueOf(name, most)
			controlled = true
		}
	}
	if !controlled {
		return 0
	}
	return sum
}
