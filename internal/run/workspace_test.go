package run_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/baseline"
	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/fix"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/internal/triage"
	"github.com/schedlint/schedlint/loader"
)

const (
	misspelt = `apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  replica: 2
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      containers: [{name: c, image: c, resources: {requests: {cpu: 1, memory: 1Gi}}}]
`
	projectConfig = `nodes: nodes.yaml
exclude: [apps/excluded.yaml]
ignore: [{rule: unknown-field, path: apps/ignored.yaml, reason: known}]
`
)

func deploymentFile(path, name string) string {
	return "-- " + path + " --\n" + strings.ReplaceAll(misspelt, "NAME", name)
}

// project writes a repository whose branch main has only the Deployment old, and whose work tree
// adds three more. Of these only web is checked. The process never works there.
func project(t *testing.T) run.LintOptions {
	t.Helper()
	nodes := fixture.Pools("name: general, count: 6, zones: [a, b, c], allocatable: {cpu: 8, memory: 32Gi}")
	settings := func(folder string) string {
		return "-- " + folder + config.FileName + " --\n" + projectConfig + "-- " + folder + "nodes.yaml --\n" + nodes
	}
	archive := settings("main/") + deploymentFile("main/apps/old.yaml", "old") + settings("")
	for _, name := range []string{"old", "web", "excluded", "ignored"} {
		archive += deploymentFile("apps/"+name+".yaml", name)
	}
	dir := disk.Dir(fixture.Repository(t, archive).Base)
	must(t, os.RemoveAll(dir.Path(".git")))
	fixture.CommitBase(t, string(dir), "main")

	file, _ := config.Find(dir)
	read, err := config.Read(dir, file, run.RuleIDs())
	must(t, err)
	confinement := dir.ConfineToProjects(".")
	in := run.Input{Dir: dir, Context: t.Context(), Config: read}
	in.Load = loader.Options{Paths: []string{"apps"}, Confinement: &confinement}
	return run.LintOptions{Input: in, Settings: triage.Settings{MinSeverity: finding.Warning, FailOn: finding.Error}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectFindings lints, and compares the files that have findings.
func expectFindings(t *testing.T, options run.LintOptions, want ...string) run.LintResult {
	t.Helper()
	result, err := run.Lint(options)
	must(t, errors.Join(err, result.WriteError))
	var got []string
	for _, f := range result.Report.Findings {
		got = append(got, f.Location.Path)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got findings in %q, want %q:\n%+v", got, want, result.Report.Findings)
	}
	return result
}

func TestLintInAnotherFolder(t *testing.T) {
	t.Parallel()
	result := expectFindings(t, project(t), "apps/old.yaml", "apps/web.yaml")
	if summary := result.Report.Summary; summary.Scenarios == 0 || summary.Ignored != 1 {
		t.Errorf("the nodes or the ignore were not used: %+v", summary)
	}
}

func TestRevisionAsBaseInAnotherFolder(t *testing.T) {
	t.Parallel()
	options := project(t)
	options.Base = "main"
	expectFindings(t, options, "apps/web.yaml")
}

func TestFolderAsBaseInAnotherFolder(t *testing.T) {
	t.Parallel()
	options := project(t)
	must(t, os.CopyFS(options.Dir.Path("before"), os.DirFS(options.Dir.Path("apps"))))
	must(t, os.Remove(options.Dir.Path("before/web.yaml")))
	options.Base = "before"
	expectFindings(t, options, "apps/web.yaml")
}

func TestFixesInAnotherFolder(t *testing.T) {
	t.Parallel()
	options := project(t)
	options.Fixes = run.FixOptions{Apply: true, DryRun: true}
	changes := expectFindings(t, options, "apps/old.yaml", "apps/web.yaml").Changes
	patch, err := fix.NewPatch(options.Dir, changes)
	must(t, err)
	if patch.Folder != "." || !strings.Contains(patch.Text, "+++ b/apps/web.yaml") {
		t.Errorf("the patch is %+v", patch)
	}

	options.Fixes.DryRun = false
	expectFindings(t, options)
	if data, _ := options.Dir.ReadFile("apps/web.yaml"); !strings.Contains(string(data), "replicas: 2") {
		t.Errorf("the file became:\n%s", data)
	}
}

func TestBaselineInAnotherFolder(t *testing.T) {
	t.Parallel()
	options := project(t)
	options.Record = true
	options.Baseline = baseline.Over(options.Dir, baseline.DefaultPath)
	_, err := run.Lint(options)
	must(t, err)
	_, err = options.Baseline.Write()
	must(t, err)

	options.Record = false
	options.Baseline, err = baseline.Read(options.Dir, baseline.DefaultPath)
	must(t, err)
	if report := expectFindings(t, options).Report; report.Summary.Baselined != 2 || len(report.Remarks) > 0 {
		t.Errorf("got %+v and %q", report.Summary, report.Remarks)
	}
}

func TestACanceledContextEndsARun(t *testing.T) {
	t.Parallel()
	options := project(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	options.Context = ctx
	if _, err := run.Lint(options); !errors.Is(err, context.Canceled) {
		t.Errorf("lint gave %v", err)
	}
	options.Load.CacheDir = t.TempDir()
	if _, err := run.Fetch(options.Input, false); !errors.Is(err, context.Canceled) {
		t.Errorf("fetch gave %v", err)
	}
}
