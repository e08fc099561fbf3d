package lists

import (
	"slices"
	"testing"
)

func TestResultsKeepTheOrderAndLeaveTheInputAlone(t *testing.T) {
	items := []int{3, 2, 3, 4}
	isEven := func(n int) bool { return n%2 == 0 }
	for name, test := range map[string]struct{ got, want []int }{
		"Filter":  {Filter(items, isEven), []int{2, 4}},
		"Without": {Without(items, 3), []int{2, 4}},
		"Union":   {Union(items, []int{1, 2}), []int{3, 2, 4, 1}},
		"input":   {items, []int{3, 2, 3, 4}},
	} {
		if !slices.Equal(test.got, test.want) {
			t.Errorf("%s: got %v, want %v", name, test.got, test.want)
		}
	}
	if All(items, isEven) || !All([]int{2, 4}, isEven) || !All(nil, isEven) {
		t.Error("All must hold exactly when no item fails")
	}
}
