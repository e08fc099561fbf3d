package differential_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/rules"
)

// errorsOf lints a case, and returns its errors by the scenario that shows them.
func errorsOf(t *testing.T, c *differential.Case) (map[string][]finding.Finding, differential.Input) {
	t.Helper()
	input, err := c.Load(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	result, err := rules.Check(
		input.Unit,
		rules.Options{Inventory: input.Inventory, Base: input.Base, KubeVersion: input.Version.String()},
	)
	if err != nil {
		t.Fatal(err)
	}
	found := map[string][]finding.Finding{}
	for _, f := range result.Findings {
		name := strings.Replace(f.Scenario, "admission", "apply", 1)
		// Over a base, an error at apply must hold after the change too.
		if c.Base != nil && name == "apply" {
			name = "change"
		}
		// A drain that names no node is about a budget, whatever the placement.
		if f.Severity == finding.Error && name != "drain" {
			found[name] = append(found[name], f)
		}
	}
	return found, input
}

// contradictions lists the errors of the case's scenario that one of its real
// runs does not bear out, and counts those that were put to the test.
func contradictions(t *testing.T, c *differential.Case) (contradicted []string, tested int) {
	t.Helper()
	if len(c.Then) > 0 {
		return nil, 0
	}
	errors, input := errorsOf(t, c)
	simulated, err := c.Simulate(input, 0)
	if err != nil {
		t.Fatal(err)
	}
	desired := map[string]int{}
	for _, w := range simulated.Workloads {
		desired[keyOf(w.Object)] = w.Desired
	}
	for _, f := range errors[c.Scenario] {
		losers := []finding.Object{f.Object}
		if _, isWorkload := desired[keyOf(f.Object)]; !isWorkload || strings.Contains(f.Message, "one of") {
			for _, related := range f.Related {
				losers = append(losers, related.Object)
			}
		}
		for _, o := range c.Recording.Outcomes {
			if !slices.ContainsFunc(losers, func(loser finding.Object) bool {
				key := keyOf(loser)
				pods, listed := o.Workloads[key]
				return slices.Contains(slices.Concat(o.Stalled, o.Undrained, o.Refused), key) ||
					listed && (pods.Pending > 0 || pods.Running < max(desired[key], 1))
			}) {
				contradicted = append(contradicted, f.Rule+": "+f.Message)
			}
		}
	}
	return contradicted, len(errors[c.Scenario])
}

func keyOf(o finding.Object) string { return differential.Key(o.Kind, o.Namespace, o.Name) }

func TestNoRecordedRunContradictsAnError(t *testing.T) {
	total := 0
	for _, c := range readAll(t, "testdata") {
		contradicted, tested := contradictions(t, c)
		total += tested
		if len(contradicted) > 0 {
			t.Errorf("%s: %q", c.Name, contradicted)
		}
	}
	if total == 0 {
		t.Error("no recorded case draws an error")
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
