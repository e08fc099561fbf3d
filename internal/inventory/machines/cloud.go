package machines

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/text"
)

// Cloud is what a provider adds to each node. The zero value adds nothing.
type Cloud struct {
	// NameLabels hold the name of the node's pool.
	NameLabels []string
	// ZoneLabels repeat its zone.
	ZoneLabels []string
	// MachineLabels follow from its machine type and its GPUs.
	MachineLabels []string
	DaemonSets    []DaemonSet

	// SpotLabel has spotValue on spot nodes, and on others onDemandValue if that is set.
	SpotLabel  string
	SpotTaints []corev1.Taint

	spotValue, onDemandValue string
	// otherLabels are those that a node has only if its pool says so.
	otherLabels []string
	// labelPrefixes start the keys of all its labels, of which there are many more than are modelled.
	labelPrefixes []string
}

// DaemonSet is one that runs in kube-system on every node.
type DaemonSet struct{ Name, CPU, Memory string }

// The labels that more than one part of schedlint knows.
const (
	GKEAccelerator   = "cloud.google.com/gke-accelerator"
	GKEMachineFamily = "cloud.google.com/machine-family"
	GKEComputeClass  = "cloud.google.com/compute-class"
	GKENodePool      = "cloud.google.com/gke-nodepool"
	GKEPreemptible   = "cloud.google.com/gke-preemptible"
	GKESharing       = "cloud.google.com/gke-gpu-sharing-strategy"
	GKEClientsPerGPU = "cloud.google.com/gke-max-shared-clients-per-gpu"
	AKSMode          = "kubernetes.azure.com/mode"
	aksPriority      = "kubernetes.azure.com/scalesetpriority"
	aksAccelerator   = "kubernetes.azure.com/accelerator"
)

var clouds = map[string]Cloud{
	kube.GKE.Name: {
		NameLabels:    []string{GKENodePool},
		ZoneLabels:    []string{"topology.gke.io/zone", corev1.LabelFailureDomainBetaZone},
		MachineLabels: []string{GKEMachineFamily, GKEAccelerator},
		// Of the last four only the sum was measured.
		DaemonSets: []DaemonSet{
			{"kube-proxy", "100m", "0"},
			{"gke-metrics-agent", "6m", "100Mi"},
			{"fluentbit-gke", "100m", "200Mi"},
			{"gke-metadata-server", "100m", "100Mi"},
			{"netd", "10m", "60Mi"},
			{"pdcsi-node", "10m", "50Mi"},
		},
		SpotLabel:   "cloud.google.com/gke-spot",
		spotValue:   "true",
		otherLabels: []string{GKEPreemptible, GKEComputeClass, GKESharing, GKEClientsPerGPU},
		labelPrefixes: []string{
			"cloud.google.com/",
			"iam.gke.io/",
			"addon.gke.io/",
			"node.gke.io/",
			"disk-type.gke.io/",
		},
	},
	kube.EKS.Name: {
		NameLabels: []string{"eks.amazonaws.com/nodegroup"},
		ZoneLabels: []string{"topology.ebs.csi.aws.com/zone", corev1.LabelFailureDomainBetaZone},
		DaemonSets: []DaemonSet{
			{"aws-node", "50m", "0"},
			{"kube-proxy", "100m", "0"},
			{"ebs-csi-node", "30m", "120Mi"},
		},
		SpotLabel:     "eks.amazonaws.com/capacityType",
		spotValue:     "SPOT",
		onDemandValue: "ON_DEMAND",
		otherLabels:   []string{kube.ComputeType},
		labelPrefixes: []string{
			"eks.amazonaws.com/",
			"topology.k8s.aws/",
			"vpc.amazonaws.com/",
			"k8s.io/cloud-provider-",
		},
	},
	kube.AKS.Name: {
		NameLabels:    []string{"agentpool", "kubernetes.azure.com/agentpool"},
		ZoneLabels:    []string{"topology.disk.csi.azure.com/zone"},
		MachineLabels: []string{aksAccelerator, "accelerator"},
		DaemonSets: []DaemonSet{
			{"kube-proxy", "100m", "0"},
			{"azure-ip-masq-agent", "100m", "50Mi"},
			{"cloud-node-manager", "50m", "50Mi"},
			{"csi-azuredisk-node", "30m", "60Mi"},
			{"csi-azurefile-node", "30m", "60Mi"},
		},
		SpotLabel:  aksPriority,
		spotValue:  "spot",
		SpotTaints: []corev1.Taint{{Key: aksPriority, Value: "spot", Effect: corev1.TaintEffectNoSchedule}},
		labelPrefixes: []string{
			"kubernetes.azure.com/",
			"storageprofile",
			"storagetier",
			"kubernetes.io/role",
			"node-role.kubernetes.io/agent",
		},
	},
}

// CloudOf gives the zero value for no provider.
func CloudOf(provider kube.Provider) Cloud { return clouds[provider.Name] }

// PoolLabels are those that the provider gives the nodes of a pool that it manages.
func (c Cloud) PoolLabels(name string, isSpot bool) labels.Set {
	own := labels.Set{}
	if isSpot && c.spotValue != "" {
		own[c.SpotLabel] = c.spotValue
	} else if c.onDemandValue != "" {
		own[c.SpotLabel] = c.onDemandValue
	}
	for _, key := range c.NameLabels {
		own[key] = name
	}
	return own
}

// discoveryPrefixes start the labels that programs on a node add to it.
var discoveryPrefixes = []string{"feature.node.kubernetes.io/", "node.kubernetes.io/windows-build"}

// Models reports whether it is known which nodes have a label of the provider's.
func (c Cloud) Models(key string) bool {
	return slices.Contains(c.modelledLabels(), key)
}

func (c Cloud) modelledLabels() []string {
	return slices.Concat(c.NameLabels, c.ZoneLabels, c.MachineLabels, c.otherLabels, []string{c.SpotLabel})
}

// MayAdd reports whether a node may have a label that no file gives it. A misspelt one it does not have.
func (c Cloud) MayAdd(key string) bool {
	startsKey := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	if !slices.ContainsFunc(c.labelPrefixes, startsKey) {
		return slices.ContainsFunc(discoveryPrefixes, startsKey)
	}

	// The prefix is most of a key, so only the rest is compared.
	var names []string
	for _, modelled := range c.modelledLabels() {
		names = append(names, path.Base(modelled))
	}
	_, resemblesOne := text.Closest(path.Base(key), names)
	return !resemblesOne
}

// Labels are those that follow from the type, under a provider.
func (t *Type) Labels(provider kube.Provider) labels.Set {
	own := labels.Set{corev1.LabelInstanceTypeStable: t.Name, corev1.LabelArchStable: t.Arch}
	switch {
	case provider == kube.GKE:
		own[GKEMachineFamily] = t.Family()
		if t.GPUName != "" {
			own[GKEAccelerator] = t.GPUName
		}
	case provider == kube.AKS && t.GPUs > 0:
		own[aksAccelerator] = t.GPUMaker
		own["accelerator"] = t.GPUMaker
	}
	return own
}
