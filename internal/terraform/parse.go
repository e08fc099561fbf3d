package terraform

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
)

// folder is the code of a module.
type folder struct {
	dir    string
	locals map[string]*hcl.Attribute
	// blocks holds the others by the way in which they are referred to: var.x, module.x, data.type.x or type.x.
	blocks map[string]*block
	// repeatable are the resources and the module calls, in the order of the files.
	repeatable []*block
	// outputs are the names of its outputs.
	outputs []string
}

// block is a top-level block.
type block struct {
	// kind is var, output, module, or the type of a resource, which for a data source starts with "data.".
	kind, name string
	at         hcl.Range
	// bodies are its own, and then those of override files.
	bodies []hcl.Body
	// code is that of a module which is read.
	code *folder
}

func (b *block) address() string { return b.kind + "." + b.name }

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "locals"},
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "output", LabelNames: []string{"name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
}}

// IsCodeFile reports whether Terraform or OpenTofu reads a file of this name as part of a module.
func IsCodeFile(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return (extension == ".tf" || extension == ".tofu") && !strings.HasPrefix(name, ".")
}

func isOverride(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// codeFilesIn lists a module's files, the overrides last. As in OpenTofu, x.tofu takes the place of x.tf.
func (c *Configuration) codeFilesIn(dir string) []string {
	names := lists.Filter(c.namesIn(dir), IsCodeFile)
	names = lists.Filter(names, func(name string) bool {
		twin := strings.Replace(name, ".tf", ".tofu", 1)
		_, hasTwin := slices.BinarySearch(names, twin)
		return twin == name || !hasTwin
	})
	overrides := lists.Filter(names, isOverride)
	return append(slices.DeleteFunc(names, isOverride), overrides...)
}

// namesIn lists the files of a folder, sorted. One that is absent, as a submodule may be, has none.
func (c *Configuration) namesIn(dir string) (names []string) {
	c.read[dir] = true
	entries, err := c.files.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.failToRead(dir, err)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (c *Configuration) failToRead(path string, err error) {
	name := c.files.Show(path)
	at := source.Location{Path: name, Line: 1, Column: 1}
	c.fail(at, fmt.Sprintf("cannot read %s: %v", name, err), "correct the path")
}

// parsedFile is a file of code or of variables.
type parsedFile struct {
	path, name, text string
	readErr          error
	isEncrypted      bool
	body             hcl.Body
	diagnostics      hcl.Diagnostics
}

// parseFile is safe for concurrent use.
func parseFile(files disk.FS, path string) *parsedFile {
	data, err := files.Read(path)
	f := &parsedFile{path: path, name: files.Show(path), readErr: err, isEncrypted: source.IsEncrypted(data)}
	if err != nil || f.isEncrypted {
		return f
	}

	f.text = source.Text(data)
	var file *hcl.File
	if strings.HasPrefix(strings.TrimSpace(f.text), "{") {
		file, f.diagnostics = hcljson.Parse([]byte(f.text), f.name)
	} else {
		file, f.diagnostics = hclsyntax.ParseConfig([]byte(f.text), f.name, hcl.InitialPos)
	}
	f.body = file.Body
	return f
}

// accept takes note of a file, and reports whether it has a body to go on with.
func (c *Configuration) accept(f *parsedFile, holdsValues bool) bool {
	c.read[f.path] = true
	switch {
	case f.readErr != nil:
		c.failToRead(f.path, f.readErr)
	case f.isEncrypted:
		c.Encrypted = append(c.Encrypted, f.name)
	case f.diagnostics.HasErrors():
		c.failToParse(f.name, f.diagnostics)
	default:
		c.texts[f.name] = fileText{text: f.text, holdsValues: holdsValues}
		return true
	}
	return false
}

// loadFolder parses a module and those that it calls. The key is the one that terraform init gives the module.
func (c *Configuration) loadFolder(dir, key string, depth int) *folder {
	if known := c.folders[dir]; known != nil {
		return known
	}
	code := &folder{dir: dir, locals: map[string]*hcl.Attribute{}, blocks: map[string]*block{}}
	c.folders[dir] = code

	names := c.codeFilesIn(dir)
	files := make([]*parsedFile, len(names))
	parallel.Each(len(names), nil, func(i int) { files[i] = parseFile(c.files, filepath.Join(dir, names[i])) })
	for i, file := range files {
		if c.accept(file, false) {
			c.addFile(code, file, isOverride(names[i]))
		}
	}

	for _, call := range code.repeatable {
		if call.kind == ModuleCall && c.allowsDepth(call, depth) {
			c.loadCalled(call, dir, strings.TrimPrefix(key+"."+call.name, "."), depth)
		}
	}
	return code
}

// loadCalled gives a call its code, if that is at hand and the caller does not know the module by itself.
func (c *Configuration) loadCalled(call *block, callerDir, key string, depth int) {
	address, _ := c.literal(call.bodies, "source").Text()
	dir := c.downloaded[key]
	if IsLocal(address) {
		dir = c.files.Join(callerDir, address)
	} else if isKnown := c.options.IsKnownModule; dir == "" || isKnown != nil && isKnown(address) {
		return
	}
	if code := c.loadFolder(dir, key, depth+1); len(code.blocks)+len(code.locals) > 0 {
		call.code = code
	}
}

// IsLocal reports whether the source of a module is a path.
func IsLocal(address string) bool {
	return strings.HasPrefix(address, "./") || strings.HasPrefix(address, "../") || address == ".."
}

// readDownloaded reads the list that terraform init and terraform get leave, if there is one.
func (c *Configuration) readDownloaded(dir string) map[string]string {
	var manifest struct{ Modules []struct{ Key, Dir string } }
	data, err := c.files.Read(filepath.Join(dir, ".terraform", "modules", "modules.json"))
	if err != nil || json.Unmarshal(data, &manifest) != nil {
		return nil
	}

	folders := map[string]string{}
	for _, entry := range manifest.Modules {
		folders[entry.Key] = c.files.Join(dir, entry.Dir)
	}
	return folders
}

func (c *Configuration) addFile(code *folder, file *parsedFile, overrides bool) {
	content, _, diagnostics := file.body.PartialContent(fileSchema)
	if diagnostics.HasErrors() {
		c.failToParse(file.name, diagnostics)
		return
	}
	if native, isNative := file.body.(*hclsyntax.Body); isNative {
		c.prepareExpressions(native)
	}

	for _, written := range content.Blocks {
		if written.Type != "locals" {
			c.addBlock(code, newBlock(written), overrides)
			continue
		}
		locals, _ := written.Body.JustAttributes() // A nested block is no local.
		for name, local := range locals {
			code.locals[name] = local
		}
	}
}

func newBlock(written *hcl.Block) *block {
	b := &block{kind: written.Type, name: written.Labels[len(written.Labels)-1], at: written.DefRange}
	b.bodies = []hcl.Body{written.Body}
	switch written.Type {
	case "variable":
		b.kind = "var"
	case "resource":
		b.kind = written.Labels[0]
	case "data":
		b.kind = "data." + written.Labels[0]
	}
	return b
}

func (c *Configuration) addBlock(code *folder, b *block, overrides bool) {
	earlier := code.blocks[b.address()]
	switch {
	case earlier != nil && overrides:
		earlier.bodies = append(earlier.bodies, b.bodies...)
		return
	case earlier != nil:
		message := fmt.Sprintf("%s is declared twice, here and in %s", source.Clip(b.address()), earlier.at.Filename)
		c.fail(c.locationOf(b.at), message, "remove or rename one of them")
		return
	case b.kind == "output":
		code.outputs = append(code.outputs, b.name)
	case b.kind != "var":
		code.repeatable = append(code.repeatable, b)
	}
	code.blocks[b.address()] = b
}

// prepareExpressions notes the attributes and functions that a file uses, and has its loops counted.
func (c *Configuration) prepareExpressions(code hclsyntax.Node) {
	noteAttributes := func(steps hcl.Traversal) {
		for _, step := range steps {
			if attribute, is := step.(hcl.TraverseAttr); is {
				c.attributeNames[attribute.Name] = true
			}
		}
	}
	_ = hclsyntax.VisitAll(code, func(node hclsyntax.Node) hcl.Diagnostics { // The visitor has no diagnostics.
		switch e := node.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			noteAttributes(e.Traversal[min(len(e.Traversal), 2):])
		case *hclsyntax.RelativeTraversalExpr:
			noteAttributes(e.Traversal)
		case *hclsyntax.FunctionCallExpr:
			if _, isKnown := c.functions[e.Name]; !isKnown {
				c.functions[e.Name] = unknowable
			}
		case *hclsyntax.ForExpr:
			e.CollExpr = c.counted(e.CollExpr)
			noteLoopAttributes(e, noteAttributes)
		}
		return nil
	})
}

// noteLoopAttributes finds the id in s.id, where s is a loop's variable and not the type of a resource.
func noteLoopAttributes(loop *hclsyntax.ForExpr, note func(hcl.Traversal)) {
	for _, part := range []hclsyntax.Expression{loop.KeyExpr, loop.ValExpr, loop.CondExpr} {
		if part == nil {
			continue
		}
		for _, reference := range part.Variables() {
			if reference.RootName() == loop.ValVar {
				note(reference)
			}
		}
	}
}
