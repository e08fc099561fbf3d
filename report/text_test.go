package report_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/report"
)

func TestUnderlines(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for name, test := range map[string]struct {
		excerpt     string
		column, end int
		text, marks string
	}{
		"tabs":               {"\ta:\tb", 5, 6, "    a:    b", "          ^"},
		"wide characters":    {"名前: 値段", 5, 7, "名前: 値段", "      ^^^^"},
		"combining accents":  {"e\u0301: 1", 5, 6, "e\u0301: 1", "   ^"},
		"an escape code":     {"\x1b: 1", 4, 5, `\x1b: 1`, "      ^"},
		"no end":             {"  a: 1  \r", 1, 0, "  a: 1", "  ^^^^"},
		"an end too far":     {"a: 1", 4, 90, "a: 1", "   ^"},
		"a column too far":   {"a: 1", 90, 95, "a: 1", "    ^"},
		"a long line's head": {long, 1, 0, long[:140] + "…", strings.Repeat("^", 140)},
		"a long line": {
			excerpt: long + "HERE" + long,
			column:  5001,
			end:     5005,
			text:    "…" + long[:35] + "HERE" + long[:101] + "…",
			marks:   strings.Repeat(" ", 36) + "^^^^",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := report.Finding{
				Location: report.Location{
					Path:      "a.yaml",
					Line:      3,
					Column:    test.column,
					EndColumn: test.end,
					Excerpt:   test.excerpt,
				},
			}
			wantText(t, render(t, lintOf(f), report.Options{}), "   3 | "+test.text+"\n     | "+test.marks+"\n")
		})
	}
}

func TestMarksOnOneLineQuoteItOnce(t *testing.T) {
	flow := "{min: 3, max: 2}"
	f := report.Finding{
		Location: report.Location{Path: "a.yaml", Line: 9, Column: 2, EndColumn: 8, Excerpt: flow}, Label: "least",
		Related: []finding.Related{
			{
				Message:  "most",
				Location: report.Location{Path: "a.yaml", Line: 9, Column: 10, EndColumn: 16, Excerpt: flow},
			},
			{Message: "above", Location: at("a.yaml", 2, "kind: X")},
		},
	}
	wantText(t, render(t, lintOf(f), report.Options{}), `  --> a.yaml:9:2
   2 | kind: X
     | ------- above
   9 | {min: 3, max: 2}
     |  ^^^^^^ least
     |          ------ most
`)
}

func TestAWithheldLineKeepsItsLabel(t *testing.T) {
	f := report.Finding{Location: report.Location{Path: "secret.yaml", Line: 4, Column: 3}, Label: "set twice"}
	wantText(t, render(t, lintOf(f), report.Options{}), "  --> secret.yaml:4:3\n     = set twice\n")
}

func TestALargeRepositoryStaysShort(t *testing.T) {
	result := lintOf(report.Finding{Rule: "r", Severity: report.Warning, Scenario: "drain"})
	f := &result.Findings[0]
	for i := range 500 {
		name := fmt.Sprint("n", i)
		f.Targets = append(f.Targets, name)
		f.Units = append(f.Units, name)
		f.Related = append(f.Related, finding.Related{Object: deployment(name)})
		result.Skipped = append(
			result.Skipped,
			finding.Skipped{Path: name, Reason: "remote"},
			finding.Skipped{Path: name, Reason: "reason " + name},
		)
	}
	result.Skipped = append(result.Skipped, finding.Skipped{Reason: "no inventory"})
	got := render(t, result, report.Options{})
	if lines := strings.Count(got, "\n"); lines > 40 {
		t.Errorf("%d lines:\n%s", lines, got)
	}
	wantText(t, got,
		"Not checked:\n  - no inventory\n",
		"n0, n1 and 498 more: remote",
		"n4 and 495 more",
		"= and 492 more",
		"- and 487 more",
	)
}

func TestWhyGroupsRefusalsInALargeCluster(t *testing.T) {
	cluster := largeCluster(100)
	why := outcome.Why{Workload: deployment("app-0")}
	for _, n := range cluster.Nodes {
		verdict := outcome.NodeVerdict{Node: n.Name, Filter: "NodeResourcesFit", Reasons: []string{"Insufficient cpu"}}
		why.Nodes = append(why.Nodes, verdict)
	}
	cluster.Why = []outcome.Why{why}
	wantText(t, render(t, simulationOf(cluster), report.Options{}),
		"0 of 100 nodes can take it", "general-0, general-1 and 98 more  NodeResourcesFit  Insufficient cpu")
}

func TestBarsAreEmptyOrFullOnlyWhenTheNodeIs(t *testing.T) {
	for milliCPU, want := range map[int64]string{
		0:    "░░░░░░░░░░",
		10:   "█░░░░░░░░░",
		3990: "█████████░",
		4000: "██████████",
		9000: "██████████ 225%",
	} {
		cluster := outcome.Cluster{Nodes: []outcome.Node{node("n", "", milliCPU, 8)}}
		wantText(t, render(t, simulationOf(cluster), report.Options{}), want)
	}
}

func TestAmongManyUnitsOnlyTheTroubledAreDrawn(t *testing.T) {
	simulation := report.Simulation{
		Clusters: append(slices.Repeat([]outcome.Cluster{largeCluster(2)}, 4), shopCluster()),
	}
	got := render(t, simulation, report.Options{})
	wantText(t, got, "Unit deploy after apply", "  fleet  60 pods\n", "Simulated 11 workloads in 5 units.")
	if strings.Contains(got, "Unit fleet") {
		t.Errorf("a unit without trouble is drawn:\n%s", got)
	}
}

func TestNamesakesAreToldApart(t *testing.T) {
	elsewhere := workload("web", 1, "n")
	job := workload("web", 1, "n")
	elsewhere.Namespace = "test"
	job.Kind = "Job"
	cluster := outcome.Cluster{
		Nodes:     []outcome.Node{node("n", "", 1, 1)},
		Workloads: []outcome.Workload{workload("web", 1, "n"), job, elsewhere},
	}
	wantText(t, render(t, simulationOf(cluster), report.Options{}), "Deployment shop/web, Job shop/web, test/web\n")
}

func TestRepeatedRelatedLinesFold(t *testing.T) {
	f := report.Finding{Related: []finding.Related{
		{
			Message:  "is selected",
			Object:   deployment("a"),
			Location: at("a.yaml", 2, "name: x"),
		},
		{Message: "is selected", Object: deployment("b"), Location: at("a.yaml", 2, "name: x")},
		{Message: "takes 2 cpu", Object: deployment("resident")},
	}}
	wantText(t, render(t, lintOf(f), report.Options{}),
		"------- Deployment shop/a, Deployment shop/b: is selected\n",
		"= Deployment shop/resident: takes 2 cpu\n",
	)
}

func TestASimulationFitsTheWidth(t *testing.T) {
	cluster := shopCluster()
	long := "gke-production-europe-west4-general-n2-standard-8-3f9a1c77-x4qz"
	cluster.Nodes = append(cluster.Nodes, node(long, "a", 3000, 8))
	for i := range 30 {
		cluster.Workloads = append(cluster.Workloads, workload(fmt.Sprint("a-service-with-a-long-name-", i), 1, long))
	}
	for _, width := range []int{0, 60, 80, 200} {
		got := render(t, simulationOf(cluster), report.Options{Width: width})
		for line := range strings.Lines(got) {
			if utf8.RuneCountInString(line)-1 > cmp.Or(width, 120) {
				t.Errorf("at width %d: %s", width, line)
			}
		}
		wantText(t, got, "x4qz", "totals\n", "  zone a ", "  all ")
	}
}
