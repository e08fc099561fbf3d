package sources

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// plainManifests are files of YAML or JSON that are applied as they are.
type plainManifests struct{ Defaults }

func (plainManifests) Recognize(_ disk.FS, candidate discover.Candidate) (discover.Claim, bool) {
	return discover.Claim{Loose: true}, !candidate.IsDir && (candidate.Named || isManifestName(candidate.Path))
}

func isManifestName(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml" || extension == ".json"
}

func (plainManifests) Load(l *Loader, item discover.Item, with Settings) []*Part {
	p := &Part{Path: item.Path}
	name := l.Files.Show(p.Path)
	data, err := l.Files.Read(p.Path)
	if err != nil {
		l.Fail(p, problem.At(p.Path, 0, "cannot read %s: %v", name, err))
		return []*Part{p}
	}
	result := manifest.Read(name, data, l.ReadOptions(with.Chart.Namespace))
	switch {
	case isInventory(result.Objects):
		return nil
	case l.isStrayPatch(p.Path, result.Objects):
		p.Skip(name, "it looks like a patch, and no kustomization lists it")
	case holdsNothing(result) && l.IsNamed(p.Path):
		p.Skip(name, "it holds no Kubernetes object")
	default:
		p.Add(result)
	}
	for _, object := range p.Objects {
		trace.SetPlainOrigin(object, false)
	}
	return []*Part{p}
}

// IsStream reports whether a path is standard input or a pipe.
func (l *Loader) IsStream(path string) bool {
	return path == l.Files.Abs(disk.Stdin) || l.Files.IsStream(path)
}

// ReadStream reads plain manifests from a path for which IsStream is true.
func (l *Loader) ReadStream(path string, stdin io.Reader, with Settings) *Part {
	p := &Part{Path: path, Loose: true}
	name := l.Files.Show(path)
	var data []byte
	var err error
	if name == disk.Stdin {
		data, err = source.ReadAll(stdin)
	} else {
		data, err = l.Files.ReadNamed(path)
	}
	if err != nil {
		l.Fail(p, problem.At(path, 0, "cannot read %s: %v", name, err))
		return p
	}
	p.Add(manifest.Read(name, data, l.ReadOptions(with.Chart.Namespace)))
	for _, object := range p.Objects {
		l.Files.Piped(object)
	}
	return p
}

// isInventory reports whether a file describes a cluster's nodes. The pods and budgets in such a
// dump are already running, and are not checked as manifests.
func isInventory(objects []*manifest.Object) bool {
	listsNodes := false
	for _, object := range objects {
		switch object.Ref.Group {
		case "schedlint":
			return true
		case "apps", "batch":
			return false
		}
		if node, isNode := object.Value.(*corev1.Node); isNode {
			listsNodes = listsNodes || len(node.Status.Allocatable)+len(node.Status.Capacity) > 0
		}
	}
	return listsNodes
}

// isStrayPatch reports whether a file that the user did not name looks like a patch, and lies
// where those of Kustomize, kubeadm and other tools are kept.
func (l *Loader) isStrayPatch(path string, objects []*manifest.Object) bool {
	if !slices.ContainsFunc(objects, isFragment) || l.IsNamed(path) {
		return false
	}
	if strings.Contains(filepath.Base(filepath.Dir(path)), "patches") {
		return true
	}
	for dir := range l.Finder.Above(path) {
		if _, found := kustomize.Find(l.Files.FS, dir); found {
			return true
		}
	}
	return false
}

// isFragment reports whether a workload lacks what only a patch leaves out.
func isFragment(object *manifest.Object) bool {
	switch workload := object.Value.(type) {
	case *appsv1.Deployment:
		return workload.Spec.Selector == nil || hasNoImage(&workload.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		return workload.Spec.Selector == nil || hasNoImage(&workload.Spec.Template.Spec)
	case *appsv1.DaemonSet:
		return workload.Spec.Selector == nil || hasNoImage(&workload.Spec.Template.Spec)
	case *corev1.Pod:
		return hasNoImage(&workload.Spec)
	case *batchv1.Job:
		return hasNoImage(&workload.Spec.Template.Spec)
	case *batchv1.CronJob:
		return hasNoImage(&workload.Spec.JobTemplate.Spec.Template.Spec)
	}
	return false
}

func hasNoImage(pod *corev1.PodSpec) bool {
	return lists.All(pod.Containers, func(container corev1.Container) bool { return container.Image == "" })
}
