//go:build differential

package generate

import (
	"reflect"
	"testing"
)

func TestASeedGivesOneCaseThatLoads(t *testing.T) {
	var seeds []uint64
	for seed := uint64(firstBoundSeed - 200); seed < firstBoundSeed; seed++ {
		seeds = append(seeds, seed)
	}
	// A prime step reaches every family of the later ranges.
	for seed := uint64(firstBoundSeed); seed < firstClaimSeed+1000; seed += 17 {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		c, err := Case(seed)
		if err != nil {
			t.Fatal(err)
		}
		again, err := Case(seed)
		if err != nil || !reflect.DeepEqual(c, again) {
			t.Errorf("%s came out differently the second time (error %v)", c.Name, err)
		}
		if _, err := c.Load(t.TempDir()); err != nil {
			t.Error(err)
		}
	}
}
