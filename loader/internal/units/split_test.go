package units

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/schedlint/schedlint/internal/manifest"
)

func randomFiles(random *rand.Rand) []File {
	files := make([]File, 1+random.IntN(8))
	for i := range files {
		path := string(filepath.Separator)
		for range random.IntN(4) {
			path = filepath.Join(path, fmt.Sprint("d", random.IntN(2)))
		}
		path = filepath.Join(path, fmt.Sprint(i, ".yaml"))
		text := fmt.Sprintf(
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}, data: {a: v%d}}",
			random.IntN(5),
			random.IntN(2),
		)
		files[i] = File{path, manifest.Read(path, []byte(text), manifest.Options{}).Objects}
	}
	return files
}

func clashes(files []File, chosen []int) bool {
	for _, i := range chosen {
		for _, j := range chosen {
			if a, b := files[i].Objects[0], files[j].Objects[0]; a.Ref == b.Ref && a.Digest() != b.Digest() {
				return true
			}
		}
	}
	return false
}

func TestSplitPlacesEachFileOnceAndEndsEveryClash(t *testing.T) {
	for seed := range uint64(300) {
		files := randomFiles(rand.New(rand.NewPCG(seed, 0)))
		groups := Split(files)
		var all []int
		placed := map[int]bool{}
		for _, group := range groups {
			if clashes(files, group.Files) {
				t.Fatalf("seed %d: %s still has a clash", seed, group.Path)
			}
			for _, i := range group.Files {
				all, placed[i] = append(all, i), true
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
