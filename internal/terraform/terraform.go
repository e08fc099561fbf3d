// Package terraform evaluates a root module of Terraform or OpenTofu as far as that is possible without running
// it, and reads the JSON of a plan or a state. It knows no provider.
//
// Nothing is evaluated until it is asked for, so the parts of a module that no caller needs cost only their
// parsing. What only an apply can know is unknown, and so is an expression that fails.
//
// parse.go reads the files, variables.go gives the variables their values, module.go repeats blocks by count and
// for_each, and scope.go resolves an expression's references. value.go is what callers read, and origin.go finds
// the line that sets a value. draft.go writes a value as YAML, with what is known of it.
package terraform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// Options say how to evaluate a root module.
type Options struct {
	// Assignments follow terraform.tfvars and *.auto.tfvars. The last one wins.
	Assignments []Assignment
	Workspace   string
	// MayBeUndeclared passes over a --var for a variable that the module lacks, as it may be meant for another.
	MayBeUndeclared bool
	// DoubtsEncrypted makes every variable unknown that an encrypted var file could set. Otherwise
	// such a file is taken to set only the variables that have no other value.
	DoubtsEncrypted bool
	// Linked are the types of resources whose id and name, where they are unknown, are links.
	Linked []string
	// IsKnownModule, if set, tells the sources that the caller understands, and that are never read.
	IsKnownModule func(source string) bool
	// OutputOf, if set, gives an output of a module that is not read.
	OutputOf func(call *Resource, name string) cty.Value
}

// Assignment is a --var-file if File is set, and else a --var.
type Assignment struct {
	File, Name, Value string
	// IsDoubtful is set for a file that may or may not be used. The variables in it become unknown.
	IsDoubtful bool
}

// ModuleCall is the Type of the call of a module that is not read.
const ModuleCall = "module"

// Resource is one instance of a resource, or of the call of a module that is not read.
type Resource struct {
	// Value holds its arguments and nested blocks.
	Value
	Type, Name string
	// Address is Terraform's, such as module.eks.aws_eks_node_group.main["web"].
	Address string
	// Doubt is the count or the for_each that is unknown, of the resource or of a module above it.
	Doubt *Value
}

// Configuration is a root module with its values, a plan or a state. It is not safe for concurrent use.
type Configuration struct {
	// Encrypted are the files that could not be read for that reason, as reports show them.
	Encrypted []string

	files   disk.FS
	options Options
	// root is nil for a plan or a state, which has only listed.
	root   *module
	listed []*Resource
	// folders holds the parsed modules by their path, and texts the files by the name that reports show.
	folders     map[string]*folder
	texts       map[string]fileText
	secretLines map[string]bool
	// attributeNames are all that some expression reads from an object.
	attributeNames map[string]bool
	functions      map[string]function.Function
	// downloaded gives the folder of each module that terraform init has fetched, by its key.
	downloaded map[string]string
	// linked holds the resources that links have been made to, by their address.
	linked map[string]*Resource
	// read holds the absolute paths of the files and folders that were opened.
	read  map[string]bool
	usage usage
	err   *source.Error
}

func newConfiguration(files disk.FS, options Options) *Configuration {
	options.Workspace = cmp.Or(options.Workspace, "default")
	return &Configuration{
		files:          files,
		options:        options,
		folders:        map[string]*folder{},
		texts:          map[string]fileText{},
		secretLines:    map[string]bool{},
		attributeNames: map[string]bool{"id": true, "name": true},
		linked:         map[string]*Resource{},
		read:           map[string]bool{},
	}
}

// Load parses the root module in a folder, with its local modules and its var files. Ask Err for a failure.
func Load(files disk.FS, dir string, options Options) *Configuration {
	c := newConfiguration(files, options)
	c.root = &module{Configuration: c, memo: map[string]Value{}, declared: map[string]*repeated{}}
	c.functions = c.newFunctions()
	c.downloaded = c.readDownloaded(dir)
	c.root.folder = c.loadFolder(dir, "", 0)
	c.root.assignRootVariables()
	return c
}

// IsState reports whether this is a plan or a state.
func (c *Configuration) IsState() bool { return c.root == nil }

// Err is the first failure so far. Evaluation is lazy, so ask for it last.
func (c *Configuration) Err() *source.Error { return c.err }

// Read lists the absolute paths of the files and folders that have been opened.
func (c *Configuration) Read() []string { return slices.Sorted(maps.Keys(c.read)) }

// Resources lists the instances of some types, in all modules.
func (c *Configuration) Resources(types ...string) []*Resource {
	if c.root == nil {
		return lists.Filter(c.listed, func(r *Resource) bool { return slices.Contains(types, r.Type) })
	}
	return c.root.resources(types)
}

// Follow gives the resource that a value is the id or the name of, or nil.
func (c *Configuration) Follow(v Value) *Resource {
	if target, isLink := v.Link(); isLink {
		return c.linked[target]
	}

	// A state has the real IDs.
	id, isKnown := v.Text()
	for _, r := range c.listed {
		if own, _ := r.Get("id").Text(); isKnown && own == id {
			return r
		}
	}
	return nil
}

// Refuse records that Terraform would refuse a value.
func (c *Configuration) Refuse(v Value, message, remedy string) {
	c.fail(v.Location(), message, remedy)
}

func (c *Configuration) fail(at source.Location, message, remedy string) {
	if c.err == nil {
		c.err = &source.Error{Location: at, Message: message, Remedy: remedy}
	}
}

// failToParse quotes nothing of the file, which may hold secrets.
func (c *Configuration) failToParse(name string, diagnostics hcl.Diagnostics) {
	first := diagnostics[0]
	at := source.Location{Path: name, Line: 1, Column: 1}
	if first.Subject != nil {
		at.Line = first.Subject.Start.Line
		at.Column = first.Subject.Start.Column
	}
	c.fail(at, fmt.Sprintf("Terraform cannot read this: %s", first.Summary), "correct it; terraform validate says more")
}
