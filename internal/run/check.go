package run

import (
	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/rules"
)

// checkedUnit is what the rules have to say about one unit. The findings have no lines yet.
type checkedUnit struct {
	rules.Result
	unit *manifest.Unit
	// err is set if the check did not finish.
	err error
}

// checkEach checks units side by side.
func (w *workspace) checkEach(units []*manifest.Unit, stage string) []*checkedUnit {
	if len(units) == 0 {
		return nil
	}
	checked := make([]*checkedUnit, len(units))
	parallel.Each(len(units), w.progress(stage), func(i int) { checked[i] = w.check(units[i]) })
	return checked
}

func (w *workspace) check(unit *manifest.Unit) *checkedUnit {
	checked := &checkedUnit{unit: unit, err: w.Context.Err()}
	if checked.err != nil {
		return checked
	}
	options := w.ruleOptions(unit)
	if len(w.loaded.Units) == 1 {
		options.Progress = w.progress("Playing scenarios")
	}
	checked.err = catchPanic(func() (err error) {
		checked.Result, err = rules.Find(unit, options)
		return err
	})
	return checked
}

func (w *workspace) ruleOptions(unit *manifest.Unit) rules.Options {
	c := w.clusterOf(unit)
	return rules.Options{
		Inventory:    c.inventory,
		Base:         w.before(unit),
		KubeVersion:  c.stated,
		FeatureGates: w.Config.FeatureGates,
		Policy:       w.Config.Policy,
		Sidecars:     w.Config.Sidecars,
		MaxTiers:     w.Config.Rules[config.TiersRule].Max,
	}
}

// notChecked has a finding for each thing in the unit that makes pods and was left out.
func (c *checkedUnit) notChecked() []finding.Finding {
	return finding.Unchecked(c.Skipped, c.unit.Name())
}
