package journal_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/journal"
)

func TestRollbackRestoresEverything(t *testing.T) {
	var j journal.Journal
	counter := 0
	list := []string{"a", "b", "c"}
	entries := map[string]int{"kept": 1}
	check := func(step string, wantCounter int, wantList []string, wantEntries map[string]int) {
		t.Helper()
		if counter != wantCounter || !slices.Equal(list, wantList) || !maps.Equal(entries, wantEntries) {
			t.Fatalf("%s to %d, %v, %v", step, counter, list, entries)
		}
	}
	journal.Add(&j, &counter, 1)

	j.Begin()
	journal.Add(&j, &counter, 5)
	journal.Remove(&j, &list, 0)
	journal.Append(&j, &list, "d")
	journal.Append(&j, &list, "e")
	journal.Put(&j, entries, "kept", 0)
	journal.Put(&j, entries, "new", 2)
	check("changed", 6, []string{"c", "b", "d", "e"}, map[string]int{"new": 2})

	j.Rollback()
	check("rolled back", 1, []string{"a", "b", "c"}, map[string]int{"kept": 1})
}

func TestRollbackRestoresASliceThatHasMoved(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var j journal.Journal
		list := slices.Clip(random.Perm(1 + random.IntN(4)))
		want := slices.Clone(list)
		j.Begin()
		for step := range 12 {
			switch kind := random.IntN(5); {
			case kind < 2 || len(list) == 0:
				journal.Append(&j, &list, 10+step)
			case kind == 2:
				journal.Replace(&j, &list, random.IntN(len(list)), 10+step)
			case kind == 3:
				journal.Remove(&j, &list, random.IntN(len(list)))
			default:
				journal.Delete(&j, &list, random.IntN(len(list)))
			}
		}
		j.Rollback()
		if !slices.Equal(list, want) {
			t.Fatalf("rolled back to %v, not %v", list, want)
		}
	}
}
