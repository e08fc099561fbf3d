package inventory

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
)

// Code is infrastructure code that may declare a cluster. Its paths are as reports show them.
type Code struct {
	// Path is a root module, or a file of eksctl or kOps.
	Path string
	// VarFiles are those that suit a root module, and that Terraform does not read by itself.
	VarFiles []string
}

// FindCode picks from the files of Terraform and the objects of a repository. It evaluates nothing.
func FindCode(files disk.FS, terraformFiles []string, units []*manifest.Unit) (found []Code) {
	outline := outlineOf(files, terraformFiles)
	for _, root := range outline.rootModules() {
		code := Code{Path: files.Show(root)}
		for _, file := range slices.Sorted(maps.Keys(outline.assigned)) {
			if outline.isVarFileOf(root, file) {
				code.VarFiles = append(code.VarFiles, files.Show(file))
			}
		}
		found = append(found, code)
	}

	var configs []string
	for _, unit := range units {
		for _, object := range unit.Objects {
			d := document{object: object}
			if isEksctl(d) || isKops(d) && object.Ref.Kind == "InstanceGroup" {
				configs = append(configs, object.Origin.File())
			}
		}
	}
	for _, path := range lists.Union(configs) {
		found = append(found, Code{Path: path})
	}
	return found
}

var (
	moduleSource  = regexp.MustCompile(`(?m)^\s*source\s*=\s*"([^"]+)"`)
	variableBlock = regexp.MustCompile(`(?m)^variable\s+"?([\w-]+)`)
	assignment    = regexp.MustCompile(`(?m)^([\w-]+)\s*=`)
)

// terraformOutline is what the text of a repository's files shows. A guess is enough for a suggestion.
type terraformOutline struct {
	// withCluster lists folders. callers and variables go by the folder of a module, and assigned by var file.
	withCluster                  []string
	callers, variables, assigned map[string][]string
}

func outlineOf(files disk.FS, terraformFiles []string) *terraformOutline {
	o := &terraformOutline{
		callers:   map[string][]string{},
		variables: map[string][]string{},
		assigned:  map[string][]string{},
	}
	for _, file := range terraformFiles {
		data, _ := files.Read(file) // What cannot be read is not worth suggesting.
		text := source.Text(data)
		dir := filepath.Dir(file)
		if terraform.IsVarFile(file) {
			o.assigned[file] = captured(assignment, text)
			continue
		}
		o.variables[dir] = append(o.variables[dir], captured(variableBlock, text)...)
		if infra.MayDeclareCluster(text) {
			o.withCluster = append(o.withCluster, dir)
		}
		for _, address := range lists.Filter(captured(moduleSource, text), terraform.IsLocal) {
			called := files.Join(dir, address)
			o.callers[called] = append(o.callers[called], dir)
		}
	}
	return o
}

func captured(pattern *regexp.Regexp, text string) (groups []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

// rootModules lists the folders that no module calls, and that lead to a cluster.
func (o *terraformOutline) rootModules() []string {
	dirs := lists.Union(o.withCluster)
	for i := 0; i < len(dirs); i++ {
		dirs = lists.Union(dirs, o.callers[dirs[i]])
	}
	slices.Sort(dirs)
	return lists.Filter(dirs, func(dir string) bool { return len(o.callers[dir]) == 0 })
}

// isVarFileOf takes a file in the root module. It also takes one in a folder without code, if that is near the
// module or the file is named after it, and if it sets mostly the module's variables.
func (o *terraformOutline) isVarFileOf(root, file string) bool {
	dir := filepath.Dir(file)
	if dir == root {
		return !terraform.IsAutoLoaded(filepath.Base(file))
	}
	_, hasCode := o.variables[dir]
	isNear := disk.Within(dir, root) || filepath.Dir(dir) == filepath.Dir(root)
	isNamedAfter := strings.HasPrefix(filepath.Base(file), filepath.Base(root)+".")
	declared := lists.Filter(
		o.assigned[file],
		func(name string) bool { return slices.Contains(o.variables[root], name) },
	)
	suits := len(declared)*4 >= len(o.assigned[file])*3
	return !hasCode && suits && (isNear || isNamedAfter)
}
