package infra

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Pool is a node pool as infrastructure code states it. Its counts are those of all its zones together.
type Pool struct {
	Name string
	// MachineTypes has several if the provider may choose. It does not count if machineType is among Unknown.
	MachineTypes []string
	// MinCount and MaxCount are set if it is Autoscaled.
	Count, MinCount, MaxCount int
	Autoscaled                bool
	Zones                     []string
	// AssumedZones is how many there are taken to be, if the zones are not known.
	AssumedZones int
	Labels       map[string]string
	Taints       []corev1.Taint
	Spot         bool
	// MaxPods and GPUs are 0 where they follow from the machine type.
	MaxPods, GPUs int
	// Upgrade is the zero value for the default.
	Upgrade manifest.Upgrade
	// Assumed and Unknown are keys, as in manifest.Pool.
	Assumed, Unknown []string

	Details
}

// Details are what is known of a Pool beyond the keys of the short form.
type Details struct {
	// Places has the line of each key, such as machineType, labels.team or taints.0, and under "" that of the pool.
	Places map[string]source.Location
	// Expressions has the code that leaves a key unknown.
	Expressions map[string]string
	// Why and Remedy, if set, explain a pool of which nothing is known.
	Why, Remedy string
	// DiskGB is 0 if it is not known. BootDisk is the type of that disk, if it is stated.
	DiskGB   int
	BootDisk string
	// DelegatesPrefixes raises the pod limit on EKS. LacksArmTaint turns off a taint of GKE's.
	DelegatesPrefixes, LacksArmTaint bool
	// DeletedFirstFor are the keys whose change makes Terraform delete the pool before it makes the new one.
	DeletedFirstFor []string
}

// BootDiskKey is the key of Places for BootDisk.
const BootDiskKey = "bootDisk"

// notInName matches what the name of a pool cannot hold.
var notInName = regexp.MustCompile(`[^-._A-Za-z0-9]+`)

// NewPool starts a pool that is declared at a place.
func NewPool(name string, at source.Location) *Pool {
	p := &Pool{Labels: map[string]string{}}
	p.Places = map[string]source.Location{"": at}
	p.Expressions = map[string]string{}
	p.setName(name)
	return p
}

func (p *Pool) setName(name string) {
	const longest = 50 // This leaves room for the number of a node.
	name = notInName.ReplaceAllString(name, "-")
	p.Name = cmp.Or(strings.Trim(name[:min(len(name), longest)], "-._"), "pool")
}

// UnknownPool stands for any number of nodes of any kind.
func UnknownPool(name string, at source.Location) *Pool {
	p := NewPool(name, at)
	p.Unknown = slices.Clone(manifest.WholePool)
	p.AssumedZones = UsualZones
	return p
}

// UsualZones is how many zones a pool is assumed to span.
const UsualZones = 3

// SetSize keeps the count within the bounds, as an autoscaler does. Equal bounds make a fixed size.
func (p *Pool) SetSize(count, least, most int) {
	p.Count = min(max(count, least), most)
	if least != most {
		p.Autoscaled = true
		p.MinCount = least
		p.MaxCount = min(most, kube.MostNodes)
	}
}

// AddProviderLabels gives the pool those of a pool that its provider manages. The name is the label's value.
func (p *Pool) AddProviderLabels(provider kube.Provider, name string) {
	cloud := machines.CloudOf(provider)
	for key, value := range cloud.PoolLabels(name, p.Spot) {
		p.Labels[key] = value
		p.Places[manifest.PoolLabel(key)] = p.Places[manifest.PoolName]
	}
}

// RunOnWindows sets the label that a kubelet on Windows has.
func (p *Pool) RunOnWindows() { p.Labels[corev1.LabelOSStable] = "windows" }

// ParseTaint reads KEY=VALUE:EFFECT or KEY:EFFECT. The effect may be spelt as Google Cloud and AWS do.
func ParseTaint(text string) (taint corev1.Taint, isValid bool) {
	keyAndValue, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(keyAndValue, "=")
	effects := []corev1.TaintEffect{
		corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute,
	}
	i := slices.IndexFunc(effects, func(known corev1.TaintEffect) bool {
		return strings.EqualFold(string(known), strings.ReplaceAll(effect, "_", ""))
	})
	if i < 0 || !isLabel(key, value) {
		return taint, false
	}
	return corev1.Taint{Key: key, Value: value, Effect: effects[i]}, true
}

func isLabel(key, value string) bool {
	return len(content.IsLabelKey(key))+len(content.IsLabelValue(value)) == 0
}

// NodesOf reads a number of nodes, or a percentage of the pool, which rounds up.
func (p *Pool) NodesOf(text string) int {
	digits, isPercentage := strings.CutSuffix(text, "%")
	number, _ := strconv.Atoi(digits) // What is no number counts as none.
	number = min(max(number, 0), kube.MostNodes)
	if isPercentage {
		return (max(p.Count, 1)*number + 99) / 100
	}
	return number
}
