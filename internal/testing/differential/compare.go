package differential

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/loader"
)

// TieBreaks is how many seeds the simulator may try in order to break ties as a
// real run did. A run that needs more counts as a disagreement.
const TieBreaks = 300

// Agreement says how well the simulator matches a recording.
type Agreement string

// The degrees of agreement, from best to worst.
const (
	// Exact means that a real run ended as the simulator does by default.
	Exact Agreement = "exact"
	// TieBreak means that a real run ended as the simulator does with another seed.
	TieBreak Agreement = "tie-break"
	// Disagree means that no real run ended as any simulation does.
	Disagree Agreement = "disagree"
)

// Verdict is the result of comparing one case.
type Verdict struct {
	Agreement Agreement
	// Unmatched counts the real runs that no seed reproduces. If others agree,
	// the real outcome depends on a race.
	Unmatched int
	// Difference says how the default simulation differs from the first real outcome.
	Difference string
}

// Input is a case as the simulator and the rules take it.
type Input struct {
	// Base is nil unless the scenario is "change".
	Unit, Base *manifest.Unit
	Inventory  *manifest.Inventory
	Version    kube.Version
}

// Load loads the case's inventory and manifests. It needs a folder to write the inventory into.
func (c *Case) Load(folder string) (input Input, err error) {
	input.Version, err = kube.ParseVersion(c.Recording.Kubernetes)
	if err != nil {
		return input, err
	}
	nodes := filepath.Join(folder, nodesFile)
	inventory := c.Nodes
	if c.Dump != nil {
		inventory = c.Dump
	}
	if err := os.WriteFile(nodes, inventory, 0o600); err != nil {
		return input, err
	}
	var problems []finding.Finding
	input.Inventory, problems = loader.LoadInventory(nodes)
	if input.Inventory == nil {
		return input, fmt.Errorf("%s of %s does not load: %v", nodesFile, c.Name, problems)
	}
	input.Unit, err = c.loadUnit(filepath.Join(folder, manifestsFile), c.Manifests, input.Version)
	if err == nil && c.Base != nil {
		input.Base, err = c.loadUnit(filepath.Join(folder, baseFile), c.Base, input.Version)
	}
	return input, err
}

// loadUnit loads a text as if it were the file at the path.
func (c *Case) loadUnit(path string, text []byte, version kube.Version) (*manifest.Unit, error) {
	loaded, err := loader.Load(loader.Options{
		Paths:       []string{path},
		Replace:     map[string][]byte{path: text},
		KubeVersion: version.String(),
	})
	name := filepath.Base(path)
	if err != nil {
		return nil, fmt.Errorf("%s of %s does not load: %w", name, c.Name, err)
	}
	if len(loaded.Units) != 1 || len(loaded.Problems) > 0 {
		return nil, fmt.Errorf("%s of %s does not load as one unit: %v", name, c.Name, loaded.Problems)
	}
	return loaded.Units[0], nil
}

// Simulate plays the case's scenario. A seed of 0 breaks ties in the default way.
func (c *Case) Simulate(input Input, seed uint64) (outcome.Cluster, error) {
	options := placement.Options{
		Version:  input.Version,
		Base:     input.Base,
		Scenario: c.Scenario,
		Then:     c.Then,
		Seed:     seed,
	}
	simulated, _, err := placement.Run(input.Unit, input.Inventory, options)
	return simulated, err
}

// Compare simulates the case with the default tie-breaks, then with up to
// tieBreaks other seeds until every real outcome has been reproduced.
func (c *Case) Compare(input Input, tieBreaks uint64) (Verdict, error) {
	verdict := Verdict{Agreement: Disagree}
	unmatched := slices.Clone(c.Recording.Outcomes)
	if len(unmatched) == 0 {
		return verdict, fmt.Errorf("%s has not been recorded", c.Name)
	}
	for seed := uint64(0); seed <= tieBreaks && len(unmatched) > 0; seed++ {
		simulated, err := c.Simulate(input, seed)
		if err != nil {
			return verdict, fmt.Errorf("simulating %s: %w", c.Name, err)
		}
		if seed == 0 {
			verdict.Difference = unmatched[0].Difference(simulated)
		}
		before := len(unmatched)
		unmatched = slices.DeleteFunc(unmatched, func(o Outcome) bool { return o.Difference(simulated) == "" })
		isFirstMatch := len(unmatched) < before && verdict.Agreement == Disagree
		if isFirstMatch && seed == 0 {
			verdict.Agreement = Exact
		} else if isFirstMatch {
			verdict.Agreement = TieBreak
		}
	}
	for _, o := range unmatched {
		verdict.Unmatched += o.Times
	}
	return verdict, nil
}
