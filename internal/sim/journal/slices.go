package journal

import "slices"

// Slices change too often to allocate a closure each time. Instead, the pointer to the
// slice is converted to one of these types, whose undo method takes that kind of change back.
type (
	appended[T any] []T
	replaced[T any] []T
	removed[T any]  []T
	deleted[T any]  []T
)

// Append appends to a slice.
func Append[T any](j *Journal, list *[]T, value T) {
	j.add(change{undoer: (*appended[T])(list)})
	*list = append(*list, value)
}

func (list *appended[T]) undo(*change) { *list = (*list)[:len(*list)-1] }

// Replace assigns item i of a slice. Set will not do for that: a later Append may
// move the slice to a larger array, where it stays after the rollback.
func Replace[T any](j *Journal, list *[]T, i int, value T) {
	if j.recording {
		j.add(change{undoer: (*replaced[T])(list), item: (*list)[i], index: i})
	}
	(*list)[i] = value
}

func (list *replaced[T]) undo(c *change) { (*list)[c.index] = c.item.(T) }

// Remove takes item i out of a slice, and moves the last item into its place.
func Remove[T any](j *Journal, list *[]T, i int) {
	items := *list
	if j.recording {
		j.add(change{undoer: (*removed[T])(list), item: items[i], index: i})
	}
	last := len(items) - 1
	items[i] = items[last]
	*list = items[:last]
}

func (list *removed[T]) undo(c *change) {
	last := len(*list)
	*list = append(*list, c.item.(T))
	items := *list
	items[c.index], items[last] = items[last], items[c.index]
}

// Delete is Remove that keeps the order.
func Delete[T any](j *Journal, list *[]T, i int) {
	if j.recording {
		j.add(change{undoer: (*deleted[T])(list), item: (*list)[i], index: i})
	}
	*list = slices.Delete(*list, i, i+1)
}

func (list *deleted[T]) undo(c *change) { *list = slices.Insert(*list, c.index, c.item.(T)) }
