package helmfile

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// functions are Sprig's and helmfile's own, for a template whose paths start at a folder.
func (e *evaluation) functions(dir string) template.FuncMap {
	functions := sprig.TxtFuncMap()
	functions["sprigGet"] = functions["get"]
	for name, function := range functions {
		functions[name] = e.mindingUnknowns(function)
	}
	maps.Copy(functions, template.FuncMap{
		"get":            get,
		"getOrNil":       getOrNil,
		"setValueAtPath": setValueAtPath,
		"required":       required,
		"toYaml":         toYAML,
		"fromYaml":       fromYAML,
		"eq":             e.equals,
		"ne":             e.differs,

		"env":         func(name string) string { return e.Env[name] },
		"expandenv":   e.expandEnv,
		"requiredEnv": e.requiredEnv,

		"exec":             e.neverRun("the output of exec"),
		"envExec":          e.neverRun("the output of envExec"),
		"getHostByName":    e.neverRun("the answer to getHostByName"),
		"fetchSecretValue": e.neverRun(secretBackEnd),
		"expandSecretRefs": e.expandSecretRefs,

		"readFile":       func(name string) (string, error) { return e.contentsOf(dir, name) },
		"readDir":        func(name string) ([]string, error) { return e.readDir(dir, name) },
		"readDirEntries": func(name string) ([]fs.DirEntry, error) { return e.readDirEntries(dir, name) },
		"isFile":         func(name string) bool { return e.test(dir, name, e.Files.IsFile) },
		"isDir":          func(name string) bool { return e.test(dir, name, e.Files.IsDir) },

		"tpl": func(text string, data any) (string, error) { return e.tpl(dir, text, data) },
		// parseTemplate gives each template its own.
		"include": func(string, any) string { return "" },
	})
	return functions
}

func (e *evaluation) tpl(dir, text string, data any) (string, error) {
	parsed, err := e.parseTemplate(dir, text)
	if err != nil || parsed.Tree == nil {
		return "", err
	}
	return e.executeNested(parsed, mainTemplate, data)
}

// mark stands for something unknown that a template has come upon.
func (e *evaluation) mark(what string) string {
	e.running.met = what
	return e.unknowns.Mark("%s", what)
}

func (e *evaluation) neverRun(what string) func(...any) string {
	return func(...any) string { return e.mark(what) }
}

func (e *evaluation) requiredEnv(name string) string {
	if value := e.Env[name]; value != "" {
		return value
	}
	return e.mark("the variable " + source.Clip(name))
}

func (e *evaluation) expandSecretRefs(values map[string]any) (any, error) {
	text, err := toYAML(values)
	if err != nil {
		return nil, err
	}
	return fromYAML(e.withoutReferences(text))
}

// contentsOf gives a mark for a file that is kept elsewhere.
func (e *evaluation) contentsOf(dir, name string) (string, error) {
	if what := e.unknownPath(dir, name); what != "" {
		return e.mark(what), nil
	}
	data, err := e.Files.Read(e.Files.Join(dir, name))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", source.Clip(name), err)
	}
	return source.Text(data), nil
}

func (e *evaluation) unknownPath(dir, name string) string {
	if what := e.unknowns.In(name); what != "" {
		return what
	}
	return e.unknownFile(dir, e.Files.Join(dir, name))
}

func (e *evaluation) readDirEntries(dir, name string) ([]fs.DirEntry, error) {
	if what := e.unknownPath(dir, name); what != "" {
		return nil, errUnknown(e.mark(what))
	}
	return e.Files.ReadDir(e.Files.Join(dir, name))
}

func (e *evaluation) readDir(dir, name string) (paths []string, err error) {
	entries, err := e.readDirEntries(dir, name)
	for _, entry := range entries {
		if !entry.IsDir() {
			paths = append(paths, filepath.Join(name, entry.Name()))
		}
	}
	return paths, err
}

// test is false for a path that is kept elsewhere, which is a guess.
func (e *evaluation) test(dir, name string, passes func(path string) bool) bool {
	if what := e.unknownPath(dir, name); what != "" {
		e.running.branchedOn = what
		return false
	}
	return passes(e.Files.Join(dir, name))
}

// get takes a dotted path, a default if there are three arguments, and a mapping.
func get(path string, arguments ...any) (any, error) {
	if len(arguments) != 1 && len(arguments) != 2 {
		return nil, errors.New("it takes a path, optionally a default, and a mapping")
	}
	value := arguments[len(arguments)-1]
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		if text, isText := value.(string); isText && plan.FirstMark(text) != "" {
			return text, nil
		}
		next, isContainer := member(value, key)
		switch {
		case next.IsValid():
			value = next.Interface()
		case isContainer && len(arguments) == 2:
			return arguments[0], nil
		default:
			return nil, fmt.Errorf("there is no value for %s", source.Quote(key))
		}
	}
	return value, nil
}

// member finds a key of a mapping, or a field of what templates see.
func member(container any, key string) (value reflect.Value, isContainer bool) {
	switch of := reflect.Indirect(reflect.ValueOf(container)); {
	case of.Kind() == reflect.Map && of.Type().Key().Kind() == reflect.String:
		return of.MapIndex(reflect.ValueOf(key)), true
	case of.Kind() == reflect.Struct:
		return of.FieldByName(key), true
	}
	return reflect.Value{}, false
}

func getOrNil(path string, values any) any {
	value, _ := get(path, values) // What is not there is nil.
	return value
}

func setValueAtPath(path string, value any, values map[string]any) (map[string]any, error) {
	field := source.Dotted(path)
	parent, isMapping := getOrNil(strings.Join(field[:len(field)-1], "."), values).(map[string]any)
	if !isMapping {
		return nil, fmt.Errorf("there is no mapping above %s", source.Quote(path))
	}
	parent[field.Last()] = value
	return values, nil
}

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, errors.New(message)
	}
	return value, nil
}

func toYAML(value any) (string, error) {
	text, err := yaml.MarshalWithOptions(value, &yaml.EncoderOptions{SeqIndent: yaml.WideSequenceStyle})
	return string(text), err
}

func fromYAML(text string) (any, error) {
	roots, err := tree.Parse([]byte(text))
	if len(roots) == 0 {
		return nil, err
	}
	return decode(roots[0]), nil
}

var shellVariable = regexp.MustCompile(`\$\{[^}]*\}|\$\w+`)

// expandEnv reads the variables that the config gives, where Sprig's would read those of the process.
func (e *evaluation) expandEnv(text string) string {
	return shellVariable.ReplaceAllStringFunc(text, func(variable string) string {
		return e.Env[strings.Trim(variable, "${}")]
	})
}
