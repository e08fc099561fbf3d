package kustomize

import (
	"io/fs"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// run has Kustomize build a folder that has been staged.
func (s *stage) run(dir string) (resmap.ResMap, error) {
	if s.customSchema {
		defer openapi.ResetOpenAPI()
	}
	options := krusty.MakeDefaultOptions()
	// Flux and many pipelines let a kustomization name files outside its folder, and nothing says whether this one may.
	options.LoadRestrictions = types.LoadRestrictionsNone
	files := stagedDisk{FileSystem: filesys.MakeFsInMemory(), stage: s}
	return krusty.MakeKustomizer(options).Run(files, dir)
}

// stagedDisk shows Kustomize the staged files in place of the user's. Its other
// methods are those of an empty file system, and a build calls none of them.
type stagedDisk struct {
	filesys.FileSystem
	stage *stage
}

// CleanedAbs splits a path into a folder and, if it is a file, its name.
func (d stagedDisk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	path = d.stage.files.Abs(path)
	if info, err := d.stage.files.Stat(path); err != nil || info.IsDir() {
		return filesys.ConfirmedDir(path), "", err
	}
	return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
}

func (d stagedDisk) ReadFile(path string) ([]byte, error) {
	if data, ok := d.stage.staged[path]; ok {
		return data, nil
	}
	if IsKustomizationFile(filepath.Base(path)) {
		return nil, fs.ErrNotExist // This kustomization has not been screened.
	}
	return d.stage.files.Read(path)
}
