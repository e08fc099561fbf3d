package main

import (
	"os"
	"path/filepath"
	"testing"
)

// Each folder has the config, inventory and baseline that a release wrote for its manifests.
func TestFilesOfEachReleaseStillOpen(t *testing.T) {
	folders, _ := filepath.Glob("../../testdata/released/*")
	if len(folders) == 0 {
		t.Fatal("there is no release")
	}
	for _, folder := range folders {
		work := filepath.Join(t.TempDir(), "work")
		must(t, os.CopyFS(work, os.DirFS(folder)))
		must(t, os.Mkdir(filepath.Join(work, ".git"), 0o755))
		step{Run: "--format json", Exit: []int{1}, Expect: []string{"errors | some"}}.check(t, work)
		step{
			Run:  "--format json --baseline .schedlint-baseline.json",
			Exit: []int{0},
			Expect: []string{
				"errors | none",
				".summary.baselined >= 3 and .summary.scenarios > 0",
				`.remarks | any(test("stale")) | not`,
			},
		}.check(t, work)
	}
}
