package journal

import "slices"

// Slices change too often to allocate a closure each time. So each kind of change is a
// type, which a pointer to the slice is converted to. Capacity that is gained is kept, so a
// slice may have moved by the time of a rollback: its items are changed by Replace, never by Set.
type (
	appended[T any] []T
	replaced[T any] []T
	removed[T any]  []T
	deleted[T any]  []T
)

// Append appends to a slice.
func Append[T any](j *Journal, list *[]T, value T) {
	j.note(change{undoer: (*appended[T])(list)})
	*list = append(*list, value)
}

func (list *appended[T]) undo(*change) { *list = (*list)[:len(*list)-1] }

// Replace assigns item i of a slice.
func Replace[T any](j *Journal, list *[]T, i int, value T) {
	if j.recording {
		j.note(change{(*replaced[T])(list), (*list)[i], i})
	}
	(*list)[i] = value
}

func (list *replaced[T]) undo(c *change) { (*list)[c.place] = c.item.(T) }

// Remove takes item i out of a slice, and moves the last item into its place.
func Remove[T any](j *Journal, list *[]T, i int) {
	items, last := *list, len(*list)-1
	if j.recording {
		j.note(change{(*removed[T])(list), items[i], i})
	}
	items[i], *list = items[last], items[:last]
}

func (list *removed[T]) undo(c *change) {
	items := append(*list, c.item.(T))
	last := len(*list)
	*list, items[c.place], items[last] = items, items[last], items[c.place]
}

// Delete is Remove that keeps the order.
func Delete[T any](j *Journal, list *[]T, i int) {
	if j.recording {
		j.note(change{(*deleted[T])(list), (*list)[i], i})
	}
	*list = slices.Delete(*list, i, i+1)
}

func (list *deleted[T]) undo(c *change) { *list = slices.Insert(*list, c.place, c.item.(T)) }
