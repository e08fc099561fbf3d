package config

import (
	_ "embed"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/schema"
)

// FileName is what Find looks for, and `schedlint init` writes.
const FileName = ".schedlint.yaml"

const version = 1

//go:embed config.schema.json
var schemaText string

var configSchema = schema.New(schemaText)

// Find looks for a config from the working folder up to the root of its
// repository. It returns both as relative paths, each empty if there is none.
func Find(dir disk.Dir) (file, repository string) {
	for folder := "."; ; folder = filepath.Join(folder, "..") {
		if file == "" {
			file = fileIn(dir, folder)
		}
		if _, err := dir.Stat(filepath.Join(folder, ".git")); err == nil {
			return file, folder
		}
		parent := filepath.Join(folder, "..")
		if !dir.IsDir(parent) || dir.IsSame(folder, parent) {
			return file, ""
		}
	}
}

func fileIn(dir disk.Dir, folder string) string {
	for _, name := range []string{FileName, ".schedlint.yml"} {
		if file := filepath.Join(folder, name); dir.Has(file) {
			return file
		}
	}
	return ""
}

// Read opens a config. Rules holds the IDs that it may name.
func Read(dir disk.Dir, file string, rules []string) (*Config, error) {
	data, err := dir.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	return Parse(dir, file, data, rules)
}

// Parse is Read for contents that are at hand. The error lists every mistake,
// one a line.
func Parse(dir disk.Dir, file string, data []byte, rules []string) (*Config, error) {
	tree, syntax := source.ParseOne(filepath.ToSlash(file), data)
	if syntax != nil {
		return nil, syntax
	}
	if err := checkVersion(tree); err != nil {
		return nil, err
	}
	misnamed := misnamedRules(tree, rules)
	if mistakes := configSchema.Check(tree); len(mistakes) > 0 {
		return nil, join(append(mistakes, misnamed...))
	}
	c := &Config{Path: file}
	if err := schema.Decode(tree.Root, c); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	c.takeFromText(tree)
	if mistakes := slices.Concat(misnamed, c.mistakes(tree)); len(mistakes) > 0 {
		return nil, join(mistakes)
	}
	c.resolvePaths()
	c.anchorGlobs(dir)
	return c, nil
}

func checkVersion(tree *source.Tree) error {
	declared := source.Get(tree.Root, "version")
	isNewer := source.TypeOf(declared) == source.Number && source.Float(declared) > version
	if !isNewer {
		return nil
	}
	const message = "this is a version %s config, and this schedlint reads up to version %d; upgrade schedlint"
	at := tree.Locate(source.Field{"version"})
	return &source.Error{Location: at, Message: fmt.Sprintf(message, declared.Value, version)}
}

func join(mistakes []*source.Error) error {
	errs := make([]error, len(mistakes))
	for i, mistake := range mistakes {
		errs[i] = mistake
	}
	return errors.Join(errs...)
}

// takeFromText fills in what decoding loses: names that are keys, lines, and the 0 of version 1.30.
func (c *Config) takeFromText(tree *source.Tree) {
	asWritten := func(steps ...string) string {
		if node := source.Get(tree.Root, steps...); source.TypeOf(node) != source.Null {
			return node.Value
		}
		return ""
	}
	c.KubeVersion = asWritten("kubeVersion")
	c.Nodes.keepNumbersAsWritten(source.Get(tree.Root, "nodes"))
	for name, environment := range c.Environments {
		environment.Name = name
		environment.KubeVersion = asWritten("environments", name, "kubeVersion")
		environment.Nodes.keepNumbersAsWritten(source.Get(tree.Root, "environments", name, "nodes"))
		c.Environments[name] = environment
	}
	for _, entry := range source.Elements(source.Get(tree.Root, "workloads")) {
		c.Workloads = append(c.Workloads, manifest.ReadWorkloadMapping(tree, entry))
	}
	for i := range c.Ignore {
		c.Ignore[i].Location = tree.Locate(source.Field{"ignore"}.Index(i).Key("rule"))
	}
}

// resolvePaths makes the paths start at the working folder. They are written from the config's own.
func (c *Config) resolvePaths() {
	resolve := func(file *string) {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(filepath.Dir(c.Path), *file)
		}
	}
	c.Nodes.eachPath(resolve)
	resolve(&c.Baseline)
	for i := range c.Helmfile.StateValues {
		resolve(&c.Helmfile.StateValues[i])
	}
	for i := range c.Remotes {
		resolve(&c.Remotes[i].Path)
	}
	for name, environment := range c.Environments {
		environment.Nodes.eachPath(resolve)
		for i := range environment.Sources {
			resolve(&environment.Sources[i].Path)
			for j := range environment.Sources[i].Values {
				resolve(&environment.Sources[i].Values[j])
			}
		}
		c.Environments[name] = environment
	}
}

// anchorGlobs makes the globs absolute.
func (c *Config) anchorGlobs(dir disk.Dir) {
	folder := LiteralGlob(dir.Abs(filepath.Dir(c.Path)))
	anchor := func(glob *string) {
		if *glob != "" {
			*glob = path.Join(folder, *glob)
		}
	}
	for i := range c.Exclude {
		anchor(&c.Exclude[i])
	}
	for i := range c.Ignore {
		anchor(&c.Ignore[i].Path)
		c.Ignore[i].dir = dir
	}
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// LiteralGlob returns the glob that matches only this file.
func LiteralGlob(file string) string { return globEscaper.Replace(filepath.ToSlash(file)) }
