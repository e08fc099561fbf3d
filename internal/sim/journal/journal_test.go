package journal_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/journal"
)

func TestRollbackRestoresEverything(t *testing.T) {
	var j journal.Journal
	counter, list, entries := 0, []string{"a", "b", "c"}, map[string]int{"kept": 1}
	journal.Add(&j, &counter, 1)

	j.Begin()
	journal.Add(&j, &counter, 5)
	journal.Remove(&j, &list, 0)
	journal.Append(&j, &list, "d")
	journal.Append(&j, &list, "e")
	journal.Put(&j, entries, "kept", 0)
	journal.Put(&j, entries, "new", 2)
	if counter != 6 || !slices.Equal(list, []string{"c", "b", "d", "e"}) || !maps.Equal(entries, map[string]int{"new": 2}) {
		t.Fatalf("changed to %d, %v, %v", counter, list, entries)
	}

	j.Rollback()
	if counter != 1 || !slices.Equal(list, []string{"a", "b", "c"}) || !maps.Equal(entries, map[string]int{"kept": 1}) {
		t.Errorf("rolled back to %d, %v, %v", counter, list, entries)
	}
}
