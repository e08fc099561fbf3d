package resources_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

func TestFormat(t *testing.T) {
	for want, amount := range map[string]resources.Amount{
		"1500m":  {Name: corev1.ResourceCPU, Value: 1500},
		"2Gi":    {Name: corev1.ResourceMemory, Value: 2 * resources.Gi},
		"2G":     {Name: corev1.ResourceMemory, Value: 2e9},
		"1908Mi": {Name: corev1.ResourceMemory, Value: 2e9 + 200_001},
		"2":      {Name: "nvidia.com/gpu", Value: 2},
	} {
		if got := resources.Format(amount.Name, amount.Value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
