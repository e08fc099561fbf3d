package fix

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/lists"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/testing/fixture"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/rules"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	os.Exit(m.Run())
}

// literalRemedy is a printed remedy that a user can follow to the letter, in a Deployment.
type literalRemedy struct {
	words *regexp.Regexp
	// fields are set to the groups that the words capture, in order. A group that is empty sets nothing.
	fields []string
}

const (
	surgeField       = "spec.strategy.rollingUpdate.maxSurge"
	unavailableField = "spec.strategy.rollingUpdate.maxUnavailable"
	noSurgeWords     = `set maxSurge: (0) and maxUnavailable: (1)`
)

var literalRemedies = []literalRemedy{
	{regexp.MustCompile(`^` + noSurgeWords), []string{surgeField, unavailableField}},
	{
		regexp.MustCompile(`or run at most (\d+) replicas?(?: and ` + noSurgeWords + `)?`),
		[]string{"spec.replicas", surgeField, unavailableField},
	},
}

// remediesOf lists what the words of a finding's remedy say, as edits.
func remediesOf(f finding.Finding) (remedies []finding.Proposal) {
	for _, remedy := range literalRemedies {
		groups := remedy.words.FindStringSubmatch(f.Remedy)
		if groups == nil || f.Object.Kind != "Deployment" {
			continue
		}

		proposal := finding.Proposal{Title: groups[0]}
		for i, field := range remedy.fields {
			edit := finding.Edit{
				Object:    f.Object,
				Operation: finding.Set,
				Field:     source.Dotted(field),
				Value:     groups[i+1],
			}
			if edit.Value != "" {
				proposal.Edits = append(proposal.Edits, edit)
			}
		}
		remedies = append(remedies, proposal)
	}
	return remedies
}

// trial is a unit on which remedies are tried.
type trial struct {
	t       fixture.T
	unit    *manifest.Unit
	options rules.Options
}

func newTrial(t fixture.T, manifests, nodes string) trial {
	return trial{t: t, unit: fixture.Unit(t, manifests), options: rules.Options{Inventory: fixture.Inventory(t, nodes)}}
}

func (tr trial) findingsAfter(edits []finding.Edit) []finding.Finding {
	edited, err := withEdits(tr.unit, edits)
	if err != nil {
		tr.t.Fatalf("%v", err)
	}
	result, err := rules.Find(edited, tr.options)
	if err != nil {
		tr.t.Fatalf("%v", err)
	}
	return result.Findings
}

// verify tries each remedy that is picked for a finding, as a fix is tried.
func (tr trial) verify(pick func(finding.Finding) []finding.Proposal) {
	before := tr.findingsAfter(nil)
	for _, f := range before {
		for _, remedy := range pick(f) {
			after := tr.findingsAfter(remedy.Edits)
			_, harmful := sideEffects(before, after)
			if gone := isGone(f, before, after); harmful || !gone {
				tr.t.Fatalf(
					"%s\n%q: gone %v, harmful %v; then:\n%s",
					f.Message,
					remedy.Title,
					gone,
					harmful,
					messagesOf(after),
				)
			}
		}
	}
}

func messagesOf(findings []finding.Finding) string {
	var messages []string
	for _, f := range findings {
		if f.Severity != finding.Note {
			messages = append(messages, f.Message)
		}
	}
	return strings.Join(messages, "\n")
}

func remediesAndProposals(f finding.Finding) []finding.Proposal {
	return slices.Concat(remediesOf(f), f.Proposals)
}

func TestTheRemediesOfTheExamplesWork(t *testing.T) {
	for _, rule := range rules.All() {
		if rule.Group == "The tool's own" {
			continue
		}
		t.Run(rule.ID, func(t *testing.T) {
			newTrial(t, rule.Example.Failing, rule.Example.Inventory).verify(remediesAndProposals)
		})
	}
}

func TestTheRemediesOfTheRulesCasesWork(t *testing.T) {
	paths, err := filepath.Glob("../../rules/testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	// No edit of its terms gives two billion pods a place, so the fixer refuses that case's proposal.
	for _, path := range lists.Without(paths, filepath.FromSlash("../../rules/testdata/huge-replica-count.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files := map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			newTrial(t, files["manifests.yaml"], files["nodes.yaml"]).verify(remediesAndProposals)
		})
	}
}

var takesAnyPlace = regexp.MustCompile(`(priorityClassName|nodeName): [\w-]+,`)

// withOneSurging keeps one of the Deployments and DaemonSets. All roll out at once, so the extra pod of another
// could take the place that the first has freed.
func withOneSurging(t *rapid.T, random fixture.Random) fixture.Random {
	maySurge := func(document string) bool {
		return strings.Contains(document, "kind: Deployment, metadata") ||
			strings.Contains(document, "kind: DaemonSet, metadata")
	}
	surging := lists.Filter(random.Documents, maySurge)
	if len(surging) > 1 {
		kept := rapid.SampledFrom(surging).Draw(t, "kept")
		random.Documents = lists.Filter(random.Documents, func(d string) bool { return d == kept || !maySurge(d) })
	}
	return random
}

// In a random cluster one fault hides another, so only the advice on rollouts must be the whole cure.
func TestDroppingTheSurgeEndsAStallAndDoesNoHarm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		// A pod that preempts, or that names its node, may take any place that a remedy frees.
		manifests := takesAnyPlace.ReplaceAllString(withOneSurging(t, random).Manifests(), "")
		newTrial(t, manifests, random.Nodes).verify(func(f finding.Finding) []finding.Proposal {
			if f.Rule != "rollout-deadlock" {
				return nil
			}
			return remediesOf(f)
		})
	})
}
