package run

import (
	"errors"
	"slices"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/loader"
)

// variables are what the root modules among the sources are evaluated with. One that also declares the nodes
// gets what the config gives it as such, and all get those of the command line.
func (w *workspace) variables(environment config.Environment) (all []loader.Variables) {
	for _, input := range append(w.nodeInputs(environment), w.NodeOptions) {
		given := loader.Variables{Path: input.Path, Assignments: input.Assignments, Workspace: input.Workspace}
		all = append(all, given)
	}
	return all
}

// checkVariables returns an error if the command line sets variables, and no Terraform has been read.
func (w *workspace) checkVariables() error {
	hasFolderOfNodes := slices.ContainsFunc(slices.Concat(w.Nodes, w.Config.NodeFiles()), w.Dir.IsDir)
	if w.NodeOptions.SetsVariables() && !hasFolderOfNodes && !w.loaded.UsedVariables {
		const flags = "--var-file, --var and --workspace"
		return errors.New(flags + " are for Terraform, which neither --nodes nor the paths have")
	}
	return nil
}
