package loader_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/loader"
)

// Each folder of testdata/inputs/same holds the Deployment web with five replicas,
// saved in another way.
func TestEveryFormGivesTheSameWorkload(t *testing.T) {
	folders, _ := filepath.Glob("../testdata/inputs/same/*")
	if len(folders) == 0 {
		t.Fatal("no cases")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			result := load(t, folder, loader.Options{})
			isError := func(problem finding.Finding) bool { return problem.Severity == finding.Error }
			if slices.ContainsFunc(result.Problems, isError) || !slices.Equal(running(result), []string{"web=5"}) {
				t.Errorf("got %q", describe(result))
			}
		})
	}
}

// running describes the workloads that have pods, but for those of variants, without their namespaces.
func running(result loader.Result) (workloads []string) {
	for _, unit := range result.Units {
		if strings.HasSuffix(unit.Name(), "]") {
			continue
		}
		for _, object := range unit.Objects {
			isWorkload := slices.Contains([]string{"Deployment", "ReplicaSet", "Pod"}, object.Ref.Kind)
			text := describeObject(object)
			if isWorkload && object.Value != nil && !strings.HasSuffix(text, "=0") {
				workloads = append(workloads, text[strings.Index(text, "/")+1:])
			}
		}
	}
	return workloads
}

// Each row of expected.tsv gives a case, and patterns for the place and the
// words of its refusal.
func TestBrokenInputIsRefusedAtItsLine(t *testing.T) {
	table, err := os.ReadFile("../testdata/inputs/refused/expected.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for row := range strings.Lines(string(table)) {
		cells := strings.Split(strings.TrimSpace(row), "\t")
		t.Run(cells[0], func(t *testing.T) {
			dir := filepath.Join("../testdata/inputs/refused", cells[0])
			refusals := refusals(load(t, dir, loader.Options{}))
			wanted := regexp.MustCompile(`(?i)^(` + cells[1] + `) .*(` + cells[2] + `)`)
			if len(refusals) == 0 || !wanted.MatchString(refusals[0]) || len(refusals[0]) > 500 {
				t.Errorf("got %q, want one short refusal like %s", refusals, wanted)
			}
			t.Log(refusals)
		})
	}
}

// refusals lists the problems of loading, and the fields that a cluster refuses.
func refusals(result loader.Result) []string {
	var lines []string
	for _, problem := range result.Problems {
		lines = append(lines, describeProblem(problem))
	}
	for _, unit := range result.Units {
		for _, object := range unit.Objects {
			for _, fault := range validate.Object(object, kube.Release{Version: kube.Default}) {
				location, _ := object.Origin.Locate(fault.Field)
				lines = append(lines, fmt.Sprintf("%s:%d %s", location.Path, location.Line, fault.Message))
			}
		}
	}
	return lines
}

func TestUnitsOfSavedRepositories(t *testing.T) {
	for name, want := range map[string][]string{
		"two-overlays":                  {"overlays/dev: web=2", "overlays/prod: web=5"},
		"template-outside-chart":        {"skipped web.yaml: line 6 is a template..."},
		"unlisted-beside-kustomization": {".: web=5", ". (manifests): decoy=7"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join("../testdata/inputs/units", name)
			expect(t, load(t, dir, loader.Options{}), want...)
		})
	}
}
