package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/itchyny/gojq"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

// step is one command of a case. See testdata/README.md.
type step struct {
	Run    string
	Exit   []int
	Expect []string
	// Offline stops the case's server first.
	Offline bool
}

func TestCases(t *testing.T) {
	files, _ := filepath.Glob("../../testdata/cases/*/*/case.json")
	if len(files) == 0 {
		t.Fatal("there are no cases")
	}
	for _, file := range files {
		folder := filepath.Dir(file)
		t.Run(filepath.Base(filepath.Dir(folder))+"/"+filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			var c struct{ Steps []step }
			must(t, json.Unmarshal(read(t, file), &c))
			work := filepath.Join(t.TempDir(), "work")
			must(t, os.CopyFS(work, os.DirFS(folder)))
			fixture.CommitBase(t, work, "base")
			server := fixture.ServeCharts(t, work, "remote")
			for _, s := range c.Steps {
				if s.Offline {
					server.Close()
				}
				s.check(t, work)
			}
		})
	}
}

func (s step) check(t *testing.T, work string) {
	var stderr bytes.Buffer
	command := exec.Command("schedlint", strings.Fields(s.Run)...)
	command.Dir = work
	command.Stderr = &stderr
	command.Env = append(os.Environ(), "SCHEDLINT_CACHE="+filepath.Join(work, "..", "cache"))
	output, _ := command.Output()
	if s.Exit == nil {
		s.Exit = []int{0, 1}
	}
	if status := command.ProcessState.ExitCode(); !slices.Contains(s.Exit, status) {
		t.Fatalf("%s: exit status %d, want %v\n%s%s", s.Run, status, s.Exit, output, &stderr)
	}
	for _, expectation := range s.Expect {
		var report any
		must(t, json.Unmarshal(output, &report))
		query, err := gojq.Parse(string(read(t, "../../testdata/cases/prelude.jq")) + expectation)
		must(t, err)
		verdict, _ := query.Run(report).Next()
		if _, failed := verdict.(error); failed || verdict == nil || verdict == false {
			t.Errorf("%s: %s gives %v for\n%s", s.Run, expectation, verdict, output)
		}
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}
