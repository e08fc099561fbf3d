package inventory

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sigsyaml "sigs.k8s.io/yaml"
)

var update = flag.Bool("update", false, "rewrite testdata/short.yaml")

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestShorten(t *testing.T) {
	dump := readFile(t, "testdata/dump.yaml")
	short, leftOut := Shorten(mustRead(t, dump))
	if *update {
		if err := os.WriteFile("testdata/short.yaml", short, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(readFile(t, "testdata/short.yaml"), string(short)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	want := []string{"Left out the node labels that hold an address: example.com/ip"}
	if diff := cmp.Diff(want, leftOut); diff != "" {
		t.Errorf("left out (-want +got):\n%s", diff)
	}
	if strings.Contains(string(short), "private") || strings.Contains(string(short), "192.0.2.1") {
		t.Error("the short form holds something private")
	}

	asJSON, err := sigsyaml.YAMLToJSON([]byte(dump))
	if fromJSON, _ := Shorten(mustRead(t, string(asJSON))); err != nil || string(fromJSON) != string(short) {
		t.Errorf("as JSON, the dump gives %v and\n%s", err, fromJSON)
	}
}

// sortedWords sorts lines, and the words in each. The order of objects, and of a node's taints, means nothing.
func sortedWords(lines []string) []string {
	for i, line := range lines {
		words := strings.Fields(line)
		slices.Sort(words)
		lines[i] = strings.Join(words, " ")
	}
	slices.Sort(lines)
	return lines
}

func TestShortFormRoundTrips(t *testing.T) {
	withCopiedNode := strings.Replace(listedForm, "count: 2", "count: 3", 1)
	for _, text := range []string{shortForm, withCopiedNode, readFile(t, "testdata/short.yaml")} {
		before := mustRead(t, text)
		short, leftOut := Shorten(before)
		after := mustRead(t, string(short))
		if diff := cmp.Diff(sortedWords(describe(before)), sortedWords(describe(after))); diff != "" {
			t.Errorf("(-before +after):\n%s", diff)
		}
		if len(leftOut) > 0 {
			t.Errorf("left out %v", leftOut)
		}
		if got, want := after.Pools[0].MaxCount, before.Pools[0].MaxCount; got != want {
			t.Errorf("maxCount went from %d to %d", want, got)
		}
	}
}

func TestShorteningKeepsThePlatform(t *testing.T) {
	const dump = `apiVersion: v1
kind: Node
metadata: {name: n1, labels: {cloud.google.com/gke-nodepool: batch, cloud.google.com/gke-spot: "true"}}
status: {capacity: {cpu: 2, memory: 1Gi}}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: n1}
spec: {drivers: [{name: disk, nodeID: n1, allocatable: {count: 15}}]}
`
	short, _ := Shorten(mustRead(t, dump))
	for _, line := range []string{"provider: gke", "gke-spot", "{name: disk, allocatable: {count: 15}}"} {
		if !strings.Contains(string(short), line) {
			t.Errorf("%q is not in\n%s", line, short)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(shortForm + bareNode))
	f.Add([]byte(readFile(f, "testdata/dump.yaml")))
	f.Fuzz(func(t *testing.T, data []byte) {
		state, problems := Read("nodes.yaml", data)
		if state == nil {
			if len(problems) == 0 {
				t.Error("no inventory, and no problem")
			}
			return
		}
		if short, _ := Shorten(state); !strings.HasPrefix(string(short), header) {
			t.Errorf("shortened to %s", short)
		}
	})
}
