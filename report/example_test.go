package report_test

import (
	"log"
	"os"

	"github.com/schedlint/schedlint/report"
)

func ExampleWriteLint() {
	result := report.Lint{
		Findings: []report.Finding{{
			Rule:     "pod-unschedulable",
			Severity: report.Error,
			Message:  "no node can take a pod of Deployment shop/web",
			Remedy:   "request at most 4 CPUs",
			Location: report.Location{Path: "web.yaml", Line: 18, Column: 5, Excerpt: "    cpu: 64"},
			Label:    "the largest node has 4",
		}},
		Summary: report.Summary{Units: 1, Objects: 2, Workloads: 1},
	}
	if err := report.WriteLint(os.Stdout, result, report.Options{Format: report.Text}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// error[pod-unschedulable]: no node can take a pod of Deployment shop/web
	//   --> web.yaml:18:5
	//   18 |     cpu: 64
	//      |     ^^^^^^^ the largest node has 4
	//   fix: request at most 4 CPUs
	//
	// 1 error.
	// Checked 1 workload among 2 objects in 1 unit.
}
