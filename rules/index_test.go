package rules

import (
	"go/ast"
	"go/build"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

func TestEachReasonHasExactlyOneRule(t *testing.T) {
	owners := map[analysis.Reason][]string{}
	for _, r := range catalogueIndex.rules {
		for _, reason := range r.reasons() {
			owners[reason] = append(owners[reason], r.id)
		}
	}
	for name, reason := range analysisConstants[analysis.Reason](t, "Reason") {
		if len(owners[reason]) != 1 {
			t.Errorf("analysis.%s must be in the explains or otherReasons of one rule, and is in %v",
				name, owners[reason])
		}
	}
}

func TestARuleWithFaultsReportsThem(t *testing.T) {
	for _, r := range catalogueIndex.rules {
		needsWord := len(r.explains) > 0 || r.takes != nil || len(r.otherReasons) > 0 && r.check == nil
		if needsWord && r.word == nil {
			t.Errorf("%s has faults, but no word function", r.id)
		}
	}
}

// If two rules took one fault, the order of the catalogue would decide between them.
func TestNoTwoRulesTakeOneFault(t *testing.T) {
	reasons := analysisConstants[analysis.Reason](t, "Reason")
	for effectName, effect := range analysisConstants[analysis.Effect](t, "Effect") {
		for reasonName, reason := range reasons {
			for _, f := range faultsWith(effect, reason) {
				if ids := takersOf(&f); len(ids) > 1 {
					t.Fatalf("%v all take a fault that is %s for the reason %s in %s",
						ids, effectName, reasonName, f.Event)
				}
			}
		}
	}
}

// faultsWith varies everything else that a rule's takes looks at.
func faultsWith(effect analysis.Effect, reason analysis.Reason) (faults []analysis.Fault) {
	for _, event := range scenario.Definitions {
		for _, controller := range []cluster.Controller{cluster.Deployment, cluster.DaemonSet} {
			for _, broken := range []*cluster.Budget{nil, {}} {
				faults = append(faults, analysis.Fault{
					Effect:       effect,
					Event:        scenario.Event{Kind: event.Kind},
					Workload:     &cluster.Workload{Controller: controller},
					Causes:       []analysis.Cause{{Reason: reason}},
					BrokenBudget: broken,
				})
			}
		}
	}
	return faults
}

func takersOf(f *analysis.Fault) (ids []string) {
	for _, r := range catalogueIndex.takers {
		if r.takes(f) {
			ids = append(ids, r.id)
		}
	}
	return ids
}

// analysisConstants reads the exported constants of one type from the source of package analysis, so that a new one
// is tested without being listed anywhere.
func analysisConstants[T ~int](t *testing.T, typeName string) map[string]T {
	t.Helper()
	scope := typeCheck(t, "../internal/sim/analysis").Scope()
	constants := map[string]T{}
	for _, name := range scope.Names() {
		c, ok := scope.Lookup(name).(*types.Const)
		if ok && c.Exported() && c.Type() == scope.Lookup(typeName).Type() {
			value, _ := constant.Int64Val(c.Val())
			constants[name] = T(value)
		}
	}
	if len(constants) == 0 {
		t.Fatalf("package analysis has no constants of the type %s", typeName)
	}
	return constants
}

// typeCheck loads no imports and ignores the errors which that causes, since the constants need none.
func typeCheck(t *testing.T, folder string) *types.Package {
	t.Helper()
	listed, err := build.ImportDir(folder, 0)
	if err != nil {
		t.Fatal(err)
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range listed.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(folder, name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	config := types.Config{IgnoreFuncBodies: true, Error: func(error) {}}
	checked, _ := config.Check(listed.Name, positions, files, nil)
	return checked
}
