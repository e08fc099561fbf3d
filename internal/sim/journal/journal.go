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
	numbers   []saved[int]
	flags     []saved[bool]
	recording bool
}

type saved[T any] struct {
	variable *T
	old      T
}

func restore[T any](list *[]saved[T]) {
	for _, entry := range slices.Backward(*list) {
		*entry.variable = entry.old
	}
	*list = (*list)[:0]
}

// Begin starts recording.
func (j *Journal) Begin() { j.recording = true }

// Recording reports whether changes will be taken back.
func (j *Journal) Recording() bool { return j.recording }

// Record notes how to take back a change that was just made.
func (j *Journal) Record(undo func()) {
	if j.recording {
		j.undo = append(j.undo, undo)
	}
}

// Rollback takes back every change since Begin, the latest first.
func (j *Journal) Rollback() {
	j.recording = false
	for i := len(j.undo) - 1; i >= 0; i-- {
		j.undo[i]()
	}
	restore(&j.numbers)
	restore(&j.flags)
	clear(j.undo)
	j.undo = j.undo[:0]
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
