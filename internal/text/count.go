package text

import (
	"fmt"
	"strconv"
	"strings"
)

// Count gives "1 node" or "3 nodes".
func Count(n int, noun string) string { return strconv.Itoa(n) + " " + Plural(n, noun, noun+"s") }

// Plural picks the words that go with a count.
func Plural(n int, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// Some gives "a, b", or beyond the limit "a, b, c and 2 more".
func Some(names []string, limit int) string {
	// "and 1 more" is no shorter than the name that it hides.
	if len(names) <= limit+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// List is Some for a sentence: "a", "a and b", or "a, b, c and 2 more".
func List(names []string) string {
	const limit = 3
	last := len(names) - 1
	if last < 1 || last > limit {
		return Some(names, limit)
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
