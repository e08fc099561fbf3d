// Package journal undoes changes, so that a what-if costs as much as it changes, and not a copy of the cluster.
//
// Whatever a what-if may change is changed through this package. journal.go opens and takes back
// what-ifs, values.go changes variables and maps, and slices.go changes slices.
package journal

import (
	"slices"
	"sync"
)

// Journal records how to take changes back. Outside Begin and Rollback it records nothing.
type Journal struct {
	// log is nil outside Begin and Rollback.
	log       *log
	recording bool
}

type log struct {
	changes []change
	// ints and bools are most of what changes, so they have compact lists of their own. They are
	// restored after all of changes, so no undo function may read one.
	ints  []oldValue[int]
	bools []oldValue[bool]
	// marks has an entry for each open Begin.
	marks []mark
}

// mark holds the lengths of a log's lists at a Begin.
type mark struct{ changes, ints, bools int }

// unusedLogs spares each of many units from growing a new log to the size of a zone outage.
var unusedLogs = sync.Pool{New: func() any { return new(log) }}

// change is one thing to take back.
type change struct {
	undoer undoer
	// item and index are set if an item has left a slice.
	item  any
	index int
}

type undoer interface{ undo(*change) }

type undoFunc func()

func (f undoFunc) undo(*change) { f() }

// Begin starts recording. It may be nested.
func (j *Journal) Begin() {
	if j.log == nil {
		j.log = unusedLogs.Get().(*log)
	}
	l := j.log
	l.marks = append(l.marks, mark{changes: len(l.changes), ints: len(l.ints), bools: len(l.bools)})
	j.recording = true
}

// Keep ends a nested Begin, and leaves its changes for the outer one to take back.
func (j *Journal) Keep() { j.log.popMark() }

// Rollback takes back every change since the last Begin, the latest first.
func (j *Journal) Rollback() {
	j.recording = false // The undo functions make changes too.
	j.log.undoSince(j.log.popMark())
	if len(j.log.marks) > 0 {
		j.recording = true
		return
	}
	unusedLogs.Put(j.log)
	j.log = nil
}

// Recording reports whether changes will be taken back.
func (j *Journal) Recording() bool { return j.recording }

// Record notes how to take back a change that was just made.
func (j *Journal) Record(undo func()) { j.add(change{undoer: undoFunc(undo)}) }

func (j *Journal) add(c change) {
	if j.recording {
		j.log.changes = append(j.log.changes, c)
	}
}

func (l *log) popMark() mark {
	last := len(l.marks) - 1
	popped := l.marks[last]
	l.marks = l.marks[:last]
	return popped
}

func (l *log) undoSince(m mark) {
	for i := len(l.changes) - 1; i >= m.changes; i-- {
		c := &l.changes[i]
		c.undoer.undo(c)
	}
	l.changes = truncate(l.changes, m.changes)
	l.ints = restore(l.ints, m.ints)
	l.bools = restore(l.bools, m.bools)
}

type oldValue[T any] struct {
	variable *T
	value    T
}

// restore writes back the old values from an index on, and returns the list without them.
func restore[T any](list []oldValue[T], from int) []oldValue[T] {
	for _, old := range slices.Backward(list[from:]) {
		*old.variable = old.value
	}
	return truncate(list, from)
}

// truncate also clears what it drops, so that an unused log keeps no simulation alive.
func truncate[T any](list []T, length int) []T {
	clear(list[length:])
	return list[:length]
}
