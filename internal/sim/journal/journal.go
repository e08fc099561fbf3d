// Package journal undoes changes, so that a what-if costs as much as it
// changes and not a copy of the cluster.
package journal

import (
	"slices"
	"sync"
)

// Journal records how to take changes back. Outside Begin and Rollback it
// records nothing.
type Journal struct {
	*log
	recording bool
}

type log struct {
	undo []change
	// Numbers and flags are most of what changes, and need less. They are
	// taken back apart from the rest, so no function of undo may read one.
	numbers []saved[int]
	flags   []saved[bool]
	// begun holds the lengths of the three as each open Begin found them.
	begun [][3]int
}

// spareLogs saves each of many units from growing a log to the size of a zone outage.
var spareLogs = sync.Pool{New: func() any { return new(log) }}

// change has the item that left a slice, and its place, if it is of that kind.
type change struct {
	undoer
	item  any
	place int
}

type undoer interface{ undo(*change) }

type undoFunc func()

func (f undoFunc) undo(*change) { f() }

type saved[T any] struct {
	variable *T
	old      T
}

func restore[T any](list *[]saved[T], from int) {
	for _, entry := range slices.Backward((*list)[from:]) {
		*entry.variable = entry.old
	}
	clear((*list)[from:])
	*list = (*list)[:from]
}

// Begin starts recording. It may be nested.
func (j *Journal) Begin() {
	if j.log == nil {
		j.log = spareLogs.Get().(*log)
	}
	j.begun = append(j.begun, [3]int{len(j.undo), len(j.numbers), len(j.flags)})
	j.recording = true
}

// Keep ends a nested Begin, and leaves its changes to the outer one.
func (j *Journal) Keep() { j.begun = j.begun[:len(j.begun)-1] }

// Recording reports whether changes will be taken back.
func (j *Journal) Recording() bool { return j.recording }

// Record notes how to take back a change that was just made.
func (j *Journal) Record(undo func()) { j.note(change{undoer: undoFunc(undo)}) }

func (j *Journal) note(c change) {
	if j.recording {
		j.undo = append(j.undo, c)
	}
}

// Rollback takes back every change since the last Begin, the latest first.
func (j *Journal) Rollback() {
	from := j.begun[len(j.begun)-1]
	j.Keep()
	j.recording = false
	for i := len(j.undo) - 1; i >= from[0]; i-- {
		j.undo[i].undo(&j.undo[i])
	}
	restore(&j.numbers, from[1])
	restore(&j.flags, from[2])
	clear(j.undo[from[0]:])
	j.undo = j.undo[:from[0]]
	j.recording = len(j.begun) > 0
	if !j.recording {
		spareLogs.Put(j.log)
		j.log = nil
	}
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
			j.Record(func() { *variable = old })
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

// Put stores a value in a map. The zero value deletes the key.
func Put[K, V comparable](j *Journal, entries map[K]V, key K, value V) {
	if j.recording {
		old := entries[key]
		j.Record(func() { Put(j, entries, key, old) })
	}
	var zero V
	if value == zero {
		delete(entries, key)
	} else {
		entries[key] = value
	}
}
