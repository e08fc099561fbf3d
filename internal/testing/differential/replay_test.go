package differential_test

import (
	"path/filepath"
	"testing"

	"github.com/schedlint/schedlint/internal/testing/differential"
)

// TestRecordedCases compares the simulator with saved outcomes, so it needs no control plane.
func TestRecordedCases(t *testing.T) {
	for _, folder := range []struct {
		name      string
		tieBreaks uint64
		agrees    bool
	}{
		{"exact", 0, true},
		{"generated", differential.TieBreaks, true},
		{"races", differential.TieBreaks, true},
		// These show the known limits that the docs list. If one starts to agree, move it to another folder.
		{"limits", 0, false},
	} {
		for _, c := range readAll(t, filepath.Join("testdata", folder.name)) {
			t.Run(folder.name+"/"+c.Name, func(t *testing.T) {
				t.Parallel()
				verdict := verdictOf(t, c, folder.tieBreaks)
				agrees := verdict.Agreement != differential.Disagree
				if agrees != folder.agrees {
					t.Errorf("%s: agrees is %t, want %t. %s", c.Scenario, agrees, folder.agrees, verdict.Difference)
				}
			})
		}
	}
}

func verdictOf(t *testing.T, c *differential.Case, tieBreaks uint64) differential.Verdict {
	t.Helper()
	verdict, err := c.Compare(load(t, c), tieBreaks)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func load(t *testing.T, c *differential.Case) differential.Input {
	t.Helper()
	input, err := c.Load(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return input
}

func readAll(t *testing.T, root string) []*differential.Case {
	t.Helper()
	cases, err := differential.ReadAll(root)
	if err != nil {
		t.Fatal(err)
	}
	return cases
}
