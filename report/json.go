package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

// jsonVersion rises when a field is removed or changes its meaning.
const jsonVersion = 1

type jsonFinding struct {
	Finding
	// Related hides that of Finding, so that an empty list is written too.
	Related     []finding.Related `json:"related"`
	Fingerprint string            `json:"fingerprint"`
}

func jsonFindings(findings []Finding) []jsonFinding {
	listed := make([]jsonFinding, len(findings))
	for i, hash := range finding.Fingerprints(findings) {
		listed[i] = jsonFinding{Finding: findings[i], Related: nonNil(findings[i].Related), Fingerprint: hash}
	}
	return listed
}

type jsonLint struct {
	Version int `json:"version"`
	// Changes is nil without a base.
	Changes  []outcome.Change  `json:"changes,omitzero"`
	Findings []jsonFinding     `json:"findings"`
	Skipped  []finding.Skipped `json:"skipped"`
	Remarks  []string          `json:"remarks"`
	Summary  jsonSummary       `json:"summary"`
}

type jsonSummary struct {
	Summary
	severityCounts
}

func lintJSON(result Lint, _ Options) ([]byte, error) {
	document := jsonLint{
		Version:  jsonVersion,
		Findings: jsonFindings(result.Findings),
		Skipped:  nonNil(result.Skipped),
		Remarks:  nonNil(result.Remarks),
		Summary:  jsonSummary{Summary: result.Summary, severityCounts: countSeverities(result.Findings)},
	}
	if result.Base != "" {
		document.Changes = []outcome.Change{}
		for _, change := range result.Changes {
			document.Changes = slices.Concat(document.Changes, change.Pools, change.Workloads)
		}
	}
	return indentedJSON(document)
}

// jsonSimulation has flat lists, in which each entry names its unit.
type jsonSimulation struct {
	Version   int                `json:"version"`
	Scenario  string             `json:"scenario"`
	Changes   []outcome.Change   `json:"changes,omitzero"`
	Workloads []outcome.Workload `json:"workloads"`
	Nodes     []jsonNode         `json:"nodes"`
	Added     []jsonAdded        `json:"added"`
	Tiers     []jsonTier         `json:"tiers"`
	Why       []jsonWhy          `json:"why"`
	Findings  []jsonFinding      `json:"findings"`
	Skipped   []finding.Skipped  `json:"skipped"`
}

type (
	jsonNode struct {
		Unit string `json:"unit"`
		outcome.Node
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
	jsonPlan struct {
		Unit string `json:"unit"`
		outcome.Plan
	}
)

func simulationJSON(result Simulation, _ Options) ([]byte, error) {
	document := jsonSimulation{
		Version:   jsonVersion,
		Scenario:  cmp.Or(result.Scenario, applyScenario),
		Workloads: []outcome.Workload{},
		Nodes:     []jsonNode{},
		Added:     []jsonAdded{},
		Tiers:     []jsonTier{},
		Why:       []jsonWhy{},
		Findings:  jsonFindings(result.Problems),
		Skipped:   nonNil(result.Skipped),
	}
	for _, c := range result.Clusters {
		document.add(c)
	}
	return indentedJSON(document)
}

func (s *jsonSimulation) add(c outcome.Cluster) {
	if c.Change != nil {
		s.Changes = nonNil(slices.Concat(s.Changes, c.Change.Pools, c.Change.Workloads))
	}
	for _, workload := range c.Workloads {
		if workload.Nodes == nil {
			workload.Nodes = map[string]int{}
		}
		s.Workloads = append(s.Workloads, workload)
	}
	for _, node := range c.Nodes {
		s.Nodes = append(s.Nodes, jsonNode{Unit: c.Unit, Node: node})
	}
	for _, added := range c.Added {
		s.Added = append(s.Added, jsonAdded{Unit: c.Unit, NodeCount: added})
	}
	for _, tier := range c.Tiers {
		tier.Workloads = nonNil(tier.Workloads)
		s.Tiers = append(s.Tiers, jsonTier{Unit: c.Unit, Tier: tier})
	}
	for _, why := range c.Why {
		why.Nodes = nonNil(why.Nodes)
		s.Why = append(s.Why, jsonWhy{Unit: c.Unit, Why: why})
	}
}

type jsonCapacity struct {
	Version   int                `json:"version"`
	Workloads []outcome.Headroom `json:"workloads"`
	Plans     []jsonPlan         `json:"plans"`
	Findings  []jsonFinding      `json:"findings"`
	Skipped   []finding.Skipped  `json:"skipped"`
}

func capacityJSON(result Capacity, _ Options) ([]byte, error) {
	document := jsonCapacity{
		Version:   jsonVersion,
		Workloads: []outcome.Headroom{},
		Plans:     []jsonPlan{},
		Findings:  jsonFindings(result.Problems),
		Skipped:   nonNil(result.Skipped),
	}
	for _, unit := range result.Units {
		document.Workloads = append(document.Workloads, unit.Workloads...)
		for _, plan := range unit.Plans {
			plan.Add = nonNil(plan.Add)
			document.Plans = append(document.Plans, jsonPlan{Unit: unit.Unit, Plan: plan})
		}
	}
	return indentedJSON(document)
}

// nonNil keeps a nil slice from being written as null.
func nonNil[Item any](items []Item) []Item {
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
