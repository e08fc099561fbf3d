package report_test

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/report"
)

func TestWholeReports(t *testing.T) {
	for format, name := range map[report.Format]string{
		report.Text: "lint.txt", report.JSON: "lint.json", report.GitHub: "github.txt", report.Markdown: "lint.md",
		report.JUnit: "junit.xml", report.GitLab: "gitlab.json", report.Short: "short.txt",
	} {
		golden(t, name, render(t, shopLint(), as(format)))
	}
	golden(t, "simulate.txt", render(t, troubledSimulation(), as(report.Text)))
	golden(t, "simulate-pools.txt", render(t, simulationOf(largeCluster(120)), as(report.Text)))
	golden(t, "capacity.txt", render(t, shopCapacity(), as(report.Text)))
	golden(t, "capacity.json", render(t, shopCapacity(), as(report.JSON)))
}

// everyReport writes the results in each format that they have.
func everyReport(
	t *testing.T,
	lint report.Lint,
	simulation report.Simulation,
	capacity report.Capacity,
) map[string]string {
	reports := map[string]string{}
	for _, format := range report.LintFormats() {
		reports["lint "+string(format)] = render(t, lint, as(format))
	}
	for _, format := range report.SimulationFormats() {
		reports["simulate "+string(format)] = render(t, simulation, as(format))
	}
	for _, format := range report.CapacityFormats() {
		reports["capacity "+string(format)] = render(t, capacity, as(format))
	}
	return reports
}

func TestWritingAgainGivesTheSameBytes(t *testing.T) {
	lint := shopLint()
	simulation := troubledSimulation()
	capacity := shopCapacity()
	first := everyReport(t, lint, simulation, capacity)
	for name, again := range everyReport(t, lint, simulation, capacity) {
		if again != first[name] {
			t.Errorf("%s differs the second time", name)
		}
	}
}

func TestListsAreNeverNull(t *testing.T) {
	bare := outcome.Cluster{Workloads: []outcome.Workload{{}}, Tiers: []outcome.Tier{{}}, Why: []outcome.Why{{}}}
	for _, reports := range []map[string]string{
		everyReport(t, report.Lint{}, report.Simulation{}, report.Capacity{}),
		everyReport(t, lintOf(report.Finding{Severity: report.Error}), simulationOf(bare),
			report.Capacity{Units: []outcome.Capacity{{Plans: []outcome.Plan{{}}}}}),
	} {
		for name, text := range reports {
			if json.Valid([]byte(text)) && strings.Contains(text, "null") {
				t.Errorf("%s has a null:\n%s", name, text)
			}
		}
	}
}

func TestSimulationJSONHasFlatListsThatNameTheirUnit(t *testing.T) {
	simulation := troubledSimulation()
	simulation.Clusters = append(simulation.Clusters, largeCluster(2))
	var got struct {
		Version   int
		Scenario  string
		Workloads []outcome.Workload
		Nodes     []struct{ Unit, Name string }
		Why       []struct{ Unit string }
	}
	if err := json.Unmarshal([]byte(render(t, simulation, as(report.JSON))), &got); err != nil {
		t.Fatal(err)
	}
	isWhole := len(got.Workloads) == 9 && len(got.Nodes) == 8
	if got.Version != 1 || got.Scenario != "drain=general-2" || !isWhole {
		t.Fatalf("got %+v", got)
	}
	web := got.Workloads[2]
	hasItsPods := web.Pending == 2 && web.Nodes["general-1"] == 1
	if web.Name != "web" || !hasItsPods || web.Message != tooFewNodes {
		t.Errorf("web is %+v", web)
	}
	if got.Nodes[0].Unit != "deploy" || got.Nodes[7].Unit != "fleet" || got.Why[0].Unit != "deploy" {
		t.Errorf("nodes are %+v, and why is %+v", got.Nodes, got.Why)
	}
}

func TestColorAddsNothingElse(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	codes := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, write := range []func(report.Options) string{
		func(o report.Options) string { return render(t, shopLint(), o) },
		func(o report.Options) string { return render(t, troubledSimulation(), o) },
		func(o report.Options) string { return render(t, shopCapacity(), o) },
	} {
		colored := write(report.Options{Color: true})
		plain := write(report.Options{})
		if colored == plain || codes.ReplaceAllString(colored, "") != plain {
			t.Errorf("with colour:\n%q\nwithout:\n%q", colored, plain)
		}
	}
}

func TestAnUnknownFormatListsTheKnown(t *testing.T) {
	err := report.WriteCapacity(io.Discard, report.Capacity{}, as(report.SARIF))
	if err == nil || err.Error() != `unknown format "sarif": use one of text, json` {
		t.Errorf("got %v", err)
	}
}

func TestAFailedWriteIsReturned(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := report.WriteLint(writer, shopLint(), report.Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestEqualFindingsStayApart(t *testing.T) {
	f := shopLint().Findings[0]
	var issues []struct{ Fingerprint string }
	if err := json.Unmarshal([]byte(render(t, lintOf(f, f), as(report.GitLab))), &issues); err != nil {
		t.Fatal(err)
	}
	if issues[0] == issues[1] {
		t.Errorf("GitLab would merge %v", issues)
	}
	var suites struct {
		Cases []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(render(t, lintOf(f, f), as(report.JUnit))), &suites); err != nil {
		t.Fatal(err)
	}
	if suites.Cases[0] == suites.Cases[1] {
		t.Errorf("GitLab would drop one of %v", suites.Cases)
	}
}

func TestAJobSummaryFitsAndKeepsTheErrors(t *testing.T) {
	note := report.Finding{Rule: "advice", Severity: report.Note, Message: strings.Repeat("word ", 400)}
	result := lintOf(slices.Repeat([]report.Finding{note}, 600)...)
	result.Findings = append(result.Findings, shopLint().Findings[0])
	got := render(t, result, as(report.Markdown))
	if len(got) >= 1<<20 {
		t.Errorf("the summary has %d bytes", len(got))
	}
	wantText(t, got,
		"will stay Pending",
		"of 601 findings are left out",
		"| note | advice | 600 |",
		"Checked 0 workloads",
	)
}

func TestAnnotationsEscapeTheirSeparators(t *testing.T) {
	f := report.Finding{
		Rule:     "r",
		Severity: report.Note,
		Message:  "25%0A",
		Location: report.Location{Path: "a,b::c%.yaml"},
	}
	got := render(t, lintOf(f), as(report.GitHub))
	wantText(t, got, "::notice file=a%2Cb%3A%3Ac%25.yaml,line=1,col=1,title=r::25%250A%0A")
}

func BenchmarkLargestCluster(b *testing.B) {
	simulation := simulationOf(largeCluster(5000))
	for _, format := range report.SimulationFormats() {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				render(b, simulation, as(format))
			}
		})
	}
}
