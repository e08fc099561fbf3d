package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// readPlatform tells the provider, and what else the nodes say of the cluster.
func (c *Cluster) readPlatform(state *manifest.Inventory, visible []visibleObject) {
	nodes := make([]*corev1.Node, len(c.Nodes))
	byName := map[string]*Node{}
	for i, node := range c.Nodes {
		nodes[i] = node.Node
		byName[node.Name] = node
	}
	c.Provider = kube.ProviderOf(state.Provider, nodes)
	for _, object := range visible {
		switch value := object.Value.(type) {
		case *manifest.NodePool:
			if c.Provider.Name == "" && state.Provider == "" {
				c.Provider = karpenterClouds[value.ClassGroup].provider
			}
		case *storagev1.CSINode:
			if node := byName[value.Name]; node != nil {
				node.AttachLimits = attachLimits(value)
			}
		}
	}
	c.profiles = state.Profiles
	c.scheduler = state.Scheduler
	if !slices.ContainsFunc(c.Nodes, (*Node).Fargate) {
		return
	}
	c.fargate = map[string]bool{"": !slices.ContainsFunc(c.Nodes, func(node *Node) bool { return !node.Fargate() })}
	for _, object := range state.Objects {
		if pod, ok := object.Value.(*corev1.Pod); ok && byName[pod.Spec.NodeName] != nil &&
			byName[pod.Spec.NodeName].Fargate() {
			c.fargate[object.Ref.Namespace] = true
		}
	}
}

func attachLimits(declared *storagev1.CSINode) map[string]int {
	limits := map[string]int{}
	for _, driver := range declared.Spec.Drivers {
		if driver.Allocatable != nil && driver.Allocatable.Count != nil {
			limits[driver.Name] = int(*driver.Allocatable.Count)
		}
	}
	return limits
}

// applyProvider adds the tolerations that a cloud's admission does.
func (c *Cluster) applyProvider(w *Workload) {
	if c.Provider.Name == "" {
		return
	}
	pod := w.Pod
	for _, amount := range pod.Requests.Others {
		if name := string(
			amount.Name,
		); strings.Contains(name, "/") &&
			!strings.Contains(name, corev1.ResourceDefaultNamespacePrefix) {
			pod.tolerate(name, "")
		}
	}
	asksForArm := func(r corev1.NodeSelectorRequirement) bool {
		return r.Key == corev1.LabelArchStable && r.Operator == corev1.NodeSelectorOpIn &&
			slices.Contains(r.Values, "arm64")
	}
	if c.Provider == kube.GKE && slices.ContainsFunc(slices.Concat(NodeTerms(pod.Spec)...), asksForArm) {
		pod.tolerate(corev1.LabelArchStable, "arm64")
	}
	if c.fargate == nil || pod.Daemon || !pod.suitsFargate() {
		return
	}
	// A dump does not hold the profiles, so its pods are all that tells of them.
	if c.fargate[""] || c.fargate[pod.Namespace] {
		if c.assumes(w.Ref, "a Fargate profile selects it, like other pods of its namespace") ||
			pod.Requests.CPU <= fargateSize.CPU && pod.Requests.Memory <= fargateSize.Memory {
			pod.moveToFargate()
		}
	} else if !c.assumes(w.Ref, "no Fargate profile selects it, as none of its namespace's pods runs there") {
		pod.moveToFargate()
	}
}

func (p *Pod) tolerate(key, value string) {
	toleration := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}
	if value != "" {
		toleration.Operator = corev1.TolerationOpEqual
		toleration.Value = value
	}
	p.Spec.Tolerations = append(slices.Clip(p.Spec.Tolerations), toleration)
}

var fargateSize = Resources{
	CPU:    16_000,
	Memory: 120 << 30,
	Pods:   1,
	Others: []Amount{{corev1.ResourceEphemeralStorage, Boundless}},
}

// Fargate reports whether the node is made for one pod.
func (n *Node) Fargate() bool { return n.Labels[kube.ComputeType] == kube.Fargate }

// suitsFargate leaves out the pods that it cannot run.
func (p *Pod) suitsFargate() bool {
	return len(p.Ports) == 0 && !p.Spec.HostNetwork &&
		!slices.ContainsFunc(
			p.Requests.Others,
			func(a Amount) bool { return a.Name != corev1.ResourceEphemeralStorage },
		)
}

// moveToFargate gives the pod a node of its own, whatever its affinity.
func (p *Pod) moveToFargate() {
	p.tolerate(kube.ComputeType, kube.Fargate)
	p.Spec.NodeSelector = labels.Set{kube.ComputeType: kube.Fargate}
	p.Spec.Affinity = nil
	p.Spec.TopologySpreadConstraints = nil
	p.Spec.SchedulerName, p.Preempts = "", false
}

// growFargate lets the pool of such nodes make one for each pod.
func (p *Pool) growFargate() {
	p.MaxNewNodes, p.Elastic = kube.MostNodes, true
	for _, shape := range p.TemplateNodes {
		shape.Allocatable = fargateSize.Clone()
	}
}
