package inventory

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
)

func isFolder(in input) bool { return in.isFolder }

// readFolder reads a root module or, if the folder has no Terraform, the files of YAML and JSON in it.
func (r *reader) readFolder(in input) {
	entries, err := r.Files.ReadDir(in.path)
	if err != nil {
		r.failToRead(in.name, err)
		return
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return terraform.IsCodeFile(entry.Name()) }) {
		r.readModule(in)
		return
	}

	paths := r.Files.Glob(in.path, "*.{yaml,yml,json}")
	if len(paths) == 0 {
		const remedy = "name the folder of a root module, which holds its .tf files"
		r.failInput(in.name+" has no Terraform, and no YAML", remedy)
	}
	for _, path := range paths {
		r.loaded.InFolders = append(r.loaded.InFolders, path)
		if data, err := r.Files.Read(path); err != nil {
			r.failToRead(r.Files.Show(path), err)
		} else {
			r.readDocuments(r.Files.Show(path), source.Text(data))
		}
	}
}

func (r *reader) readModule(in input) {
	r.hasReadModule = true
	request := infra.Request{Path: in.path, Name: in.name, Assignments: in.Assignments, Workspace: in.Workspace}
	r.readClusters(request, "check the var files and the workspace, or give --nodes the output of terraform show -json")
}

func isTerraformState(in input) bool { return terraform.IsState(in.text) }

func (r *reader) readTerraformState(in input) {
	request := infra.Request{Path: in.path, Name: in.name, State: in.text}
	r.readClusters(request, "use the plan or the state of the root module that makes the cluster")
}

func (r *reader) readClusters(request infra.Request, remedyForNone string) {
	r.current.clusters = r.evaluate(request).Clusters
	if len(r.current.clusters) == 0 && !r.failed {
		r.failInput(request.Name+" declares no cluster or node pool of GKE, EKS or AKS", remedyForNone)
	}
}

func (r *reader) evaluate(request infra.Request) infra.Result {
	result := r.Evaluate(r.Files, request)
	r.loaded.Read = append(r.loaded.Read, result.Read...)
	for _, name := range result.Encrypted {
		r.skip(name, filepath.Base(name)+" is encrypted, so no error rests on anything that it could set")
	}
	if result.Err != nil {
		r.fail(result.Err.Location, result.Err.Message, result.Err.Remedy)
	}
	return result
}

func isTerraformFile(in input) bool {
	name := filepath.Base(in.path)
	return in.readErr == nil && (terraform.IsCodeFile(name) || terraform.IsVarFile(name))
}

func (r *reader) refuseTerraformFile(in input) {
	const remedy = "give --nodes the module's folder, and a var file to --var-file"
	r.failInput(in.name+" is only a part of a root module", remedy)
}
