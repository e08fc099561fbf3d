package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
)

// Input is a file or a folder that describes nodes, with what its code is evaluated with.
type Input struct {
	// Path is "-" for standard input.
	Path        string
	Assignments []terraform.Assignment
	Workspace   string
	// Cluster picks one of several.
	Cluster string
}

// SetsVariables reports whether the input has any for Terraform, or a workspace.
func (in Input) SetsVariables() bool { return len(in.Assignments) > 0 || in.Workspace != "" }

// Inputs are read in order. A later one's pool is merged over an earlier one of the same name.
type Inputs []Input

// Paths leaves out the var files.
func (inputs Inputs) Paths() (paths []string) {
	for _, in := range inputs {
		paths = append(paths, in.Path)
	}
	return paths
}

// Files lists the paths, and the var files that go with them.
func (inputs Inputs) Files() []string {
	files := inputs.Paths()
	for _, in := range inputs {
		for _, assignment := range in.Assignments {
			files = append(files, assignment.File)
		}
	}
	return lists.Without(files, "")
}

// With adds what the command line says of all inputs. It ignores the path of the options.
func (inputs Inputs) With(options Input) (changed Inputs) {
	for _, in := range inputs {
		in.Assignments = slices.Concat(in.Assignments, options.Assignments)
		in.Workspace = cmp.Or(options.Workspace, in.Workspace)
		in.Cluster = cmp.Or(options.Cluster, in.Cluster)
		changed = append(changed, in)
	}
	return changed
}

// Key is equal for inputs that give the same inventory.
func (inputs Inputs) Key() string { return fmt.Sprintf("%#v", []Input(inputs)) }

// String is how messages name the inventory.
func (inputs Inputs) String() string { return strings.Join(inputs.Paths(), " and ") }

// Loader reads inventories.
type Loader struct {
	Files disk.FS
	// Stdin, if set, is read for the path "-".
	Stdin func() ([]byte, error)
	// Evaluate runs Terraform's expressions and Jsonnet. By default it does so in this process, without limits.
	Evaluate infra.Evaluator
}

// Loaded is an inventory with what went into it.
type Loaded struct {
	// Inventory is nil if the input did not load.
	Inventory *manifest.Inventory
	// Problems are findings about the input.
	Problems []finding.Finding
	// Read has the absolute paths of the files and folders that were opened.
	Read []string
	// InFolders are those of the files that were read as YAML because their folder was named.
	InFolders []string
	// Clusters names all that the infrastructure code declares.
	Clusters []string
}

// Load reads inputs in any of the formats. The error is for options that do not suit them.
func (l Loader) Load(inputs Inputs) (Loaded, error) {
	r := newReader(l)
	for _, named := range inputs {
		r.readInput(l.open(named))
	}

	loaded := r.result()
	isGiven := func(has func(Input) bool) bool { return !r.failed && slices.ContainsFunc(inputs, has) }
	switch {
	case r.usageError != nil:
		return loaded, r.usageError
	case !r.hasReadModule && isGiven(Input.SetsVariables):
		return loaded, fmt.Errorf("variables and a workspace are for a folder of Terraform, which %s is not", inputs)
	case len(loaded.Clusters) == 0 && isGiven(func(in Input) bool { return in.Cluster != "" }):
		return loaded, fmt.Errorf("--cluster picks a cluster of infrastructure code, and %s declares none", inputs)
	}
	return loaded, nil
}

func (l Loader) open(named Input) input {
	in := input{Input: named, name: disk.Stdin}
	var data []byte
	if named.Path == "-" && l.Stdin != nil {
		data, in.readErr = l.Stdin()
	} else {
		in.path = l.Files.Abs(named.Path)
		in.name = l.Files.Show(in.path)
		in.isFolder = l.Files.IsDir(in.path)
		data, in.readErr = l.Files.ReadNamed(in.path)
	}
	in.text = source.Text(data)
	return in
}

// Read is Load for the contents of one file. The inventory is nil if they do not load.
func Read(path string, data []byte) (*manifest.Inventory, []finding.Finding) {
	r := newReader(Loader{})
	r.readInput(input{name: path, text: source.Text(data)})
	loaded := r.result()
	return loaded.Inventory, loaded.Problems
}

func newReader(l Loader) *reader {
	if l.Evaluate == nil {
		l.Evaluate = infra.Evaluate
	}
	return &reader{
		Loader:    l,
		inventory: &manifest.Inventory{},
		seen:      map[finding.Object]*manifest.Object{},
		copies:    map[string][]string{},
		inputOf:   map[*manifest.Object]int{},
	}
}

func (r *reader) result() Loaded {
	if !r.failed {
		r.finish()
	}
	if r.failed {
		r.loaded.Problems = r.problems[:min(len(r.problems), maxProblems)]
	} else {
		r.loaded.Inventory = r.inventory
		r.loaded.Problems = r.problems
	}
	return r.loaded
}
