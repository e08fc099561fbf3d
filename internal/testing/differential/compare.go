package differential

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/loader"
)

// TieBreaks is the number of seeds tried to find the ties as a real run broke
// them. A run that needs more counts as a disagreement.
const TieBreaks = 300

// Agreement says how well the simulator matches a recording.
type Agreement string

// The degrees of agreement, from best to worst.
const (
	// Exact: a real run ended as the simulator does by default.
	Exact Agreement = "exact"
	// TieBreak: a real run ended as the simulator does with another seed.
	TieBreak Agreement = "tie-break"
	// Disagree: no real run ended as any simulation does.
	Disagree Agreement = "disagree"
)

// Verdict is the result of comparing one case.
type Verdict struct {
	Agreement Agreement
	// Unmatched counts the real runs that no seed reproduces. If others agree,
	// the real outcome depends on a race.
	Unmatched int
	// Difference sets the first real outcome against the default simulation.
	Difference string
}

// Input is a case as the simulator and the rules take it.
type Input struct {
	Unit      *loader.Unit
	Inventory *loader.Inventory
	Version   kube.Version
}

// Load writes the case's YAML files into the folder and loads them.
func (c *Case) Load(folder string) (Input, error) {
	version, err := kube.ParseVersion(c.Recording.Kubernetes)
	if err != nil {
		return Input{}, err
	}
	nodes, manifests := filepath.Join(folder, nodesFile), filepath.Join(folder, manifestsFile)
	if err := os.WriteFile(nodes, c.Nodes, 0o600); err != nil {
		return Input{}, err
	}
	if err := os.WriteFile(manifests, c.Manifests, 0o600); err != nil {
		return Input{}, err
	}
	inventory, problems := loader.LoadInventory(nodes)
	if inventory == nil {
		return Input{}, fmt.Errorf("%s of %s does not load: %v", nodesFile, c.Name, problems)
	}
	loaded, err := loader.Load(loader.Options{Paths: []string{manifests}, KubeVersion: version.String()})
	if err != nil {
		return Input{}, err
	}
	if len(loaded.Units) != 1 || len(loaded.Problems) > 0 {
		return Input{}, fmt.Errorf("%s of %s does not load as one unit: %v", manifestsFile, c.Name, loaded.Problems)
	}
	return Input{Unit: loaded.Units[0], Inventory: inventory, Version: version}, nil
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
		options := placement.Options{Version: input.Version, Scenario: c.Scenario, Seed: seed}
		simulated, _, err := placement.Run(input.Unit, input.Inventory, options)
		if err != nil {
			return verdict, fmt.Errorf("simulating %s: %w", c.Name, err)
		}
		if seed == 0 {
			verdict.Difference = unmatched[0].Difference(simulated)
		}
		before := len(unmatched)
		unmatched = slices.DeleteFunc(unmatched, func(o Outcome) bool { return o.Difference(simulated) == "" })
		if len(unmatched) < before && verdict.Agreement == Disagree {
			verdict.Agreement = TieBreak
			if seed == 0 {
				verdict.Agreement = Exact
			}
		}
	}
	for _, o := range unmatched {
		verdict.Unmatched += o.Times
	}
	return verdict, nil
}
