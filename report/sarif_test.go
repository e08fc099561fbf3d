package report_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/schedlint/schedlint/report"
)

// sarifRun writes a report, and holds it to the schema.
func sarifRun(t *testing.T, result report.Lint, repository string) *sarif.Run {
	t.Helper()
	var log sarif.Report
	written := render(t, result, report.Options{Format: report.SARIF, Repository: repository})
	if err := json.Unmarshal([]byte(written), &log); err != nil {
		t.Fatal(err)
	}
	if err := log.Validate(); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

// errorAt is a finding with no more than SARIF needs.
func errorAt(path, message string) report.Finding {
	return report.Finding{Rule: "r", Severity: report.Error, Message: message, Location: report.Location{Path: path}}
}

func uri(result *sarif.Result) string {
	return *result.Locations[0].PhysicalLocation.ArtifactLocation.URI
}

func TestSARIFHasWhatCodeScanningRequires(t *testing.T) {
	unplaced := report.Finding{Rule: "r", Severity: report.Note, Message: "m"}
	for _, result := range []report.Lint{{}, shopLint(), poisoned(shopLint()), lintOf(unplaced)} {
		run := sarifRun(t, result, "")
		if run.Results == nil || len(run.Results) != len(result.Findings) {
			t.Fatalf("%d results for %d findings", len(run.Results), len(result.Findings))
		}
		if run.AutomationDetails != nil {
			t.Fatalf("the run has the category %v", run.AutomationDetails)
		}
		for _, r := range run.Results {
			rule := run.Tool.Driver.Rules[r.RuleIndex]
			isDescribed := *rule.ShortDescription.Text != "" && *rule.FullDescription.Text != ""
			if *rule.ID != *r.RuleID || !isDescribed || *rule.Help.Text == "" {
				t.Errorf("the rule of %s is %+v", *r.RuleID, rule)
			}
			isLocated := uri(r) != "" && *r.Locations[0].PhysicalLocation.Region.StartLine >= 1
			if !isLocated || r.PartialFingerprints["primaryLocationLineHash"] == "" {
				t.Errorf("%s lacks a location or a fingerprint", *r.RuleID)
			}
		}
	}
}

func TestSARIFLinksFixesAndExplains(t *testing.T) {
	run := sarifRun(t, shopLint(), "")
	budget := run.Results[1]
	wantText(t, *budget.Message.Text, "\n[2 replicas](1)\nPod shop/debug\n", "fix: use maxUnavailable: 1")
	if related := budget.RelatedLocations; len(related) != 1 || related[0].ID != 1 ||
		*related[0].PhysicalLocation.ArtifactLocation.URI != "deploy/cart.yaml" {
		t.Errorf("related locations are %+v", related)
	}
	replacement := budget.Fixes[0].ArtifactChanges[0].Replacements[0]
	deleted := replacement.DeletedRegion
	deletesTheLine := *deleted.StartLine == 106 && *deleted.EndLine == 107 && *deleted.EndColumn == 1
	if !deletesTheLine || *replacement.InsertedContent.Text != "  maxUnavailable: 1\n" {
		t.Errorf("the replacement is %+v", replacement)
	}
	rule := run.Tool.Driver.Rules[budget.RuleIndex]
	wantText(t, *rule.Help.Markdown, "Set `maxUnavailable`.", "```yaml\nminAvailable: 2\n```")
	wantText(t, *rule.FullDescription.Text, "A drain waits on the budget.")
	var notified string
	for _, notification := range run.Invocations[0].ToolExecutionNotifications {
		notified += *notification.Message.Text + "\n"
	}
	wantText(t, notified,
		"Checked 4 workloads",
		"Not checked: flux/b.yaml: the chart is remote",
		"autoscaling would add",
	)
}

func TestSARIFOffersNoFixThatMustBeMadeByHand(t *testing.T) {
	f := shopLint().Findings[1]
	f.Fix.Manual = "the base is shared"
	result := sarifRun(t, lintOf(f), "").Results[0]
	if len(result.Fixes) > 0 {
		t.Errorf("fixes are %+v", result.Fixes)
	}
	wantText(t, *result.Message.Text, "apply by hand: the base is shared")
}

func TestSARIFMessagesHoldNoStrayLinkOrPlaceholder(t *testing.T) {
	for message, want := range map[string]string{"containers[0] {0}": "containers[0] {{0}}", "[x](1)": `\[x\](1)`} {
		got := sarifRun(t, lintOf(errorAt("", message)), "").Results[0].Message.Text
		if *got != want {
			t.Errorf("got %q, want %q", *got, want)
		}
	}
}

func TestPathsStartAtTheRepositoryRoot(t *testing.T) {
	root := t.TempDir()
	writeFile(t, filepath.Join(root, "real", "web.yaml"), "")
	writeFile(t, filepath.Join(root, "deploy", "a b#ü.yaml"), "")
	if err := os.Symlink(filepath.Join(root, "real"), filepath.Join(root, "deploy", "link")); err != nil {
		t.Skip("cannot make a symbolic link:", err)
	}
	t.Chdir(filepath.Join(root, "deploy"))
	for path, want := range map[string]string{
		"./a b#ü.yaml":          "deploy/a%20b%23%C3%BC.yaml",
		"link/web.yaml":         "real/web.yaml",
		"../real/web.yaml":      "real/web.yaml",
		root + "/real/web.yaml": "real/web.yaml",
		"c:d.yaml":              "deploy/c%3Ad.yaml",
		"../../outside.yaml":    "../../outside.yaml",
	} {
		result := lintOf(errorAt(path, "m"))
		if got := uri(sarifRun(t, result, root).Results[0]); got != want {
			t.Errorf("%s became %s, want %s", path, got, want)
		}
	}
	linked := lintOf(report.Finding{Location: report.Location{Path: "link/web.yaml"}})
	for _, format := range []report.Format{report.GitHub, report.GitLab, report.JUnit} {
		wantText(t, render(t, linked, report.Options{Format: format, Repository: root}), "real/web.yaml")
	}
}

func TestSARIFFingerprintsSurviveMovedLines(t *testing.T) {
	t.Chdir(t.TempDir())
	fingerprints := func(above int) []map[string]string {
		writeFile(t, "values.yaml", strings.Repeat("# comment\n", above)+"replicas: 5\n")
		web := report.Finding{
			Rule:     "r",
			Severity: report.Error,
			Message:  "m",
			Object:   deployment("web"),
			Location: at("values.yaml", above+1, "replicas: 5"),
		}
		cart := web
		cart.Object = deployment("cart")
		results := sarifRun(t, lintOf(web, cart), "").Results
		return []map[string]string{results[0].PartialFingerprints, results[1].PartialFingerprints}
	}
	before := fingerprints(0)
	after := fingerprints(9)
	if diff := cmp.Diff(before, after); diff != "" {
		t.Error(diff)
	}
	first := before[0]["primaryLocationLineHash"]
	second := before[1]["primaryLocationLineHash"]
	if !strings.HasSuffix(first, ":1") || first == second {
		t.Errorf("want the line's hash, then one that differs; got %s and %s", first, second)
	}
}

func TestSARIFKeepsTheGravestResultsWithinTheLimit(t *testing.T) {
	note := report.Finding{Rule: "r", Severity: report.Note, Message: "m"}
	result := lintOf(append(slices.Repeat([]report.Finding{note}, 25_000), shopLint().Findings[0])...)
	got := render(t, result, as(report.SARIF))
	if results := strings.Count(got, `"ruleId"`); results != 25_000 {
		t.Errorf("%d results", results)
	}
	wantText(t, got, "will stay Pending", "The last 1 of 25001 findings are left out")
}
