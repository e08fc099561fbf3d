package units

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/schedlint/schedlint/internal/manifest"
)

func randomFiles(random *rand.Rand) []file {
	files := make([]file, 1+random.IntN(8))
	for i := range files {
		path := string(filepath.Separator)
		for range random.IntN(4) {
			path = filepath.Join(path, fmt.Sprint("d", random.IntN(2)))
		}
		path = filepath.Join(path, fmt.Sprint(i, ".yaml"))
		const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}, data: {a: v%d}}"
		text := fmt.Sprintf(configMap, random.IntN(5), random.IntN(2))
		files[i] = file{path: path, objects: manifest.Read(path, []byte(text), manifest.Options{}).Objects}
	}
	return files
}

func clashes(files []file, chosen []int) bool {
	for _, i := range chosen {
		for _, j := range chosen {
			a := files[i].objects[0]
			b := files[j].objects[0]
			if a.Ref == b.Ref && a.Digest() != b.Digest() {
				return true
			}
		}
	}
	return false
}

func TestSplitPlacesEachFileOnceAndEndsEveryClash(t *testing.T) {
	for seed := range uint64(300) {
		files := randomFiles(rand.New(rand.NewPCG(seed, 0)))
		groups := split(files)
		var all []int
		placed := map[int]bool{}
		for _, group := range groups {
			if clashes(files, group.files) {
				t.Fatalf("seed %d: %s still has a clash", seed, group.path)
			}
			for _, i := range group.files {
				all = append(all, i)
				placed[i] = true
			}
		}
		if len(all) != len(files) || len(placed) != len(files) {
			t.Fatalf("seed %d: %d files became %v", seed, len(files), groups)
		}
		if len(groups) > 1 && !clashes(files, all) {
			t.Fatalf("seed %d: split with no clash: %v", seed, groups)
		}
	}
}
