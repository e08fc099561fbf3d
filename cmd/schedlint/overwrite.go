package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/disk/atomicfile"
	"github.com/schedlint/schedlint/internal/source"
)

func (o outputs) files() (paths []string) {
	for _, each := range o {
		if each.path != standardStream {
			paths = append(paths, each.path)
		}
	}
	return paths
}

// spare refuses a report that would replace an input: a file that is named as one, or one
// that a search of some folders, or of their repositories, could read.
func (o outputs) spare(named, folders []string) error {
	for _, path := range o.files() {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue
		}
		isNamed := slices.ContainsFunc(named, func(input string) bool {
			other, err := os.Stat(input)
			return err == nil && os.SameFile(info, other)
		})
		target := atomicfile.Target(path)
		if isNamed || slices.ContainsFunc(folders, func(folder string) bool {
			repository, found := disk.FS{}.Repository(atomicfile.Target(folder))
			return disk.Within(target, atomicfile.Target(folder)) || found && disk.Within(target, repository)
		}) && isSource(target) {
			return fmt.Errorf("-o would write a report over the input %s; name another file", path)
		}
	}
	return nil
}

// isSource tells a manifest, or a part of a chart, from an earlier report.
func isSource(path string) bool {
	data, _ := source.ReadFile(path) // What cannot be read is no input.
	declares := bytes.Contains(data, []byte(`"apiVersion"`))
	name := strings.ToLower(filepath.Base(path))
	switch filepath.Ext(name) {
	case ".yaml", ".yml", ".tpl", ".lock", ".env", ".properties", ".tgz":
		return declares || !json.Valid(data)
	case ".json":
		return declares || name == "values.schema.json"
	}
	return name == "kustomization" || name == ".helmignore" || filepath.Base(filepath.Dir(path)) == "templates"
}
