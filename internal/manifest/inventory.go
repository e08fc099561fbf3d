package manifest

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
)

// Inventory is a cluster as it stands before the manifests are applied. It must not be
// changed once a unit has been checked on it.
type Inventory struct {
	Path string
	// KubeVersion is declared, or that of the oldest kubelet; it may be empty.
	KubeVersion string
	// Gates holds the feature gates that are declared.
	Gates map[string]bool
	// Provider is the declared one, or empty.
	Provider string
	// Profiles are those of the scheduler's config.
	Profiles []*Profile
	// Scheduler is that KubeSchedulerConfiguration, or nil.
	Scheduler *Object
	// Objects are in the order of the file, with the short form expanded into
	// Nodes, PriorityClasses and Pods. Each Node has its hostname, os and arch
	// labels, its allocatable resources, pods included, and the unschedulable
	// taint if it is cordoned.
	Objects []*Object
	Pools   []Pool
	// ListsClasses is set when the inventory says which PriorityClasses exist.
	ListsClasses bool
	// Skipped says what the file is known to lack.
	Skipped []finding.Skipped

	// derived holds the results of Derived.
	derived sync.Map
}

// Pool is a node pool of the short form.
type Pool struct {
	// Name may be empty if the pool is Listed.
	Name string
	// Nodes names the nodes that exist now.
	Nodes []string
	// Listed is set if the pool gives its nodes one by one. As in a dump, a new
	// node is then modelled on an existing one.
	Listed bool
	// Written is the pool as the file has it.
	Written *yaml.Node
	// MaxCount is len(Nodes) for a pool that does not grow.
	MaxCount int
	// Autoscaled is set if the pool states its maxCount.
	Autoscaled bool
	Zones      []string
	// Template is a node of the pool, without name, hostname and zone.
	Template *corev1.Node
	// Daemons are the DaemonSet pods that each node runs, without nodeName.
	Daemons []*corev1.Pod
	// Spot, AttachLimit and Upgrade are nil unless they are stated.
	Spot        *bool
	AttachLimit *int32
	Upgrade     *Upgrade
}

// Upgrade says how many nodes of a pool are replaced at once.
type Upgrade struct {
	// MaxSurge nodes are drained after their replacements have joined.
	MaxSurge int
	// MaxUnavailable nodes are drained before theirs have.
	MaxUnavailable int
}

// Pods lists the pods by namespace and name, so that the order of the file decides nothing.
func (i *Inventory) Pods() []*Object {
	pods := lists.Filter(i.Objects, func(o *Object) bool { return o.Ref.Kind == "Pod" })
	slices.SortStableFunc(pods, func(a, b *Object) int {
		return cmp.Or(strings.Compare(a.Ref.Namespace, b.Ref.Namespace), strings.Compare(a.Ref.Name, b.Ref.Name))
	})
	return pods
}

// NonPods lists the objects other than pods, which are few. The list must not be changed.
func (i *Inventory) NonPods() []*Object {
	type key struct{}
	isOtherThanPod := func(o *Object) bool {
		_, isPod := o.Value.(*corev1.Pod)
		return !isPod
	}
	return Derived(i, key{}, func() []*Object { return lists.Filter(i.Objects, isOtherThanPod) })
}

// Derived calls derive once for each inventory and key, however many units ask, and remembers its result.
func Derived[K comparable, V any](inventory *Inventory, key K, derive func() V) V {
	once, _ := inventory.derived.LoadOrStore(key, sync.OnceValue(derive))
	return once.(func() V)()
}
