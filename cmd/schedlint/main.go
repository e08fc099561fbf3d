// Command schedlint says whether the pods of Kubernetes manifests will be
// scheduled, before anything is deployed.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/outcome"
	"github.com/schedlint/schedlint/internal/simulate"
	"github.com/schedlint/schedlint/loader"
	"github.com/schedlint/schedlint/rules"
)

type result struct {
	Version   int                `json:"version"`
	Findings  []finding.Finding  `json:"findings"`
	Workloads []outcome.Workload `json:"workloads"`
	Skipped   []finding.Skipped  `json:"skipped"`
}

func main() {
	if loader.ServeRenderer() {
		return
	}
	status, err := execute()
	if err != nil {
		fmt.Fprintln(os.Stderr, "schedlint:", err)
		status = 2
	}
	os.Exit(status)
}

func execute() (int, error) {
	nodes := pflag.String("nodes", "", "inventory file")
	scenario := pflag.String("scenario", "apply", "scenario to simulate")
	release := pflag.String("kube-version", "", "Kubernetes release")
	floor := pflag.String("min-severity", "warning", "least severity to show")
	pflag.String("format", "json", "report format")
	pflag.Parse()
	command, paths := "lint", pflag.Args()
	if len(paths) > 0 && (paths[0] == "lint" || paths[0] == "simulate") {
		command, paths = paths[0], paths[1:]
	}
	version, err := kube.ParseVersion(*release)
	if err != nil {
		return 0, err
	}
	var inventory *loader.Inventory
	if *nodes != "" {
		var problems []finding.Finding
		if inventory, problems = loader.LoadInventory(*nodes); inventory == nil {
			return 0, fmt.Errorf("cannot read %s: %v", *nodes, problems)
		}
	} else if command == "simulate" {
		return 0, errors.New("simulate needs --nodes")
	}
	loaded, err := loader.Load(loader.Options{Paths: paths, Stdin: os.Stdin, KubeVersion: version.String()})
	if err != nil {
		return 0, err
	}
	out := result{1, append([]finding.Finding{}, loaded.Problems...), []outcome.Workload{}, append([]finding.Skipped{}, loaded.Skipped...)}
	for _, unit := range loaded.Units {
		if command == "simulate" {
			cluster, skipped, err := simulate.Run(unit, inventory, simulate.Options{Version: version, Scenario: *scenario})
			if err != nil {
				return 0, err
			}
			out.Workloads, out.Skipped = append(out.Workloads, cluster.Workloads...), append(out.Skipped, skipped...)
			continue
		}
		checked, err := rules.Check(unit, rules.Options{Inventory: inventory, KubeVersion: version.String(),
			Keep: func(f *finding.Finding) bool { return f.Severity.AtLeast(finding.Severity(*floor)) }})
		if err != nil {
			return 0, err
		}
		out.Findings, out.Skipped = append(out.Findings, checked.Findings...), append(out.Skipped, checked.Skipped...)
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return out.status(), encoder.Encode(out)
}

func (r result) status() int {
	switch {
	case slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Rule == finding.LoadError }):
		return 2
	case slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error }),
		slices.ContainsFunc(r.Workloads, func(w outcome.Workload) bool { return w.Pending > 0 || w.Stalled || w.Undrained || w.Refused != "" }):
		return 1
	}
	return 0
}
