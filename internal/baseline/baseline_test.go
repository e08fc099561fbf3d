package baseline

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

var (
	stalls = finding.Finding{
		Rule:     "drain-stalls",
		Severity: finding.Warning,
		Message:  "2 pods",
		Scenario: "drain=n1",
		Unit:     "deploy",
		Field:    "spec.replicas",
		Object:   finding.Object{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"},
		Location: source.Location{Path: "web.yaml", Line: 7},
	}
	duplicate = finding.Finding{
		Rule:     finding.DuplicateKey,
		Severity: finding.Warning,
		Message:  "a is set twice, first on line 3",
		Location: source.Location{Path: "web.yaml"},
	}
)

func write(t *testing.T, dir disk.Dir, path, text string) {
	t.Helper()
	if err := os.WriteFile(dir.Path(path), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// readVersion1 opens a copy of the file that every later schedlint must read, and
// returns its text too. For a new format, add another file rather than edit this one.
func readVersion1(t *testing.T) (*Baseline, string) {
	t.Helper()
	data, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	dir := disk.Dir(t.TempDir())
	write(t, dir, "baseline.json", string(data))
	write(t, dir, "web.yaml", "")
	b, err := Read(dir, "baseline.json")
	if err != nil {
		t.Fatal(err)
	}
	return b, source.Text(data)
}

func TestWrittenSortedInAnyOrder(t *testing.T) {
	old, want := readVersion1(t)
	for _, findings := range [][]finding.Finding{{stalls, duplicate, stalls}, {duplicate, stalls}} {
		b := New(old.dir, "baseline.json")
		for _, f := range findings {
			b.Add(f, nil)
		}
		count, err := b.Write()
		if got, _ := b.dir.ReadFile("baseline.json"); err != nil || count != 2 || string(got) != want {
			t.Errorf("wrote %d entries (%v):\n%s", count, err, got)
		}
	}
}

func TestCovers(t *testing.T) {
	b, _ := readVersion1(t)
	tests := []struct {
		name   string
		change func(*finding.Finding)
		units  string
		want   bool
	}{
		{"moved and reworded", func(f *finding.Finding) {
			f.Location.Line = 70
			f.Message = "3 pods"
			f.Scenario = "drain=n2"
		}, "deploy", true},
		{"moved to another file", func(f *finding.Finding) { f.Location.Path = "all.yaml" }, "deploy", true},
		{"unit under another name", func(f *finding.Finding) { f.Unit = "." }, ".", true},
		{"became a note", func(f *finding.Finding) { f.Severity = finding.Note }, "deploy", true},
		{"became an error", func(f *finding.Finding) { f.Severity = finding.Error }, "deploy", false},
		{"in a new unit", func(f *finding.Finding) { f.Unit = "prod" }, "deploy prod", false},
		{"another object", func(f *finding.Finding) { f.Object.Name = "api" }, "deploy", false},
		{"another field", func(f *finding.Finding) { f.Field = "spec.strategy" }, "deploy", false},
		{"without an object", func(f *finding.Finding) { *f = duplicate }, "deploy", true},
		{"without an object, elsewhere", func(f *finding.Finding) {
			*f = duplicate
			f.Location.Path = "api.yaml"
		}, "deploy", false},
	}
	for _, test := range tests {
		f := stalls
		test.change(&f)
		units := map[string]bool{}
		for _, unit := range strings.Fields(test.units) {
			units[unit] = true
		}
		if got := b.Covers(f, units); got != test.want {
			t.Errorf("%s: covered is %v", test.name, got)
		}
	}
}

func TestStaleOnlyWhereItWasLookedFor(t *testing.T) {
	b, _ := readVersion1(t)
	b.Covers(duplicate, nil)
	nothing := func(_, _ string) bool { return false }
	everything := func(_, _ string) bool { return true }
	want := []string{"drain-stalls on Deployment shop/web"}
	if got := b.Stale(nothing); got != nil {
		t.Errorf("stale though not checked: %v", got)
	}
	if got := b.Stale(everything); !slices.Equal(got, want) {
		t.Errorf("checked: %v", got)
	}
	if err := os.Remove(b.dir.Path("web.yaml")); err != nil {
		t.Fatal(err)
	}
	if got := b.Stale(nothing); !slices.Equal(got, want) {
		t.Errorf("with its file gone: %v", got)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	dir := disk.Dir(t.TempDir())
	const tooNew = "b is a version 2 baseline, and this schedlint reads up to version 1; upgrade"
	tests := []struct{ text, want string }{
		{`{"version": 2, "baseline": {"new": 1}}`, tooNew},
		{`{"version": 1, "findings": []}`, "b is not a baseline"},
		{"{\n\"baseline\": [\n<<<<<<< HEAD\n]\n}", "b:3: the baseline is not valid JSON"},
		{`{"version": 1, "baseline": [{"rule": 1}]}  `, "b is not a baseline"},
	}
	for _, test := range tests {
		write(t, dir, "b", test.text)
		if _, err := Read(dir, "b"); err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("%s: got %v", test.text, err)
		}
	}
	write(t, dir, "web.yaml", "kind: Deployment\n")
	b := New(dir, "web.yaml")
	if _, err := b.Write(); err == nil {
		t.Error("a manifest was overwritten")
	}
}
