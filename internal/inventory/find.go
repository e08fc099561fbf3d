package inventory

import (
	"path/filepath"
	"regexp"
	"slices"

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
	// VarFiles are those near a root module that Terraform does not read by itself.
	VarFiles []string
}

// FindCode picks from the files of Terraform and the objects of a repository. It evaluates nothing.
func FindCode(files disk.FS, terraformFiles []string, units []*manifest.Unit) (found []Code) {
	roots := rootModules(files, terraformFiles)
	for _, root := range roots {
		code := Code{Path: files.Show(root)}
		for _, file := range terraformFiles {
			if isVarFileOf(root, file, terraformFiles) {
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

var moduleSource = regexp.MustCompile(`(?m)^\s*source\s*=\s*"([^"]+)"`)

// rootModules lists the folders that no module calls, and that lead to a cluster.
func rootModules(files disk.FS, terraformFiles []string) []string {
	callers := map[string][]string{}
	var leadToCluster []string
	for _, file := range terraformFiles {
		if !terraform.IsCodeFile(filepath.Base(file)) {
			continue
		}
		data, _ := files.Read(file) // What cannot be read is not worth suggesting.
		code := source.Text(data)
		dir := filepath.Dir(file)
		if infra.MayDeclareCluster(code) {
			leadToCluster = lists.Union(leadToCluster, []string{dir})
		}
		for _, call := range moduleSource.FindAllStringSubmatch(code, -1) {
			if called := files.Join(dir, call[1]); terraform.IsLocal(call[1]) {
				callers[called] = append(callers[called], dir)
			}
		}
	}
	for i := 0; i < len(leadToCluster); i++ {
		leadToCluster = lists.Union(leadToCluster, callers[leadToCluster[i]])
	}
	slices.Sort(leadToCluster)
	return lists.Filter(leadToCluster, func(dir string) bool { return len(callers[dir]) == 0 })
}

// isVarFileOf takes those in the root module, and those in a folder without code that lies below it or beside it.
func isVarFileOf(root, file string, terraformFiles []string) bool {
	name := filepath.Base(file)
	dir := filepath.Dir(file)
	if !terraform.IsVarFile(name) || dir == root {
		return terraform.IsVarFile(name) && !terraform.IsAutoLoaded(name)
	}
	isCodeBesideIt := func(other string) bool {
		return filepath.Dir(other) == dir && terraform.IsCodeFile(filepath.Base(other))
	}
	isNear := disk.Within(dir, root) || filepath.Dir(dir) == filepath.Dir(root)
	return isNear && !slices.ContainsFunc(terraformFiles, isCodeBesideIt)
}
