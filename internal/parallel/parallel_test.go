package parallel

import (
	"slices"
	"testing"
)

func TestEachIndexIsWorkedOnOnce(t *testing.T) {
	calls := make([]int, 100)
	var reported []int
	Each(len(calls), func(done, _ int) { reported = append(reported, done) }, func(i int) { calls[i]++ })
	if slices.Min(calls) != 1 || slices.Max(calls) != 1 {
		t.Errorf("calls: %v", calls)
	}
	if len(reported) != len(calls) || !slices.IsSorted(reported) {
		t.Errorf("progress: %v", reported)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	Each(4, nil, func(int) { panic("broken") })
}
