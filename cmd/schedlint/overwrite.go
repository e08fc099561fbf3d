package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
)

// checkNoInputIsReplaced refuses a report that would replace a file that is named as an input, or
// one that a search of some folders, or of their repositories, could read.
func (a *app) checkNoInputIsReplaced(reports outputs, named, searched []string) error {
	for _, path := range reports.files() {
		info, err := a.dir.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue
		}
		target := a.dir.Target(path)
		isNamed := slices.ContainsFunc(named, func(input string) bool { return a.dir.IsSame(path, input) })
		isSearched := slices.ContainsFunc(searched, func(folder string) bool { return a.mayReach(folder, target) })
		if isNamed || isSearched && isSource(target) {
			return fmt.Errorf("-o would write a report over the input %s; name another file", path)
		}
	}
	return nil
}

// mayReach reports whether a file lies in a folder, or in that folder's repository.
func (a *app) mayReach(folder, file string) bool {
	folder = a.dir.Target(folder)
	if repository, found := (disk.FS{}).Repository(folder); found {
		folder = repository
	}
	return disk.Within(file, folder)
}

// isSource tells a manifest, or a part of a chart, from an earlier report.
func isSource(path string) bool {
	data, _ := source.ReadFile(path) // What cannot be read is no input.
	hasObjectInJSON := bytes.Contains(data, []byte(`"apiVersion"`))
	name := strings.ToLower(filepath.Base(path))
	switch filepath.Ext(name) {
	case ".yaml", ".yml", ".tpl", ".lock", ".env", ".properties", ".tgz":
		return hasObjectInJSON || !json.Valid(data)
	case ".json":
		return hasObjectInJSON || name == "values.schema.json"
	}
	return name == "kustomization" || name == ".helmignore" || filepath.Base(filepath.Dir(path)) == "templates"
}
