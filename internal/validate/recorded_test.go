package validate_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/validate"
)

var update = flag.Bool("update", false, "rewrite the messages in testdata/recorded.txtar")

func read(t *testing.T, text string) *manifest.Object {
	t.Helper()
	result := manifest.Read("case.yaml", []byte(text), manifest.Options{})
	if len(result.Objects) != 1 || len(result.Problems) > 0 {
		t.Fatalf("got %d objects and the problems %v from %s", len(result.Objects), result.Problems, text)
	}
	return result.Objects[0]
}

// verdict is what becomes of an object with these faults.
func verdict(faults []manifest.FieldError) string {
	outcome := "accepted"
	for _, fault := range faults {
		if fault.Tolerated {
			continue
		}
		if !fault.PodsOnly {
			return "refused"
		}
		outcome = "no-pods"
	}
	return outcome
}

// TestRecorded compares every verdict with that of a real API server. Each file of the archive
// starts with a template. Each further line has a verdict and the fields that replace the
// template's @, and is followed by its messages. The -update flag rewrites only those.
func TestRecorded(t *testing.T) {
	const path = "testdata/recorded.txtar"
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	before := string(txtar.Format(archive))
	for i, file := range archive.Files {
		template, cases, _ := strings.Cut(string(file.Data), "\n")
		text := template + "\n"
		for line := range strings.Lines(cases) {
			if strings.HasPrefix(line, "\t") {
				continue
			}
			want, fields, _ := strings.Cut(strings.TrimSpace(line), " ")
			object := read(t, strings.Replace(template, "@", fields, 1))
			faults := validate.Object(object, kube.Release{Version: 34})
			if got := verdict(faults); got != want {
				t.Errorf("%s: %s\ngot %s, want %s: %+v", file.Name, fields, got, want, faults)
			}
			text += line
			for _, fault := range faults {
				text += "\t" + strings.ReplaceAll(fault.Message+" | "+fault.Remedy, "spec.template.spec.", "") + "\n"
			}
		}
		archive.Files[i].Data = []byte(text)
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(before, string(txtar.Format(archive))); diff != "" {
		t.Errorf("the messages changed (-recorded +got); run with -update if that is meant:\n%s", diff)
	}
}
