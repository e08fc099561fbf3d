// Package machines knows the machine types of AWS, Google Cloud and Azure, and what their managed Kubernetes makes
// of one: what it reserves (allocatable.go), which labels and DaemonSets it adds (cloud.go), and which disks a
// machine can attach (disks.go).
package machines

import (
	"cmp"
	_ "embed" // The tables are part of the program.
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
)

// Type is a machine type.
type Type struct {
	Name string
	// Provider is the managed Kubernetes of its cloud.
	Provider        kube.Provider
	CPUs, MemoryMiB int
	Arch            string
	// GPUs are those that are built in. GPUName is empty where it is not known.
	GPUs              int
	GPUMaker, GPUName string
	// eniPods is how many pods an EC2 instance has addresses for.
	eniPods int
}

var (
	//go:embed aws.tsv
	awsTable string
	//go:embed google.tsv
	googleTable string
	//go:embed azure.tsv
	azureTable string
)

var allTypes = sync.OnceValue(func() []*Type {
	all := slices.Concat(
		readTable(awsTable, kube.EKS),
		readTable(googleTable, kube.GKE),
		readTable(azureTable, kube.AKS),
	)
	slices.SortStableFunc(all, CompareSizes)
	return all
})

// byName goes by lower case, since Azure ignores the case of a name.
var byName = sync.OnceValue(func() map[string]*Type {
	types := map[string]*Type{}
	for _, t := range allTypes() {
		types[strings.ToLower(t.Name)] = t
	}
	return types
})

func readTable(table string, provider kube.Provider) (types []*Type) {
	_, rows, _ := strings.Cut(table, "\n")
	for row := range strings.Lines(rows) {
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		types = append(types, &Type{
			Name:      cells[0],
			Provider:  provider,
			CPUs:      number(cells[1]),
			MemoryMiB: number(cells[2]),
			Arch:      cells[3],
			GPUs:      number(cells[4]),
			GPUMaker:  cells[5],
			GPUName:   cells[6],
			eniPods:   number(cells[7]),
		})
	}
	return types
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // A test holds the tables to numbers.
	return n
}

// googleCustom matches a custom machine type, whose name gives its CPUs and its memory.
var googleCustom = regexp.MustCompile(`^(?:(\w+)-)?custom-([1-9]\d{0,2})-([1-9]\d{2,6})(?:-ext)?$`)

// Named returns nil for a type that is not known.
func Named(name string) *Type {
	custom := googleCustom.FindStringSubmatch(name)
	if custom == nil {
		return byName()[strings.ToLower(name)]
	}

	standard := Named(cmp.Or(custom[1], "n1") + "-standard-4")
	if standard == nil || standard.GPUs > 0 {
		return nil
	}
	t := *standard
	t.Name = name
	t.CPUs = number(custom[2])
	t.MemoryMiB = number(custom[3])
	return &t
}

// Of lists the types of a provider's cloud, the smallest first.
func Of(provider kube.Provider) []*Type {
	return lists.Filter(allTypes(), func(t *Type) bool { return t.Provider == provider })
}

// CompareSizes puts the type with fewer CPUs first, and then the one with less memory.
func CompareSizes(a, b *Type) int { return cmp.Or(a.CPUs-b.CPUs, a.MemoryMiB-b.MemoryMiB) }

// Family is m5 for m5.large, and n2 for n2-standard-4. On Azure it is the whole name.
func (t *Type) Family() string {
	separator := "-"
	if t.Provider == kube.EKS {
		separator = "."
	}
	family, _, _ := strings.Cut(t.Name, separator)
	if family == "custom" {
		return "n1"
	}
	return family
}

// NvidiaGPU is the resource of most GPUs.
const NvidiaGPU corev1.ResourceName = "nvidia.com/gpu"

// IsGPU reports whether the table tells which machines have a resource.
func IsGPU(name corev1.ResourceName) bool { return name == NvidiaGPU || name == "amd.com/gpu" }

// GPUResource is the name under which a device plugin offers the type's GPUs.
func (t *Type) GPUResource() corev1.ResourceName { return corev1.ResourceName(t.GPUMaker + ".com/gpu") }
