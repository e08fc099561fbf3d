package config

import (
	_ "embed" // for the schema
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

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
func Find() (file, repository string) {
	for folder := "."; ; folder = filepath.Join(folder, "..") {
		for _, name := range []string{FileName, ".schedlint.yml"} {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil && file == "" {
				file = filepath.Join(folder, name)
			}
		}
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return file, folder
		}
		here, _ := os.Stat(folder)
		if parent, err := os.Stat(filepath.Join(folder, "..")); err != nil || os.SameFile(here, parent) {
			return file, ""
		}
	}
}

// Read opens a config. Rules holds the IDs that it may name.
func Read(file string, rules []string) (*Config, error) {
	data, err := source.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	return Parse(file, data, rules)
}

// Parse is Read for contents that are at hand. The error lists every mistake,
// one a line.
func Parse(file string, data []byte, rules []string) (*Config, error) {
	tree, syntax := source.ParseOne(filepath.ToSlash(file), data)
	if syntax != nil {
		return nil, syntax
	}
	if declared := source.Get(
		tree.Root,
		"version",
	); source.TypeOf(declared) == source.Number &&
		source.Float(declared) > version {
		return nil, &source.Error{Location: tree.Locate(source.Field{"version"}), Message: fmt.Sprintf(
			"this is a version %s config, and this schedlint reads up to version %d; upgrade schedlint",
			declared.Value,
			version,
		)}
	}
	if mistakes := configSchema.Check(tree); len(mistakes) > 0 {
		return nil, join(append(mistakes, misnamedRules(tree, rules)...))
	}
	c := &Config{Path: file}
	if err := schema.Decode(tree.Root, c); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	c.takeFromText(tree)
	if mistakes := append(misnamedRules(tree, rules), c.mistakes(tree)...); len(mistakes) > 0 {
		return nil, join(mistakes)
	}
	return c, c.resolvePaths()
}

func join(mistakes []*source.Error) error {
	errs := make([]error, len(mistakes))
	for i, mistake := range mistakes {
		errs[i] = mistake
	}
	return errors.Join(errs...)
}

// takeFromText fills in what decoding loses: lines, and the 0 of version 1.30.
func (c *Config) takeFromText(tree *source.Tree) {
	release := func(steps ...string) string {
		if node := source.Get(tree.Root, steps...); source.TypeOf(node) != source.Null {
			return node.Value
		}
		return ""
	}
	c.KubeVersion = release("kubeVersion")
	for name, environment := range c.Environments {
		environment.KubeVersion = release("environments", name, "kubeVersion")
		c.Environments[name] = environment
	}
	for i := range c.Ignore {
		c.Ignore[i].Location = tree.Locate(source.Field{"ignore"}.Index(i).Key("rule"))
	}
}

func (c *Config) resolvePaths() error {
	folder := filepath.Dir(c.Path)
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	resolve := func(file *string) {
		if *file != "" && !filepath.IsAbs(*file) {
			*file = filepath.Join(folder, *file)
		}
	}
	anchor := func(glob *string) {
		if *glob != "" {
			*glob = path.Join(LiteralGlob(absolute), *glob)
		}
	}
	resolve(&c.Nodes)
	resolve(&c.Baseline)
	for i := range c.Remotes {
		resolve(&c.Remotes[i].Path)
	}
	for i := range c.Exclude {
		anchor(&c.Exclude[i])
	}
	for i := range c.Ignore {
		anchor(&c.Ignore[i].Path)
	}
	for name, environment := range c.Environments {
		resolve(&environment.Nodes)
		for i := range environment.Sources {
			resolve(&environment.Sources[i].Path)
			for j := range environment.Sources[i].Values {
				resolve(&environment.Sources[i].Values[j])
			}
		}
		c.Environments[name] = environment
	}
	return nil
}

// LiteralGlob returns the glob that matches only this file.
func LiteralGlob(file string) string {
	return strings.NewReplacer(
		`\`,
		`\\`,
		"*",
		`\*`,
		"?",
		`\?`,
		"[",
		`\[`,
		"]",
		`\]`,
		"{",
		`\{`,
		"}",
		`\}`,
	).Replace(
		filepath.ToSlash(file),
	)
}
