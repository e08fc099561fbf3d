package differential_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/testing/differential"
)

func TestSavedCaseReadsBack(t *testing.T) {
	saved := &differential.Case{
		Name:         "sample",
		About:        "A sample.",
		Scenario:     "drain=n1",
		CompareNodes: true,
		Nodes:        []byte("kind: Node\n"),
		Manifests:    []byte("kind: Pod\n"),
		BeforeDump:   []string{"cordon=n2"},
		Dump:         []byte("kind: List\n"),
		Recording:    differential.Recording{Kubernetes: "v1.34.3"},
	}
	// An empty list means that the drain finished, and nil that there was no drain.
	saved.Recording.Add(differential.Outcome{
		Workloads: map[string]differential.Pods{web: {Running: 1}},
		Undrained: []string{},
	})
	folder := t.TempDir()
	if err := saved.Save(filepath.Join(folder, "nested")); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]*differential.Case{saved}, readAll(t, folder)); diff != "" {
		t.Error(diff)
	}
}

func TestReadAllRefusesWhatIsNoCase(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{"notes.txt", "", "holds no .txtar file"},
		{"a.txtar", "-- case.json --\n{\"scenario\": \"apply\"}\n", "a case needs nodes.yaml"},
		{"a.txtar", "-- recorded.json --\n{\n", "a.txtar: recorded.json: unexpected end"},
		{"a.txtar", "-- node.yaml --\n", "node.yaml: a case holds only"},
	} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, test.file), []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := differential.ReadAll(folder)
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("reading %q: got %v, want an error with %q", test.content, err, test.want)
		}
	}
}

func TestRecordingCountsEqualRunsTogether(t *testing.T) {
	run := func(running, times int) differential.Outcome {
		return differential.Outcome{Times: times, Workloads: map[string]differential.Pods{web: {Running: running}}}
	}
	var recording differential.Recording
	for _, running := range []int{1, 2, 1, 1} {
		recording.Add(run(running, 0))
	}
	if diff := cmp.Diff([]differential.Outcome{run(1, 3), run(2, 1)}, recording.Outcomes); diff != "" {
		t.Error(diff)
	}
}
