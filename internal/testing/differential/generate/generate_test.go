//go:build differential

package generate

import (
	"reflect"
	"testing"
)

func TestASeedGivesOneCaseThatLoads(t *testing.T) {
	for seed := uint64(firstBoundSeed - 200); seed < firstChangeSeed+3000; seed += 1 + seed/firstBoundSeed*16 {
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
