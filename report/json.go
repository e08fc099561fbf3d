package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/schedlint/schedlint/internal/finding/fingerprint"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

// jsonVersion rises when a field is removed or changes its meaning.
const jsonVersion = 1

type jsonFinding struct {
	Finding
	Related     []Related `json:"related"`
	Fingerprint string    `json:"fingerprint"`
}

func jsonFindings(findings []Finding) []jsonFinding {
	listed := make([]jsonFinding, len(findings))
	for i, hash := range fingerprint.Distinct(findings) {
		listed[i] = jsonFinding{findings[i], list(findings[i].Related), hash}
	}
	return listed
}

func lintJSON(result Lint, _ Options) ([]byte, error) {
	type summary struct {
		Summary
		severityCounts
	}
	var changes []outcome.Change
	if result.Base != "" {
		changes = list(
			slices.Concat(each(result.Changes, func(c UnitChange) []outcome.Change { return c.Workloads })...),
		)
	}
	return indentedJSON(struct {
		Version  int              `json:"version"`
		Changes  []outcome.Change `json:"changes,omitzero"`
		Findings []jsonFinding    `json:"findings"`
		Skipped  []Skipped        `json:"skipped"`
		Remarks  []string         `json:"remarks"`
		Summary  summary          `json:"summary"`
	}{
		jsonVersion, changes, jsonFindings(result.Findings), list(result.Skipped), list(result.Remarks),
		summary{result.Summary, countSeverities(result.Findings)},
	})
}

// jsonSimulation has flat lists, in which each entry names its unit.
type jsonSimulation struct {
	Version   int              `json:"version"`
	Scenario  string           `json:"scenario"`
	Changes   []outcome.Change `json:"changes,omitzero"`
	Workloads []Workload       `json:"workloads"`
	Nodes     []jsonNode       `json:"nodes"`
	Added     []jsonAdded      `json:"added"`
	Tiers     []jsonTier       `json:"tiers"`
	Why       []jsonWhy        `json:"why"`
	Findings  []jsonFinding    `json:"findings"`
	Skipped   []Skipped        `json:"skipped"`
}

type (
	jsonNode struct {
		Unit string `json:"unit"`
		Node
	}
	jsonAdded struct {
		Unit string `json:"unit"`
		outcome.NodeCount
	}
	jsonTier struct {
		Unit string `json:"unit"`
		outcome.Tier
	}
	jsonWhy struct {
		Unit string `json:"unit"`
		outcome.Why
	}
)

func simulationJSON(result Simulation, _ Options) ([]byte, error) {
	document := jsonSimulation{
		Version: jsonVersion, Scenario: cmp.Or(result.Scenario, applyScenario),
		Workloads: []Workload{}, Nodes: []jsonNode{}, Added: []jsonAdded{}, Tiers: []jsonTier{}, Why: []jsonWhy{},
		Findings: jsonFindings(result.Problems), Skipped: list(result.Skipped),
	}
	for _, cluster := range result.Clusters {
		document.add(cluster)
	}
	return indentedJSON(document)
}

func (s *jsonSimulation) add(cluster Cluster) {
	if cluster.Change != nil {
		s.Changes = append(list(s.Changes), cluster.Change.Workloads...)
	}
	for _, workload := range cluster.Workloads {
		if workload.Nodes == nil {
			workload.Nodes = map[string]int{}
		}
		s.Workloads = append(s.Workloads, workload)
	}
	for _, node := range cluster.Nodes {
		s.Nodes = append(s.Nodes, jsonNode{cluster.Unit, node})
	}
	for _, added := range cluster.Added {
		s.Added = append(s.Added, jsonAdded{cluster.Unit, added})
	}
	for _, tier := range cluster.Tiers {
		tier.Workloads = list(tier.Workloads)
		s.Tiers = append(s.Tiers, jsonTier{cluster.Unit, tier})
	}
	for _, why := range cluster.Why {
		why.Nodes = list(why.Nodes)
		s.Why = append(s.Why, jsonWhy{cluster.Unit, why})
	}
}

func capacityJSON(result Capacity, _ Options) ([]byte, error) {
	type plan struct {
		Unit string `json:"unit"`
		outcome.Plan
	}
	workloads := []outcome.Headroom{}
	plans := []plan{}
	for _, unit := range result.Units {
		workloads = append(workloads, unit.Workloads...)
		for _, p := range unit.Plans {
			p.Add = list(p.Add)
			plans = append(plans, plan{unit.Unit, p})
		}
	}
	return indentedJSON(struct {
		Version   int                `json:"version"`
		Workloads []outcome.Headroom `json:"workloads"`
		Plans     []plan             `json:"plans"`
		Findings  []jsonFinding      `json:"findings"`
		Skipped   []Skipped          `json:"skipped"`
	}{jsonVersion, workloads, plans, jsonFindings(result.Problems), list(result.Skipped)})
}

// list keeps a nil slice from being written as null.
func list[Item any](items []Item) []Item {
	if items == nil {
		return []Item{}
	}
	return items
}

func indentedJSON(document any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return nil, err
	}
	return text.JSON(out.Bytes()), nil
}
