package pools

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// usualSize is that of a node whose machine type is not known. A pod that needs more gets a larger one.
var usualSize = resources.List{
	CPU:    16_000,
	Memory: 64 * resources.Gi,
	Pods:   110,
	Others: []resources.Amount{boundlessDisk},
}

// sizeFor doubles the usual size until a pod leaves a quarter of the node for DaemonSets.
// The node also has the devices that the pod requests.
func sizeFor(requests resources.List) resources.List {
	size := usualSize.Clone()
	for requests.CPU > size.CPU/4*3 || requests.Memory > size.Memory/4*3 {
		size.CPU = min(size.CPU*2, 2*resources.Boundless)
		size.Memory = min(size.Memory*2, 2*resources.Boundless)
	}
	for _, other := range requests.Others {
		if other.Name != corev1.ResourceEphemeralStorage {
			size.Accumulate(other.Name, other.Value)
		}
	}
	return size
}

// cappedByLabels keeps a size just below that of the instance which the labels describe,
// since a kubelet reserves some of it.
func cappedByLabels(size resources.List, nodeLabels labels.Set) resources.List {
	for key, value := range nodeLabels {
		amount, err := strconv.ParseInt(value, 10, 32)
		if err != nil {
			continue
		}
		switch resourceOfLabel(key) {
		case corev1.ResourceCPU:
			size.CPU = min(size.CPU, max(amount*1000-1, 0))
		case corev1.ResourceMemory:
			size.Memory = min(size.Memory, max(amount-1, 0)*resources.Mi)
		}
	}
	return size
}
