package run

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/internal/text"
)

// inventories holds those that have been read, by the key of their inputs.
type inventories map[string]inventory.Loaded

// Inventory reads the nodes that the input names, and nothing else.
func Inventory(in Input) (inventory.Loaded, error) {
	in, err := in.withDefaults()
	if err != nil {
		return inventory.Loaded{}, err
	}
	return in.inventoryLoader().Load(in.nodeInputs(config.Environment{}).With(in.NodeOptions))
}

// nodeInputs takes the paths from the command line, else the environment, else the top of the config.
func (in Input) nodeInputs(environment config.Environment) (inputs inventory.Inputs) {
	for _, path := range in.Nodes {
		inputs = append(inputs, inventory.Input{Path: path})
	}
	if len(inputs) == 0 {
		inputs = environment.Nodes.Inputs()
	}
	if len(inputs) == 0 {
		inputs = in.Config.Nodes.Inputs()
	}
	return inputs
}

func (in Input) inventoryLoader() inventory.Loader {
	return inventory.Loader{
		Files:    disk.New(in.confinement(), in.Load.Replace, in.Load.Absent...),
		Stdin:    in.readStdin,
		Evaluate: in.Load.Renderer.Evaluator(in.Context),
	}
}

// readInventory gives nil for no inputs, and for those that do not load.
func (w *workspace) readInventory(inputs inventory.Inputs) (*manifest.Inventory, error) {
	if len(inputs) == 0 {
		return nil, nil
	}
	loaded, isRead := w.inventories[inputs.Key()]
	if !isRead {
		var err error
		loaded, err = w.loadInventory(inputs)
		if err != nil {
			return nil, err
		}
		w.inventories[inputs.Key()] = loaded
		w.earlyProblems = append(w.earlyProblems, loaded.Problems...)
	}
	return loaded.Inventory, nil
}

func (w *workspace) loadInventory(inputs inventory.Inputs) (inventory.Loaded, error) {
	nodes := w.inventoryLoader()
	if w.ofChange == nil {
		return nodes.Load(inputs)
	}
	today, isReadToday := w.ofChange[inputs.Key()]
	old := withoutNewFiles(inputs, nodes.Files)
	if isReadToday && (len(old) == 0 || !isEdited(today, nodes.Files)) {
		return today, nil
	}
	// What is a mistake in the command line today is, for the base, a failure to load.
	loaded, _ := nodes.Load(old)
	return loaded, nil
}

func isEdited(loaded inventory.Loaded, base disk.FS) bool {
	return slices.ContainsFunc(loaded.Read, func(path string) bool { return path != "" && base.Touch(path, true) })
}

// withoutNewFiles leaves out the inputs and var files that the change has brought.
func withoutNewFiles(inputs inventory.Inputs, base disk.FS) (old inventory.Inputs) {
	isOld := func(path string) bool {
		if path == "" || path == "-" {
			return true
		}
		path = base.Abs(path)
		return base.Exists(path) && (!base.IsDir(path) || slices.ContainsFunc(base.Glob(path, "*"), base.IsFile))
	}
	for _, in := range inputs {
		in.Assignments = lists.Filter(in.Assignments, func(a terraform.Assignment) bool { return isOld(a.File) })
		if isOld(in.Path) {
			old = append(old, in)
		}
	}
	return old
}

// inventoryGlobs keeps the pods of a dump that lies among the manifests from being checked as manifests too,
// unless the user names it as one. Beside Terraform there may be real ones.
func (w *workspace) inventoryGlobs() (globs []string) {
	for _, file := range slices.Concat(w.Nodes, w.Config.NodeFiles()) {
		isGiven := slices.ContainsFunc(w.Load.Paths, func(path string) bool { return w.holds(file, path) })
		if !isGiven && !w.Dir.IsDir(file) {
			globs = append(globs, config.LiteralGlob(w.Dir.Abs(file)))
		}
	}
	for _, loaded := range w.inventories {
		for _, file := range loaded.InFolders {
			globs = append(globs, config.LiteralGlob(file))
		}
	}
	return globs
}

// hintAtCode tells a run without nodes of the infrastructure code that it has passed.
func (w *workspace) hintAtCode() (remarks []string) {
	if w.namesAnyNodes() {
		return nil
	}
	found := inventory.FindCode(w.inventoryLoader().Files, w.loaded.Terraform, w.loaded.Units)
	if len(found) == 0 {
		return nil
	}
	var paths []string
	for _, code := range found {
		paths = append(paths, code.Path)
	}
	flags := "--nodes " + found[0].Path
	if varFiles := found[0].VarFiles; len(varFiles) > 0 {
		flags += " --var-file " + varFiles[0]
	}
	const remark = "nodes are declared in %s; to place the pods on them, pass %s, or run schedlint init"
	return []string{fmt.Sprintf(remark, text.Some(paths, 3), flags)}
}
