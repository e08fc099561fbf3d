package differential_test

import (
	"testing"

	"github.com/schedlint/schedlint/internal/differential"
)

func readAll(t *testing.T, root string) []*differential.Case {
	t.Helper()
	cases, err := differential.ReadAll(root)
	if err != nil {
		t.Fatal(err)
	}
	return cases
}
