package manifest

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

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

	// Autopilot and FargateProfiles are as they are declared. A dump shows them only through its nodes.
	Autopilot       bool
	FargateProfiles []FargateProfile

	// derived holds the results of Derived.
	derived sync.Map
}

// FargateProfile is one selector of a Fargate profile. Its texts may have the wildcards * and ?.
type FargateProfile struct {
	Namespace string
	Labels    map[string]string
	// Assumed is set if a wildcard stands for something that is not known.
	Assumed bool
}

// With returns an inventory that is like i, but for its objects and pools.
func (i *Inventory) With(objects []*Object, pools []Pool) *Inventory {
	return &Inventory{
		Path:            i.Path,
		KubeVersion:     i.KubeVersion,
		Gates:           i.Gates,
		Provider:        i.Provider,
		Profiles:        i.Profiles,
		Scheduler:       i.Scheduler,
		Objects:         objects,
		Pools:           pools,
		ListsClasses:    i.ListsClasses,
		Skipped:         i.Skipped,
		Autopilot:       i.Autopilot,
		FargateProfiles: i.FargateProfiles,
	}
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
