package manifest

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// Pool is a node pool of the short form, or of infrastructure code.
type Pool struct {
	// Name may be empty if the pool is Listed.
	Name string
	// Nodes names the nodes that exist now.
	Nodes []string
	// Listed is set if the pool gives its nodes one by one. As in a dump, a new
	// node is then modelled on an existing one.
	Listed bool
	// Written is the pool in the short form, with all that was worked out. It is nil for one that has
	// taken over the nodes of another input.
	Written *yaml.Node
	// Locate gives the line that sets a key of the short form.
	Locate func(key ...string) source.Location

	// MaxCount is len(Nodes) for a pool that does not grow.
	MinCount, MaxCount int
	// IsBounded is set if it is known how far the pool can grow, and Autoscaled if it has a range to grow in.
	IsBounded, Autoscaled bool
	Zones                 []string
	// Template is a node of the pool, without name, hostname and zone.
	Template *corev1.Node
	// Daemons are the DaemonSet pods that each node runs, without nodeName.
	Daemons []*corev1.Pod
	// Devices are the slices that each node publishes, without nodeName. It is nil unless the pool states them.
	Devices []*resourcev1.ResourceSlice
	// WrittenDevices is what they are made from.
	WrittenDevices *yaml.Node
	// ModelOf names, for each node that copies a listed one, that one.
	ModelOf map[string]string
	// Spot, AttachLimit and Upgrade are nil unless they are stated.
	Spot        *bool
	AttachLimit *int32
	Upgrade     *Upgrade

	// IsOfCode is set if infrastructure code declares the pool.
	IsOfCode bool
	// IsOfMachines is set if the pool is known by its machines, and not by all that its nodes report.
	IsOfMachines bool
	// MachineTypes has the smallest first. It is empty for a pool that gives only its allocatable resources.
	MachineTypes []string
	// Unknown are the keys that may have any value. Assumed are those whose value is a guess, which no error rests on.
	Unknown, Assumed []string
	// DeletedFirstFor are the keys whose change deletes the pool before its successor is made.
	DeletedFirstFor []string
}

// Upgrade says how many nodes of a pool are replaced at once.
type Upgrade struct {
	// MaxSurge nodes are drained after their replacements have joined.
	MaxSurge int
	// MaxUnavailable nodes are drained before theirs have.
	MaxUnavailable int
}

// The keys of a pool in the short form.
const (
	PoolName        = "name"
	PoolMachineType = "machineType"
	PoolAllocatable = "allocatable"
	PoolCount       = "count"
	PoolMinCount    = "minCount"
	PoolMaxCount    = "maxCount"
	PoolZones       = "zones"
	PoolLabels      = "labels"
	PoolTaints      = "taints"
	PoolSpot        = "spot"
	PoolDaemonSets  = "daemonSets"
	PoolDevices     = "devices"
	// PoolNameSuffix is unknown if the pool's real name goes on after its Name. The labels then end in NameSuffix.
	PoolNameSuffix = "nameSuffix"
)

// NameSuffix stands for the end of a name that only an apply can know.
const NameSuffix = "SUFFIX"

// KarpenterStandIn names the pool of unknown nodes that takes the place of NodePools which have not been seen.
const KarpenterStandIn = "karpenter"

// WholePool are the keys that are unknown of a pool of which nothing is known.
var WholePool = []string{PoolName, PoolMachineType, PoolMaxCount, PoolLabels, PoolTaints}

// PoolLabel is the key of one label.
func PoolLabel(key string) string { return PoolLabels + "." + key }

// PoolTaint is the key of one taint.
func PoolTaint(index int) string { return PoolTaints + "." + strconv.Itoa(index) }

// PoolResource is the key of one allocatable resource.
func PoolResource(name corev1.ResourceName) string { return PoolAllocatable + "." + string(name) }

// Lacks reports whether a key is unknown.
func (p *Pool) Lacks(key string) bool { return slices.Contains(p.Unknown, key) }

// StandsForKarpenter reports whether Karpenter's NodePools take the pool's place, once they are seen.
func (p *Pool) StandsForKarpenter() bool { return p.Name == KarpenterStandIn && p.Lacks(PoolName) }

// PoolRef is how findings and changes name a pool, of whichever format.
func PoolRef(name string) finding.Object { return finding.Object{Kind: "NodePool", Name: name} }
