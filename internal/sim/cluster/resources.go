package cluster

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Boundless stands for any amount beyond a real machine. Amounts are clamped
// to it so that sums and percentages cannot overflow.
const Boundless = int64(1) << 52

// Resources are amounts in the scheduler's units: millicores for CPU, whole
// units for the rest.
type Resources struct {
	CPU, Memory, Pods int64
	// Others are sorted by name.
	Others []Amount
}

// Amount is a quantity of one resource.
type Amount struct {
	Name  corev1.ResourceName
	Value int64
}

func resourcesOf(list corev1.ResourceList) Resources {
	var r Resources
	for name, quantity := range list {
		r.add(name, ValueOf(name, quantity))
	}
	return r
}

// ValueOf converts a quantity to the units of Resources.
func ValueOf(name corev1.ResourceName, quantity resource.Quantity) int64 {
	milli := name == corev1.ResourceCPU
	approximate := quantity.AsApproximateFloat64()
	if milli {
		approximate *= 1000
	}
	switch {
	case approximate >= float64(Boundless):
		return Boundless
	case approximate < 0:
		return 0
	case milli:
		return quantity.MilliValue()
	}
	return quantity.Value()
}

// Get returns the amount of one resource.
func (r *Resources) Get(name corev1.ResourceName) int64 {
	switch name {
	case corev1.ResourceCPU:
		return r.CPU
	case corev1.ResourceMemory:
		return r.Memory
	case corev1.ResourcePods:
		return r.Pods
	}
	for _, other := range r.Others {
		if other.Name == name {
			return other.Value
		}
	}
	return 0
}

func (r *Resources) add(name corev1.ResourceName, value int64) {
	switch name {
	case corev1.ResourceCPU:
		r.CPU += value
	case corev1.ResourceMemory:
		r.Memory += value
	case corev1.ResourcePods:
		r.Pods += value
	default:
		i, found := slices.BinarySearchFunc(
			r.Others,
			name,
			func(a Amount, n corev1.ResourceName) int { return cmp.Compare(a.Name, n) },
		)
		if !found {
			r.Others = slices.Insert(r.Others, i, Amount{Name: name})
		}
		r.Others[i].Value += value
	}
}

// Add adds other to r the given number of times, which may be negative.
func (r *Resources) Add(other *Resources, times int64) {
	r.CPU += other.CPU * times
	r.Memory += other.Memory * times
	r.Pods += other.Pods * times
	for _, amount := range other.Others {
		r.add(amount.Name, amount.Value*times)
	}
}

// Clone returns a copy that shares nothing with r.
func (r *Resources) Clone() Resources {
	clone := *r
	clone.Others = slices.Clone(r.Others)
	return clone
}

// Amounts lists the resources that are not zero.
func (r *Resources) Amounts() []Amount {
	all := append(
		[]Amount{{corev1.ResourceCPU, r.CPU}, {corev1.ResourceMemory, r.Memory}, {corev1.ResourcePods, r.Pods}},
		r.Others...)
	return slices.DeleteFunc(all, func(a Amount) bool { return a.Value == 0 })
}

// Holds returns how many times request fits into r, and the resource that
// runs out first.
func (r *Resources) Holds(request *Resources) (int64, corev1.ResourceName) {
	most := Boundless
	scarcest := corev1.ResourcePods
	try := func(name corev1.ResourceName, have, want int64) {
		if want > 0 && max(have, 0)/want < most {
			most, scarcest = max(have, 0)/want, name
		}
	}
	try(corev1.ResourceCPU, r.CPU, request.CPU)
	try(corev1.ResourceMemory, r.Memory, request.Memory)
	for _, other := range request.Others {
		try(other.Name, r.Get(other.Name), other.Value)
	}
	try(corev1.ResourcePods, r.Pods, request.Pods)
	return most, scarcest
}

// Shortages finds the resource that runs out on the most nodes.
type Shortages struct {
	// Scarcest is empty until something is noted.
	Scarcest corev1.ResourceName
	nodes    map[corev1.ResourceName]int
}

// Note counts one node on which a resource runs out.
func (s *Shortages) Note(name corev1.ResourceName) {
	if s.nodes == nil {
		s.nodes = map[corev1.ResourceName]int{}
	}
	s.nodes[name]++
	if s.nodes[name] > s.nodes[s.Scarcest] {
		s.Scarcest = name
	}
}

// Times multiplies without overflowing.
func Times(value int64, count int) int64 {
	if value > 0 && int64(count) > math.MaxInt64/4/value {
		return math.MaxInt64 / 4
	}
	return value * int64(count)
}

// Format writes an amount as people write it in manifests.
func Format(name corev1.ResourceName, value int64) string {
	switch {
	case name == corev1.ResourceCPU:
		return resource.NewMilliQuantity(value, resource.DecimalSI).String()
	case value < 1<<20 || name == corev1.ResourcePods:
		return strconv.FormatInt(value, 10)
	case value%(1<<20) == 0:
		return resource.NewQuantity(value, resource.BinarySI).String()
	case value%1e6 == 0:
		return resource.NewQuantity(value, resource.DecimalSI).String()
	}
	return fmt.Sprintf("%.0fMi", float64(value)/(1<<20))
}

// Accumulate adds to one resource, and stops short of overflowing.
func (r *Resources) Accumulate(name corev1.ResourceName, value int64) {
	r.add(name, min(value, math.MaxInt64/2-r.Get(name)))
}
