// Package journal undoes changes, so that a what-if costs as much as it
// changes and not a copy of the cluster.
package journal

// Journal records how to take changes back. Outside Begin and Rollback it
// records nothing.
type Journal struct {
	undo      []func()
	recording bool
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
	clear(j.undo)
	j.undo = j.undo[:0]
}

// Set assigns a variable.
func Set[T any](j *Journal, variable *T, value T) {
	if j.recording {
		old := *variable
		j.undo = append(j.undo, func() { *variable = old })
	}
	*variable = value
}

// Add adds to a counter.
func Add(j *Journal, counter *int, delta int) { Set(j, counter, *counter+delta) }

// Append appends to a slice.
func Append[T any](j *Journal, list *[]T, value T) { Set(j, list, append(*list, value)) }

// Remove takes item i out of a slice, and moves the last item into its place.
func Remove[T any](j *Journal, list *[]T, i int) {
	var zero T
	items, last := *list, len(*list)-1
	Set(j, &items[i], items[last])
	// Recording the vacated slot lets a later Append overwrite it safely.
	Set(j, &items[last], zero)
	Set(j, list, items[:last])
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
