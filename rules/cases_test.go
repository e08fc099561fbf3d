package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/rules"
)

func describe(findings []finding.Finding) []string {
	var lines []string
	for _, f := range findings {
		line := fmt.Sprintf("%s[%s] %s line %d: %s", f.Severity, f.Rule, f.Scenario, f.Location.Line, f.Message)
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

// Each archive holds manifests, perhaps an inventory and a config, and all the
// findings. Notes count only for the rules that its comment names.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) { runCase(t, path) })
	}
}

func runCase(t *testing.T, path string) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	result := check(t, files["manifests.yaml"], files["nodes.yaml"], optionsOf(t, files["config.yaml"], ""))
	got := summarise(result, string(archive.Comment))
	if *update {
		inputs := lists.Filter(archive.Files, func(f txtar.File) bool { return f.Name != "want" })
		archive.Files = slices.Concat(inputs, []txtar.File{{Name: "want", Data: []byte(got)}})
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	if diff := cmp.Diff(files["want"], got); diff != "" {
		t.Errorf("want (-) and got (+):\n%s", diff)
	}
}

// summarise gives a line for each finding, skipped object and remark.
func summarise(result rules.Result, comment string) string {
	isShown := func(f finding.Finding) bool { return f.Severity != finding.Note || strings.Contains(comment, f.Rule) }
	lines := describe(lists.Filter(result.Findings, isShown))
	for _, skipped := range result.Skipped {
		if skipped.Object.Name != "" && !strings.Contains(skipped.Reason, "request no CPU") {
			lines = append(lines, fmt.Sprintf("skipped %s: %s", skipped.Object, skipped.Reason))
		}
	}
	lines = append(lines, result.Remarks...)
	return strings.Join(append(lines, ""), "\n")
}

func TestFindLeavesTheLinesToLocate(t *testing.T) {
	const manifests = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: a},\n" +
		" value: 2000000000}"
	result, err := rules.Find(fixture.Unit(t, manifests), rules.Options{})
	if err != nil {
		t.Fatal(err)
	}
	f := result.Findings[0]
	if f.Location.Path != fixture.ManifestPath || f.Location.Line != 0 {
		t.Errorf("Find gave the location %+v", f.Location)
	}
	f.Locate()
	if f.Location.Line != 2 {
		t.Errorf("Locate gave the location %+v", f.Location)
	}
}

func TestAnUnknownKubernetesVersionIsAnError(t *testing.T) {
	_, err := rules.Check(fixture.Unit(t, ""), rules.Options{KubeVersion: "1.12"})
	if err == nil || !strings.Contains(err.Error(), "1.28 to 1.38") {
		t.Errorf("got %v", err)
	}
}
