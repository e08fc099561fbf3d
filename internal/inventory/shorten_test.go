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

func TestShortFormRoundTrips(t *testing.T) {
	for _, text := range []string{shortForm, strings.Replace(listedForm, "count: 2", "count: 3", 1), readFile(t, "testdata/short.yaml")} {
		before := mustRead(t, text)
		short, leftOut := Shorten(before)
		after := mustRead(t, string(short))
		// The order of objects, and of a node's taints, means nothing.
		words := func(lines []string) []string {
			for i, line := range lines {
				lines[i] = strings.Join(slices.Sorted(slices.Values(strings.Fields(line))), " ")
			}
			return slices.Sorted(slices.Values(lines))
		}
		if diff := cmp.Diff(
			words(describe(before)),
			words(describe(after)),
		); diff != "" || len(leftOut) > 0 ||
			after.Pools[0].MaxCount != before.Pools[0].MaxCount {
			t.Errorf("left out %v (-before +after):\n%s", leftOut, diff)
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
