package kube

import (
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Provider is a cloud's managed Kubernetes. The zero value is none.
type Provider struct {
	Name, Title string
	// StuckUpgrade says what it does when the drain of a node does not finish.
	StuckUpgrade string
	// KeepsLocalStorage is set if its autoscaler spares the nodes of pods with local volumes.
	KeepsLocalStorage bool
	// domain starts the labels that it puts on nodes, and versionMark is in its kubelets' versions.
	domain, versionMark string
}

// The providers.
var (
	GKE = Provider{
		"gke",
		"GKE",
		"waits an hour, and then evicts the pods regardless",
		false,
		"cloud.google.com/gke-",
		"-gke.",
	}
	EKS = Provider{
		"eks",
		"EKS",
		"waits 15 minutes, and then fails the upgrade unless it is forced",
		true,
		"eks.amazonaws.com/",
		"-eks-",
	}
	AKS = Provider{
		"aks",
		"AKS",
		"waits 30 minutes, and then stops the upgrade, or does as undrainableNodeBehavior says",
		false,
		"kubernetes.azure.com/",
		"-aks",
	}

	providers = []Provider{GKE, EKS, AKS}
)

// ProviderOf gives the provider of a name or, if that is empty, the one that the nodes show.
func ProviderOf(name string, nodes []*corev1.Node) Provider {
	for _, p := range providers {
		if p.Name == name || name == "" && slices.ContainsFunc(nodes, p.runs) {
			return p
		}
	}
	return Provider{}
}

func (p Provider) runs(node *corev1.Node) bool {
	for key := range node.Labels {
		if strings.HasPrefix(key, p.domain) {
			return true
		}
	}
	return strings.Contains(node.Status.NodeInfo.KubeletVersion, p.versionMark)
}

// The labels of Karpenter's nodes.
const (
	KarpenterPool = "karpenter.sh/nodepool"
	CapacityType  = "karpenter.sh/capacity-type"
)

// PoolLabels are the labels by which providers mark pools, the surest first.
var PoolLabels = []string{
	KarpenterPool,
	"eks.amazonaws.com/nodegroup",
	"alpha.eksctl.io/nodegroup-name",
	"cloud.google.com/gke-nodepool",
	"kubernetes.azure.com/agentpool",
	"agentpool",
	"kops.k8s.io/instancegroup",
	"doks.digitalocean.com/node-pool",
}

// PoolOf gives the name of the pool that a node's labels mark it with, or "".
func PoolOf(labels map[string]string) string {
	if labels[ComputeType] == Fargate {
		return Fargate
	}
	for _, label := range PoolLabels {
		if value := labels[label]; value != "" {
			return value
		}
	}
	return ""
}

// ComputeType is the label that has the value Fargate on a node that is made for one pod.
const (
	ComputeType = "eks.amazonaws.com/compute-type"
	Fargate     = "fargate"
)

// IsAddress reports whether a label's value is an IP address, which says nothing of what a node is like.
func IsAddress(value string) bool {
	_, err := netip.ParseAddr(value)
	return err == nil
}

var spotLabels = map[string]string{
	"cloud.google.com/gke-spot":             "true",
	"cloud.google.com/gke-preemptible":      "true",
	"eks.amazonaws.com/capacityType":        "SPOT",
	"kubernetes.azure.com/scalesetpriority": "spot",
	CapacityType:                            "spot",
}

// IsSpot reports whether the provider may take back a node with these labels.
func IsSpot(labels map[string]string) bool {
	for key, value := range spotLabels {
		if labels[key] == value {
			return true
		}
	}
	return false
}
