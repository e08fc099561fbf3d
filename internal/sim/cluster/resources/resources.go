// Package resources does arithmetic on CPU, memory and the other resources of pods and nodes.
//
// resources.go has List, which holds whole numbers as the scheduler does. quantities.go works on
// the quantities of manifests, and converts between the two.
package resources

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Boundless stands for any amount beyond a real machine. Amounts are clamped
// to it so that sums and percentages cannot overflow.
const Boundless = int64(1) << 52

// List holds amounts in the scheduler's units: millicores for CPU, whole units for the rest.
type List struct {
	CPU, Memory, Pods int64
	// Others are sorted by name.
	Others []Amount
}

// Amount is a quantity of one resource.
type Amount struct {
	Name  corev1.ResourceName
	Value int64
}

// Get returns the amount of one resource.
func (l *List) Get(name corev1.ResourceName) int64 {
	switch name {
	case corev1.ResourceCPU:
		return l.CPU
	case corev1.ResourceMemory:
		return l.Memory
	case corev1.ResourcePods:
		return l.Pods
	}
	for _, other := range l.Others {
		if other.Name == name {
			return other.Value
		}
	}
	return 0
}

func (l *List) add(name corev1.ResourceName, value int64) {
	switch name {
	case corev1.ResourceCPU:
		l.CPU += value
	case corev1.ResourceMemory:
		l.Memory += value
	case corev1.ResourcePods:
		l.Pods += value
	default:
		i, found := slices.BinarySearchFunc(l.Others, name, compareName)
		if !found {
			l.Others = slices.Insert(l.Others, i, Amount{Name: name})
		}
		l.Others[i].Value += value
	}
}

func compareName(amount Amount, name corev1.ResourceName) int { return cmp.Compare(amount.Name, name) }

// Accumulate adds to one resource, and stops short of overflowing.
func (l *List) Accumulate(name corev1.ResourceName, value int64) {
	l.add(name, min(value, math.MaxInt64/2-l.Get(name)))
}

// Add adds other to l the given number of times, which may be negative.
func (l *List) Add(other *List, times int64) {
	l.CPU += other.CPU * times
	l.Memory += other.Memory * times
	l.Pods += other.Pods * times
	for _, amount := range other.Others {
		l.add(amount.Name, amount.Value*times)
	}
}

// Clone returns a copy that shares nothing with l.
func (l *List) Clone() List {
	clone := *l
	clone.Others = slices.Clone(l.Others)
	return clone
}

// Amounts lists the resources that are not zero.
func (l *List) Amounts() []Amount {
	all := []Amount{
		{Name: corev1.ResourceCPU, Value: l.CPU},
		{Name: corev1.ResourceMemory, Value: l.Memory},
		{Name: corev1.ResourcePods, Value: l.Pods},
	}
	all = append(all, l.Others...)
	return slices.DeleteFunc(all, func(a Amount) bool { return a.Value == 0 })
}

// Holds returns how many times request fits into l, and the resource that runs out first.
func (l *List) Holds(request *List) (int64, corev1.ResourceName) {
	most := Boundless
	scarcest := corev1.ResourcePods
	limitBy := func(name corev1.ResourceName, have, want int64) {
		if want <= 0 {
			return
		}
		if fits := max(have, 0) / want; fits < most {
			most = fits
			scarcest = name
		}
	}
	limitBy(corev1.ResourceCPU, l.CPU, request.CPU)
	limitBy(corev1.ResourceMemory, l.Memory, request.Memory)
	for _, other := range request.Others {
		limitBy(other.Name, l.Get(other.Name), other.Value)
	}
	limitBy(corev1.ResourcePods, l.Pods, request.Pods)
	return most, scarcest
}

// Times multiplies without overflowing.
func Times(value int64, count int) int64 {
	const ceiling = math.MaxInt64 / 4
	if value > 0 && int64(count) > ceiling/value {
		return ceiling
	}
	return value * int64(count)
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
