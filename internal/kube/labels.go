package kube

import "net/netip"

// The labels of Karpenter's nodes.
const (
	KarpenterPool = "karpenter.sh/nodepool"
	CapacityType  = "karpenter.sh/capacity-type"
)

// PoolLabels are the labels by which providers mark pools, the most reliable first.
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

// On EKS, the label ComputeType has the value Fargate on a node that is made for a single pod.
const (
	ComputeType = "eks.amazonaws.com/compute-type"
	Fargate     = "fargate"
	// AutoMode is its value on the nodes of EKS Auto Mode.
	AutoMode = "auto"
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
