package terraform

import (
	"bytes"
	"maps"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
)

// The file functions give an unknown value for a path outside the confinement, and so do not even tell whether it exists.

// pathOf starts a path at the root module, where Terraform runs.
func (c *Configuration) pathOf(argument cty.Value) (path string, isAllowed bool) {
	path = c.files.Join(c.root.dir, stepOf(argument))
	if c.files.Check(path) != nil {
		return "", false
	}
	c.read[path] = true
	return path, true
}

func (c *Configuration) file(arguments []cty.Value) (cty.Value, error) {
	path, isAllowed := c.pathOf(arguments[0])
	if !isAllowed {
		return cty.UnknownVal(cty.String), nil
	}

	data, err := c.files.Read(path)
	if err != nil {
		return cty.NilVal, err
	}
	if source.IsEncrypted(data) || bytes.Contains(data, []byte(source.SOPSValue)) {
		return cty.UnknownVal(cty.String), nil
	}
	return cty.StringVal(source.Text(data)), nil
}

func (c *Configuration) fileExists(arguments []cty.Value) (cty.Value, error) {
	path, isAllowed := c.pathOf(arguments[0])
	if !isAllowed {
		return cty.UnknownVal(cty.Bool), nil
	}
	return cty.BoolVal(c.files.IsFile(path)), nil
}

func (c *Configuration) fileSet(arguments []cty.Value) (cty.Value, error) {
	dir, isAllowed := c.pathOf(arguments[0])
	pattern := stepOf(arguments[1])
	if !isAllowed || !filepath.IsLocal(pattern) {
		return cty.DynamicVal, nil
	}

	var names []cty.Value
	for _, path := range c.files.Glob(dir, pattern) {
		if c.files.Check(path) == nil {
			names = append(names, cty.StringVal(disk.Relative(dir, path)))
		}
	}
	if len(names) == 0 {
		return cty.SetValEmpty(cty.String), nil
	}
	return cty.SetVal(names), nil
}

func (c *Configuration) templateFile(arguments []cty.Value) (cty.Value, error) {
	template, err := c.parseTemplate(arguments[0])
	if template == nil {
		return cty.UnknownVal(cty.String), err
	}
	// As in Terraform, a template renders no other.
	functions := maps.Clone(c.functions)
	functions["templatefile"] = unknowable
	value, diagnostics := template.Value(&hcl.EvalContext{Variables: arguments[1].AsValueMap(), Functions: functions})
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}
	return value, nil
}

// parseTemplate gives nil for a file that is not known.
func (c *Configuration) parseTemplate(path cty.Value) (hclsyntax.Expression, error) {
	text, err := c.file([]cty.Value{path})
	if err != nil || !text.IsKnown() {
		return nil, err
	}
	name := c.files.Show(c.files.Join(c.root.dir, stepOf(path)))
	template, diagnostics := hclsyntax.ParseTemplate([]byte(text.AsString()), name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	c.texts[name] = fileText{text: text.AsString()}
	c.prepareExpressions(template)
	return template, nil
}
