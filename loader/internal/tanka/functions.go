package tanka

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	gojsonnet "github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fill"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Renderers render what the code asks for.
type Renderers struct {
	Chart   func(helm.Request) (helm.Output, error)
	Overlay func(kustomize.Request) (kustomize.Output, error)
}

// natives are the functions that Tanka offers through std.native.
type natives struct {
	files     disk.FS
	chart     helm.Request
	renderers Renderers

	read []string
	uses []remote.Use
	// lacksChart is set once the code has asked for a chart that has not been downloaded.
	lacksChart bool
}

func (n *natives) all() []*gojsonnet.NativeFunction {
	return []*gojsonnet.NativeFunction{
		native("parseJson", "json", func(texts []string) (value any, err error) {
			err = json.Unmarshal([]byte(texts[0]), &value)
			return value, err
		}),
		native("parseYaml", "yaml", func(texts []string) (any, error) { return parseYAML(texts[0]) }),
		native("manifestJsonFromJson", "json indent", func(texts []string) (any, error) {
			return texts[0] + "\n", nil
		}),
		native("manifestYamlFromJson", "json", func(texts []string) (any, error) {
			text, err := jsonyaml.JSONToYAML([]byte(texts[0]))
			return string(text), err
		}),
		native("escapeStringRegex", "str", func(texts []string) (any, error) {
			return regexp.QuoteMeta(texts[0]), nil
		}),
		native("regexMatch", "regex string", func(texts []string) (any, error) {
			return regexp.MatchString(texts[0], texts[1])
		}),
		native("regexSubst", "regex src repl", func(texts []string) (any, error) {
			pattern, err := regexp.Compile(texts[0])
			if err != nil {
				return nil, err
			}
			return pattern.ReplaceAllString(texts[1], texts[2]), nil
		}),
		native("sha256", "str", func(texts []string) (any, error) {
			return fmt.Sprintf("%x", sha256.Sum256([]byte(texts[0]))), nil
		}),
		native("helmTemplate", "name chart opts", n.helmTemplate),
		native("kustomizeBuild", "path opts", n.kustomizeBuild),
	}
}

// native hands a function its arguments as texts. Those that are none are written as JSON.
func native(name, parameters string, run func(texts []string) (any, error)) *gojsonnet.NativeFunction {
	function := &gojsonnet.NativeFunction{Name: name}
	for parameter := range strings.FieldsSeq(parameters) {
		function.Params = append(function.Params, ast.Identifier(parameter))
	}
	function.Func = func(arguments []any) (any, error) {
		var texts []string
		for _, argument := range arguments {
			text, isText := argument.(string)
			if !isText {
				encoded, _ := json.Marshal(argument) // It comes from JSON.
				text = string(encoded)
			}
			texts = append(texts, text)
		}
		return run(texts)
	}
	return function
}

func parseYAML(text string) ([]any, error) {
	roots, err := tree.Parse([]byte(text))
	documents := make([]any, len(roots))
	for i, root := range roots {
		if err := jsonyaml.Unmarshal(tree.Emit(root), &documents[i]); err != nil {
			return nil, err
		}
	}
	return documents, err
}

// renderOptions is the last argument of helmTemplate and kustomizeBuild.
type renderOptions struct {
	CalledFrom, Namespace, NameFormat string
	APIVersions                       []string
	Values                            json.RawMessage
	NoHooks, SkipSchemaValidation     bool
}

func (n *natives) helmTemplate(arguments []string) (any, error) {
	var options renderOptions
	if err := json.Unmarshal([]byte(arguments[2]), &options); err != nil {
		return nil, err
	}
	request := n.chart
	request.ReleaseName = arguments[0]
	request.Chart = n.files.Join(filepath.Dir(options.CalledFrom), arguments[1])
	request.Namespace = options.Namespace
	request.APIVersions = slices.Concat(request.APIVersions, options.APIVersions)
	request.SkipSchema = options.SkipSchemaValidation
	request.Values = []helm.Values{{YAML: options.Values}}
	n.read = append(n.read, request.Chart)
	if !n.files.Exists(request.Chart) {
		n.lacksChart = true
		return nil, fmt.Errorf("there is no chart %s", n.files.Show(request.Chart))
	}
	output, err := n.renderers.Chart(request)
	if err := cmp.Or(n.noteRemotes(output.Uses, output.Missing), err); err != nil {
		return nil, err
	}
	var texts []string
	for _, rendered := range output.Templates {
		texts = append(texts, rendered.Text)
	}
	return byName(texts, options)
}

func (n *natives) kustomizeBuild(arguments []string) (any, error) {
	var options renderOptions
	if err := json.Unmarshal([]byte(arguments[1]), &options); err != nil {
		return nil, err
	}
	dir := n.files.Join(filepath.Dir(options.CalledFrom), arguments[0])
	n.read = append(n.read, dir)
	output, err := n.renderers.Overlay(kustomize.Request{Dir: dir, FileToBlame: options.CalledFrom, Helm: n.chart})
	if err := cmp.Or(n.noteRemotes(output.Uses, output.Missing), err); err != nil {
		return nil, err
	}
	var texts []string
	for _, object := range output.Objects {
		texts = append(texts, object.Text)
	}
	return byName(texts, options)
}

// noteRemotes returns an error if a remote source is missing.
func (n *natives) noteRemotes(uses []remote.Use, missing []*problem.Problem) error {
	n.uses = append(n.uses, uses...)
	if len(missing) == 0 {
		return nil
	}
	n.lacksChart = true
	return missing[0]
}

// byName gives the objects in some texts under keys such as deployment_web, by which the code patches them.
func byName(texts []string, options renderOptions) (map[string]any, error) {
	format := cmp.Or(options.NameFormat, `{{ print .kind "_" .metadata.name | snakecase }}`)
	naming, err := template.New("nameFormat").Funcs(fill.Functions()).Parse(format)
	if err != nil {
		return nil, err
	}
	roots, err := tree.Parse([]byte(strings.Join(texts, "\n---\n")))
	objects := map[string]any{}
	for _, root := range roots {
		if !source.Has(root, "kind") || options.NoHooks && helm.IsHook(root) {
			continue
		}
		var object any
		var name strings.Builder
		if err := jsonyaml.Unmarshal(tree.Emit(root), &object); err != nil {
			return nil, err
		}
		if err := naming.Execute(&name, object); err != nil {
			return nil, err
		}
		objects[name.String()] = object
	}
	return objects, err
}
