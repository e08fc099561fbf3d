package rootmodule

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/terraform"
)

// alternative is one way in which a module may be applied.
type alternative struct {
	label       string
	assignments []terraform.Assignment
}

// sharedName matches the var files that are a mere pattern, or a layer below or above those of each environment.
var sharedName = regexp.MustCompile(`(?i)common|default|shared|global|secret|backend|example|sample|template`)

// alternatives makes one for each var file that is kept with the module, unless the request names its own. A
// variable that only the other files set is unknown, since they may be further layers.
func alternatives(files disk.FS, request Request) (found []alternative) {
	namesFile := func(assignment terraform.Assignment) bool { return assignment.File != "" }
	if slices.ContainsFunc(request.Assignments, namesFile) {
		return []alternative{{assignments: request.Assignments}}
	}
	kept := varFilesOf(files, request.Dir)
	var doubtful []terraform.Assignment
	for _, path := range kept {
		doubtful = append(doubtful, terraform.Assignment{File: path, IsDoubtful: true})
	}
	for _, path := range kept {
		if !sharedName.MatchString(filepath.Base(path)) {
			assignments := slices.Concat(doubtful, []terraform.Assignment{{File: path}}, request.Assignments)
			found = append(found, alternative{label: disk.Relative(request.Dir, path), assignments: assignments})
		}
	}
	if len(found) == 0 {
		return []alternative{{assignments: slices.Concat(doubtful, request.Assignments)}}
	}
	return found
}

// varFilesOf lists those that Terraform must be told of, in a module's folder and up to two below it.
func varFilesOf(files disk.FS, dir string) []string {
	paths := lists.Filter(files.Glob(dir, "{,*/,*/*/}*.tfvars{,.json}"), func(path string) bool {
		if filepath.Dir(path) == dir {
			return !terraform.IsAutoLoaded(filepath.Base(path))
		}
		for folder := range disk.Upward(filepath.Dir(path)) {
			if folder == dir {
				return true
			}
			if len(files.Glob(folder, CodeFiles)) > 0 {
				break // It is another module's.
			}
		}
		return false
	})
	slices.Sort(paths)
	return paths
}
