package kube

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Provider is a cloud's managed Kubernetes. The zero value is none.
type Provider struct {
	Name, Title string
	// StuckUpgrade says what it does when the drain of a node does not finish. It continues
	// a sentence that starts with the Title.
	StuckUpgrade string
	// KeepsLocalStorage is set if its autoscaler does not remove the node of a pod with local volumes.
	KeepsLocalStorage bool
	// labelPrefix starts the labels that it puts on nodes.
	labelPrefix string
	// versionMark is a part of its kubelets' versions.
	versionMark string
}

// The providers.
var (
	GKE = Provider{
		Name:         "gke",
		Title:        "GKE",
		StuckUpgrade: "waits an hour, and then evicts the pods regardless",
		labelPrefix:  "cloud.google.com/gke-",
		versionMark:  "-gke.",
	}
	EKS = Provider{
		Name:              "eks",
		Title:             "EKS",
		StuckUpgrade:      "waits 15 minutes, and then fails the upgrade unless it is forced",
		KeepsLocalStorage: true,
		labelPrefix:       "eks.amazonaws.com/",
		versionMark:       "-eks-",
	}
	AKS = Provider{
		Name:         "aks",
		Title:        "AKS",
		StuckUpgrade: "waits 30 minutes, and then stops the upgrade, or does as undrainableNodeBehavior says",
		labelPrefix:  "kubernetes.azure.com/",
		versionMark:  "-aks",
	}

	providers = []Provider{GKE, EKS, AKS}
)

// ProviderOf gives the provider of a name or, if that is empty, the one that runs the nodes.
func ProviderOf(name string, nodes []*corev1.Node) Provider {
	for _, p := range providers {
		isDetected := name == "" && slices.ContainsFunc(nodes, p.runs)
		if p.Name == name || isDetected {
			return p
		}
	}
	return Provider{}
}

func (p Provider) runs(node *corev1.Node) bool {
	for key := range node.Labels {
		if strings.HasPrefix(key, p.labelPrefix) {
			return true
		}
	}
	return strings.Contains(node.Status.NodeInfo.KubeletVersion, p.versionMark)
}
