package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/run"
)

// confine settles what the run may read and write, and reads the config within that. By
// default that is the repositories of the paths and of the config. What the command line
// names beyond them is the user's own choice.
func (a *app) confine(configPath string, reports outputs) (*config.Config, error) {
	lock := filepath.Join(filepath.Dir(configPath), run.LockFile)
	paths := a.checkedPaths()
	named := slices.Concat(a.inputPaths(), reports.files(), []string{configPath, lock})
	if a.flags.writeBaseline != usualBaseline {
		named = append(named, a.flags.writeBaseline)
	}
	loose := a.flags.config != "" && disk.WorkTreeOf(configPath) == ""
	if configPath != "" && !loose {
		paths = append(paths, configPath)
	}
	if err := cmp.Or(a.setFence(paths, named), a.fence.Check(configPath)); err != nil || configPath == "" {
		return &config.Config{}, err
	}
	settings, err := config.Read(configPath, run.RuleIDs())
	if err != nil || !loose || a.flags.confine != "" || a.fence.Encloses(configPath) {
		return settings, err
	}
	// This config is of no repository, so it speaks for the user.
	sources, others := settings.Paths()
	return settings, a.setFence(slices.Concat(paths, sources), slices.Concat(named, sources, others))
}

func (a *app) setFence(paths, named []string) error {
	fence, err := disk.NewFence(a.flags.confine, paths...)
	a.fence = fence.Exempting(named...)
	return err
}

// checkedPaths are those whose manifests the command checks.
func (in invocation) checkedPaths() []string {
	if in.command.most != anyNumber || len(in.operands) == 0 {
		return []string{"."}
	}
	return slices.Clone(in.operands)
}

// checkPaths refuses files that lead out of the fence.
func (a *app) checkPaths(paths []string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, a.fence.Check(path))
	}
	return err
}

// confinedOutputs is outputs for a command that reads no config.
func (a *app) confinedOutputs() (outputs, error) {
	reports, err := a.outputs()
	if err == nil {
		_, err = a.confine("", reports)
	}
	return reports, cmp.Or(err, a.checkPaths(reports.files()))
}
