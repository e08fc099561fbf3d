package main

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/run"
)

// confine settles what the run may read and write, and reads the config within that. By
// default that is the repositories of the paths and of the config. What the command line
// names beyond them is the user's own choice. The config's path may be empty.
func (a *app) confine(configPath string, reports outputs) (*config.Config, error) {
	checked := append(a.checkedPaths(), a.infrastructureCode(slices.Concat(a.flags.nodes, a.operands))...)
	lock := filepath.Join(filepath.Dir(configPath), run.LockFile)
	named := slices.Concat(a.inputPaths(), reports.files(), []string{configPath, lock})
	if a.flags.writeBaseline != usualBaseline {
		named = append(named, a.flags.writeBaseline)
	}
	// A config that the user names, and that lies in no repository, speaks for the user.
	isUsersOwn := a.flags.config != "" && a.dir.WorkTreeOf(configPath) == ""
	if configPath != "" && !isUsersOwn {
		checked = append(checked, configPath)
	}
	if err := a.setConfinement(checked, named); err != nil {
		return nil, err
	}
	if configPath == "" {
		return &config.Config{}, nil
	}
	if err := a.confinement.Check(configPath); err != nil {
		return nil, err
	}
	settings, err := a.readConfig(configPath)
	if err != nil {
		return nil, err
	}
	if isUsersOwn && a.flags.confine == "" && !a.confinement.Encloses(configPath) {
		sources, others := settings.Paths()
		checked = slices.Concat(checked, sources, a.infrastructureCode(settings.NodeFiles()))
		err = a.setConfinement(checked, slices.Concat(named, sources, others))
	}
	return settings, err
}

func (a *app) readConfig(path string) (*config.Config, error) {
	if data, isOpen := a.unsaved[a.dir.Target(path)]; isOpen {
		return config.Parse(a.dir, path, data, run.RuleIDs())
	}
	return config.Read(a.dir, path, run.RuleIDs())
}

func (a *app) setConfinement(checked, named []string) error {
	confinement, err := a.dir.Confine(a.flags.confine, checked...)
	a.confinement = confinement.Exempting(named...)
	return err
}

// checkedPaths are those whose manifests the command checks.
func (in invocation) checkedPaths() []string {
	if !in.command.takesPaths || len(in.operands) == 0 {
		return []string{"."}
	}
	return slices.Clone(in.operands)
}

// infrastructureCode keeps the paths that may use modules or imports from elsewhere in their repositories.
func (a *app) infrastructureCode(paths []string) []string {
	return lists.Filter(paths, func(path string) bool { return a.dir.IsDir(path) || filepath.Ext(path) == ".jsonnet" })
}

// checkConfined refuses the reports whose files lead out of the confinement.
func (a *app) checkConfined(reports outputs) (err error) {
	for _, path := range reports.files() {
		err = errors.Join(err, a.confinement.Check(path))
	}
	return err
}

// confinedOutputs is outputs for a command that reads no config.
func (a *app) confinedOutputs() (outputs, error) {
	reports, err := a.outputs()
	if err != nil {
		return nil, err
	}
	if _, err := a.confine("", reports); err != nil {
		return nil, err
	}
	return reports, a.checkConfined(reports)
}
