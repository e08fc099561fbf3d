package report_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/report"
)

const (
	ansiRed   = "31"
	ansiGreen = "32"
)

var (
	// closingLine captures the colour and the words.
	closingLine = regexp.MustCompile(`(?m)^\x1b\[(\d+);1m(\d+ pods? running, [^\x1b]*)`)
	// pageVerdict captures the tone and the words.
	pageVerdict = regexp.MustCompile(`<p class="verdict (\w+)">([^<]*)`)
)

func TestTheExitStatusTheTextAndThePageAgree(t *testing.T) {
	const (
		quota    = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 1}}}"
		critical = "priorityClassName: system-cluster-critical,"
	)
	web := deploymentOf("web", "1", 2)
	full := deploymentOf("full", "3", 3)
	for name, c := range map[string]struct {
		manifests []string
		scenario  string
		want      run.Verdict
		words     string
	}{
		"pods move": {[]string{web}, "fail-zone=a", run.Clean, "none Pending"},
		"a DaemonSet loses a node": {
			manifests: []string{fixture.Workload("DaemonSet", "agent", "1", "", "tolerations: [{operator: Exists}],")},
			scenario:  "fail-zone=a",
			want:      run.Clean,
			words:     "2 pods running, none Pending",
		},
		"a workload is not simulated": {
			manifests: []string{fixture.Workload("Deployment", "ml", "1", "", "schedulerName: other,")},
			want:      run.Clean,
			words:     "0 pods running, none Pending",
		},
		"a victim is replaced": {
			manifests: []string{deploymentOf("low", "1", 3), fixture.Workload("Deployment", "top", "4", "", critical)},
			want:      run.Clean,
			words:     "1 preempted",
		},
		"a pod is down": {
			manifests: []string{fixture.Workload("StatefulSet", "db", "1", "replicas: 3,", "")},
			scenario:  "fail-zone=a",
			want:      run.Faulty,
			words:     "1 down",
		},
		"a pod is Pending":   {[]string{full}, "fail-zone=a", run.Faulty, "1 Pending"},
		"a rollout stalls":   {[]string{full}, "rollout", run.Faulty, "1 rollout stalled"},
		"a quota refuses":    {[]string{web, quota}, "apply", run.Faulty, "1 workload refused"},
		"a quorum is lost":   {[]string{quorumOf(2)}, "remove-zone=a", run.Faulty, "without a quorum"},
		"a file is broken":   {[]string{web, "a: b: c"}, "apply", run.Incomplete, "none Pending"},
		"there is no object": {nil, "apply", run.Incomplete, "0 pods running"},
		"a drain is blocked": {
			manifests: []string{deploymentOf("web", "1", 1), budgetOf("web")},
			scenario:  "drain=general-1",
			want:      run.Faulty,
			words:     "1 workload undrained",
		},
	} {
		t.Run(name, func(t *testing.T) {
			options := placement.Options{Scenario: c.scenario, WhatIfs: true}
			simulation, verdict, err := run.Simulate(inputOf(t, 3, c.manifests...), options)
			if err != nil || verdict != c.want {
				t.Fatalf("the exit status is %d, with the error %v", verdict, err)
			}
			text := closingLine.FindStringSubmatch(render(t, simulation, report.Options{Color: true}))
			page := pageVerdict.FindStringSubmatch(render(t, simulation, as(report.HTML)))
			if text == nil || page == nil {
				t.Fatalf("the text closes with %q, and the page opens with %q", text, page)
			}
			if text[2] != page[2] || !strings.Contains(text[2], c.words) {
				t.Errorf("the text says %q and the page %q; want %q in both", text[2], page[2], c.words)
			}
			want := [2]string{ansiRed, "error"}
			if verdict == run.Clean {
				want = [2]string{ansiGreen, "pass"}
			}
			if got := [2]string{text[1], page[1]}; got != want {
				t.Errorf("with exit status %d, the text and the page have the colours %v", verdict, got)
			}
		})
	}
}
