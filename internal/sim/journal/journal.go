// Package journal undoes changes, so that a what-if costs as much as it
// changes and not a copy of the cluster.
package journal

import "slices"

// Journal records how to take changes back. Outside Begin and Rollback it
// records nothing.
type Journal struct {
	undo []func()
	// Numbers and flags are most of what changes, and need no closure. They are
	// taken back apart from the rest, so no function of undo may read one.
	numbers []saved[int]
	flags   []saved[bool]
	// begun holds the lengths of the three as each open Begin found them.
	begun     [][3]int
	recording bool
}

type saved[T any] struct {
	variable *T
	old      T
}

func restore[T any](list *[]saved[T], from int) {
	for _, entry := range slices.Backward((*list)[from:]) {
		*entry.variable = entry.old
	}
	*list = (*list)[:from]
}

// Begin starts recording. It may be nested.
func (j *Journal) Begin() {
	j.begun, j.recording = append(j.begun, [3]int{len(j.undo), len(j.numbers), len(j.flags)}), true
}

// Keep ends a nested Begin, and leaves its changes to the outer one.
func (j *Journal) Keep() { j.begun = j.begun[:len(j.begun)-1] }

// Recording reports whether changes will be taken back.
func (j *Journal) Recording() bool { return j.recording }

// Record notes how to take back a change that was just made.
func (j *Journal) Record(undo func()) {
	if j.recording {
		j.undo = append(j.undo, undo)
	}
}

// Rollback takes back every change since the last Begin, the latest first.
func (j *Journal) Rollback() {
	from := j.begun[len(j.begun)-1]
	j.Keep()
	j.recording = false
	for _, undo := range slices.Backward(j.undo[from[0]:]) {
		undo()
	}
	restore(&j.numbers, from[1])
	restore(&j.flags, from[2])
	clear(j.undo[from[0]:])
	j.undo, j.recording = j.undo[:from[0]], len(j.begun) > 0
}

// Set assigns a variable.
func Set[T any](j *Journal, variable *T, value T) {
	if j.recording {
		switch typed := any(variable).(type) {
		case *int:
			j.numbers = append(j.numbers, saved[int]{typed, *typed})
		case *bool:
			j.flags = append(j.flags, saved[bool]{typed, *typed})
		default:
			old := *variable
			j.undo = append(j.undo, func() { *variable = old })
		}
	}
	*variable = value
}

// Add adds to a counter.
func Add(j *Journal, counter *int, delta int) {
	if j.recording {
		j.numbers = append(j.numbers, saved[int]{counter, *counter})
	}
	*counter += delta
}

// Append appends to a slice.
func Append[T any](j *Journal, list *[]T, value T) { Set(j, list, append(*list, value)) }

// Remove takes item i out of a slice, and moves the last item into its place.
func Remove[T any](j *Journal, list *[]T, i int) {
	items, last := *list, len(*list)-1
	if j.recording {
		// Restoring the vacated slot lets a later Append overwrite it safely.
		removed, moved := items[i], items[last]
		j.undo = append(j.undo, func() { *list, items[last], items[i] = items, moved, removed })
	}
	items[i], *list = items[last], items[:last]
}

// Put stores a value in a map. The zero value deletes the key.
func Put[K, V comparable](j *Journal, entries map[K]V, key K, value V) {
	if j.recording {
		old := entries[key]
		j.undo = append(j.undo, func() { Put(j, entries, key, old) })
	}
	var zero V
	if value == zero {
		delete(entries, key)
	} else {
		entries[key] = value
	}
}
