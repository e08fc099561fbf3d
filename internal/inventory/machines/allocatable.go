package machines

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/kube"
)

// Settings are those of a node that bear on what it offers. The zero value has the provider's defaults.
type Settings struct {
	Version kube.Version
	MaxPods int
	// DiskGB is 0 if it is not known, and the node then has no ephemeral storage to check.
	DiskGB  int
	Windows bool
	// ReservesNothing is set for a kubelet that no provider configures.
	ReservesNothing bool
}

const (
	// usualMaxPods is the kubelet's default.
	usualMaxPods = 110
	// MostPods is the highest limit that a provider sets by itself.
	MostPods = 250
	// evictionMiB is the memory that the kubelet keeps free.
	evictionMiB = 100
	gibibyte    = 1024
)

// Allocatable estimates what a node of this type offers to pods.
func (t *Type) Allocatable(settings Settings) corev1.ResourceList {
	settings.Version = cmp.Or(settings.Version, kube.Default)
	settings.MaxPods = cmp.Or(settings.MaxPods, t.defaultMaxPods(settings))
	reserved := reservation{memoryMiB: evictionMiB, diskMiB: settings.diskMiB() / 10}
	if !settings.ReservesNothing {
		reserved = reservations[t.Provider.Name](t, settings)
	}

	offered := t.Bare()
	offered[corev1.ResourceCPU] = *resource.NewMilliQuantity(int64(t.CPUs*1000-reserved.milliCPU), resource.DecimalSI)
	offered[corev1.ResourceMemory] = mebibytes(t.visibleMiB() - reserved.memoryMiB)
	offered[corev1.ResourcePods] = *resource.NewQuantity(int64(settings.MaxPods), resource.DecimalSI)
	if settings.DiskGB > 0 {
		offered[corev1.ResourceEphemeralStorage] = mebibytes(settings.diskMiB() - reserved.diskMiB)
	}
	return offered
}

// Bare is the machine's own size, which no node of its type can exceed.
func (t *Type) Bare() corev1.ResourceList {
	size := corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewQuantity(int64(t.CPUs), resource.DecimalSI),
		corev1.ResourceMemory: mebibytes(t.MemoryMiB),
	}
	if t.GPUs > 0 {
		size[t.GPUResource()] = *resource.NewQuantity(int64(t.GPUs), resource.DecimalSI)
	}
	return size
}

func mebibytes(amount int) resource.Quantity {
	return *resource.NewQuantity(int64(max(amount, 0))<<20, resource.BinarySI)
}

func (s Settings) diskMiB() int { return s.DiskGB * gibibyte }

// visibleMiB is what the firmware and the kernel leave. The shares are fitted to testdata/measured.tsv.
func (t *Type) visibleMiB() int {
	if t.Provider == kube.EKS {
		return max(t.MemoryMiB*930/1000, t.MemoryMiB*972/1000-250)
	}
	return t.MemoryMiB * 980 / 1000
}

func (t *Type) defaultMaxPods(settings Settings) int {
	if t.Provider != kube.EKS || settings.ReservesNothing {
		return usualMaxPods
	}
	return min(t.eniPods, t.MaxPodsWithPrefixes())
}

// MaxPodsWithPrefixes is the limit of a managed node group on EKS, which prefix delegation reaches.
func (t *Type) MaxPodsWithPrefixes() int {
	const largeFromCPUs = 30
	if t.CPUs < largeFromCPUs {
		return usualMaxPods
	}
	return MostPods
}

// reservation is what a node keeps from pods, the eviction thresholds included.
type reservation struct{ milliCPU, memoryMiB, diskMiB int }

var reservations = map[string]func(*Type, Settings) reservation{
	kube.GKE.Name: reservedByGKE,
	kube.EKS.Name: reservedByEKS,
	kube.AKS.Name: reservedByAKS,
}

// tier is a share, in hundredths of a percent, of the next so many units.
type tier struct{ size, share int }

const theRest = 1 << 30

var (
	cpuTiers    = []tier{{1000, 600}, {1000, 100}, {2000, 50}, {theRest, 25}}
	memoryTiers = []tier{
		{4 * gibibyte, 2500}, {4 * gibibyte, 2000}, {8 * gibibyte, 1000}, {112 * gibibyte, 600}, {theRest, 200},
	}
)

func byTiers(tiers []tier, amount int) (reserved int) {
	for _, next := range tiers {
		part := min(amount, next.size)
		reserved += part * next.share / 10_000
		amount -= part
	}
	return reserved
}

func reservedByGKE(t *Type, settings Settings) reservation {
	const cappedMemorySince kube.Version = 37
	disk := settings.diskMiB()
	r := reservation{
		milliCPU:  byTiers(cpuTiers, t.CPUs*1000),
		memoryMiB: byTiers(memoryTiers, t.MemoryMiB),
		diskMiB:   disk/10 + min(disk/2, disk*35/100+6*gibibyte, 100*gibibyte),
	}
	if sharesCores := slices.Contains([]string{"e2-micro", "e2-small", "e2-medium"}, t.Name); sharesCores {
		r.milliCPU = 1060
	}
	if settings.Version >= cappedMemorySince {
		r.memoryMiB = min(r.memoryMiB, 15*settings.MaxPods+500)
	}
	r.memoryMiB += evictionMiB
	return r
}

// reservedByEKS goes by the addresses that the instance has, even where its pod limit is lower.
func reservedByEKS(t *Type, settings Settings) reservation {
	return reservation{
		milliCPU:  byTiers(cpuTiers, t.CPUs*1000),
		memoryMiB: 11*t.eniPods + 255 + evictionMiB,
		diskMiB:   settings.diskMiB()/10 + gibibyte,
	}
}

func reservedByAKS(t *Type, settings Settings) reservation {
	const memoryByPodsSince kube.Version = 29
	r := reservation{
		milliCPU:  min(20+40*t.CPUs, 60+20*t.CPUs, 100+10*t.CPUs),
		memoryMiB: min(20*settings.MaxPods+50, t.MemoryMiB/4) + evictionMiB,
		diskMiB:   settings.diskMiB() / 10,
	}
	if settings.Version < memoryByPodsSince {
		r.memoryMiB = byTiers(memoryTiers, t.MemoryMiB) + 750
	}
	if settings.Windows {
		r.memoryMiB += 2 * gibibyte
	}
	return r
}
