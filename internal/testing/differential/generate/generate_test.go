//go:build differential

package generate

import (
	"reflect"
	"testing"
)

func TestASeedGivesOneCaseThatLoads(t *testing.T) {
	for seed := uint64(firstBoundSeed - 200); seed < firstBoundSeed+60; seed++ {
		c, err := Case(seed)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := Case(seed); err != nil || !reflect.DeepEqual(c, again) {
			t.Errorf("%s came out differently the second time (error %v)", c.Name, err)
		}
		if _, err := c.Load(t.TempDir()); err != nil {
			t.Error(err)
		}
	}
}
