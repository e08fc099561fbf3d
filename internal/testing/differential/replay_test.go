package differential_test

import (
	"path/filepath"
	"testing"

	"github.com/schedlint/schedlint/internal/testing/differential"
)

// TestRecordedCases holds the simulator to real outcomes, with no control plane.
func TestRecordedCases(t *testing.T) {
	for _, folder := range []struct {
		name      string
		tieBreaks uint64
		agrees    bool
	}{
		{"exact", 0, true},
		{"generated", differential.TieBreaks, true},
		{"races", differential.TieBreaks, true},
		// These show the limits that the docs admit. Move one that starts to agree.
		{"limits", 0, false},
	} {
		for _, c := range readAll(t, filepath.Join("testdata", folder.name)) {
			t.Run(folder.name+"/"+c.Name, func(t *testing.T) {
				t.Parallel()
				verdict := verdictOf(t, c, folder.tieBreaks)
				if agrees := verdict.Agreement != differential.Disagree; agrees != folder.agrees {
					t.Errorf("%s: agrees is %t, want %t. %s", c.Scenario, agrees, folder.agrees, verdict.Difference)
				}
			})
		}
	}
}

func verdictOf(t *testing.T, c *differential.Case, tieBreaks uint64) differential.Verdict {
	t.Helper()
	input, err := c.Load(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	verdict, err := c.Compare(input, tieBreaks)
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func readAll(t *testing.T, root string) []*differential.Case {
	t.Helper()
	cases, err := differential.ReadAll(root)
	if err != nil {
		t.Fatal(err)
	}
	return cases
}
