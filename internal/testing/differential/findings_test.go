package differential_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/rules"
)

func lint(t *testing.T, input differential.Input) []finding.Finding {
	t.Helper()
	options := rules.Options{Inventory: input.Inventory, Base: input.Base, KubeVersion: input.Version.String()}
	result, err := rules.Check(input.Unit, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Findings
}

// missedRefusals lists the objects whose update a real run refused, and of which lint does not say so.
func missedRefusals(t *testing.T, c *differential.Case) (missed []string) {
	t.Helper()
	for _, o := range c.Recording.Outcomes {
		missed = lists.Union(missed, o.Refused)
	}
	if len(missed) == 0 {
		return nil
	}
	for _, f := range lint(t, load(t, c)) {
		isInvalid := f.Severity == finding.Error && f.Scenario == "admission"
		if f.Rule == "immutable-field" || isInvalid {
			missed = slices.DeleteFunc(missed, func(key string) bool { return key == keyOf(f.Object) })
		}
	}
	return missed
}

// errorsOf lints a case, and returns its errors by the scenario that shows them.
func errorsOf(t *testing.T, c *differential.Case, input differential.Input) map[string][]finding.Finding {
	t.Helper()
	byScenario := map[string][]finding.Finding{}
	for _, f := range lint(t, input) {
		scenario := strings.Replace(f.Scenario, "admission", "apply", 1)
		// With a base, an error at apply must hold after the change too.
		if c.Base != nil && scenario == "apply" {
			scenario = "change"
		}
		// A drain that names no node cannot be played. Its error is about a budget, wherever the pods are.
		if f.Severity == finding.Error && scenario != "drain" {
			byScenario[scenario] = append(byScenario[scenario], f)
		}
	}
	return byScenario
}

// contradictions checks the errors of the case's scenario against its real runs. It lists
// those whose workload came to no harm in some run, and counts those that it checked.
func contradictions(t *testing.T, c *differential.Case) (contradicted []string, checked int) {
	t.Helper()
	if len(c.Then) > 0 {
		return nil, 0
	}
	input := load(t, c)
	errors := errorsOf(t, c, input)[c.Scenario]
	desired := desiredPods(t, c, input)
	for _, f := range errors {
		for _, o := range c.Recording.Outcomes {
			suffered := func(key string) bool { return suffers(o, key, desired[key]) }
			if !slices.ContainsFunc(possibleLosers(f, desired), suffered) {
				contradicted = append(contradicted, f.Rule+": "+f.Message)
			}
		}
	}
	return contradicted, len(errors)
}

// desiredPods returns how many pods each workload should have at the end of the scenario.
func desiredPods(t *testing.T, c *differential.Case, input differential.Input) map[string]int {
	t.Helper()
	simulated, err := c.Simulate(input, 0)
	if err != nil {
		t.Fatal(err)
	}
	desired := map[string]int{}
	for _, w := range simulated.Workloads {
		desired[keyOf(w.Object)] = w.Desired
	}
	return desired
}

// possibleLosers lists the objects of which at least one must suffer for an error to be true.
func possibleLosers(f finding.Finding, desired map[string]int) []string {
	keys := []string{keyOf(f.Object)}
	_, isWorkload := desired[keyOf(f.Object)]
	namesSeveral := strings.Contains(f.Message, "one of") || strings.Contains(f.Message, "either ")
	if !isWorkload || namesSeveral {
		for _, related := range f.Related {
			keys = append(keys, keyOf(related.Object))
		}
	}
	return keys
}

func suffers(o differential.Outcome, key string, desired int) bool {
	if slices.Contains(slices.Concat(o.Stalled, o.Undrained, o.Refused), key) {
		return true
	}
	pods, isRecorded := o.Workloads[key]
	lacksPods := pods.Pending > 0 || pods.Running < max(desired, 1)
	return isRecorded && lacksPods
}

func keyOf(o finding.Object) string { return differential.Key(o.Kind, o.Namespace, o.Name) }

func TestNoRecordedRunContradictsAnError(t *testing.T) {
	total := 0
	for _, c := range readAll(t, "testdata") {
		contradicted, checked := contradictions(t, c)
		total += checked
		if len(contradicted) > 0 {
			t.Errorf("%s: %q", c.Name, contradicted)
		}
	}
	if total == 0 {
		t.Error("no recorded case draws an error")
	}
}

func TestEveryRecordedRefusalIsReported(t *testing.T) {
	for _, c := range readAll(t, "testdata") {
		if missed := missedRefusals(t, c); len(missed) > 0 {
			t.Errorf("%s: %q", c.Name, missed)
		}
	}
}

func TestARefusalThatLintPassesIsMissed(t *testing.T) {
	c := &differential.Case{
		Scenario:  "change",
		Nodes:     []byte(twinNodes),
		Base:      []byte(lonePod),
		Manifests: []byte(lonePod),
	}
	c.Recording.Add(differential.Outcome{Refused: []string{"Pod/default/web"}})
	if missed := missedRefusals(t, c); len(missed) != 1 {
		t.Errorf("got %q", missed)
	}
}

func TestARunInWhichAllIsWellContradictsAnError(t *testing.T) {
	c := &differential.Case{
		Scenario:  "apply",
		Nodes:     []byte(twinNodes),
		Manifests: []byte(strings.Replace(lonePod, "spec: {", "spec: {nodeSelector: {a: b}, ", 1)),
	}
	c.Recording.Add(differential.Outcome{Workloads: map[string]differential.Pods{"Pod/default/web": {Running: 1}}})
	if contradicted, _ := contradictions(t, c); len(contradicted) != 1 {
		t.Errorf("got %q", contradicted)
	}
}
