package load

import (
	"path/filepath"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

var helmfiles = finding.Gap{Cause: "they are helmfiles", Remedy: "pipe the result in: helmfile template | schedlint -"}

// loadFound reads and renders all that a search found.
func (r *run) loadFound(found discover.Found, with settings) []*part {
	var renders []func() *part
	for _, chart := range found.Charts {
		renders = append(renders, func() *part { return r.loadChart(chart, with) })
	}
	for _, dir := range found.Overlays {
		renders = append(renders, func() *part { return r.loadOverlay(dir, with) })
	}
	notes := &part{}
	for _, failure := range found.Problems {
		r.fail(notes, failure)
	}
	var unused []*part
	for _, dir := range found.Unused {
		component := &part{path: dir}
		component.skip(r.files.Show(dir), "no overlay includes this component, and it cannot be built alone")
		unused = append(unused, component)
	}
	for _, path := range found.Excluded {
		notes.skip(r.files.Show(path), "it is excluded")
	}
	for _, path := range found.Projects {
		at := r.files.Line(path, 0)
		skipped := finding.Skipped{Path: at.Path, Location: at, Reason: "a helmfile is not rendered", Gap: helmfiles}
		if filepath.Base(path) == discover.JsonnetProject {
			skipped.Reason = "Jsonnet is not evaluated"
			skipped.Gap = gitops.Jsonnet
		}
		notes.Skipped = append(notes.Skipped, skipped)
	}
	notes.Problems = append(notes.Problems, with.problems...)
	return slices.Concat(
		r.readFiles(found.Files, with.chart.Namespace),
		r.progress.render(renders),
		unused,
		[]*part{notes},
	)
}

// readFiles leaves out the files that have nothing to do with Kubernetes.
func (r *run) readFiles(paths []string, namespace string) []*part {
	reads := make([]func() *part, len(paths))
	for i, path := range paths {
		reads[i] = func() *part { return r.readFile(path, namespace) }
	}
	return slices.DeleteFunc(
		parallel.Collect(0, reads),
		func(p *part) bool { return len(p.Objects)+len(p.Problems)+len(p.Skipped) == 0 },
	)
}

func (r *run) readFile(path, namespace string) *part {
	p := &part{path: path, plain: true}
	name := r.files.Show(path)
	data, err := r.files.Read(path)
	if err != nil {
		return r.fail(p, problem.At(path, 0, "cannot read %s: %v", name, err))
	}
	result := manifest.Read(name, data, r.readOptions(namespace, false))
	switch {
	case isInventory(result.Objects):
	case slices.ContainsFunc(result.Objects, isFragment) && !slices.Contains(r.named, path) && r.liesAmongPatches(path):
		p.skip(name, "it looks like a patch, and no kustomization lists it")
	case len(result.Objects)+len(result.Problems)+len(result.Skipped) == 0 && slices.Contains(r.named, path):
		p.skip(name, "it holds no Kubernetes object")
	default:
		p.add(result)
	}
	for _, object := range p.Objects {
		trace.Plain(object, false)
	}
	return p
}

// liesAmongPatches reports whether a file is where Kustomize's patches are
// kept, or those of kubeadm and other tools.
func (r *run) liesAmongPatches(path string) bool {
	return strings.Contains(filepath.Base(filepath.Dir(path)), "patches") || r.finder.HasKustomizationAbove(path)
}

// isFragment reports whether a workload lacks what only a patch leaves out.
func isFragment(object *manifest.Object) bool {
	imageless := func(pod corev1.PodSpec) bool {
		return !slices.ContainsFunc(
			pod.Containers,
			func(container corev1.Container) bool { return container.Image != "" },
		)
	}
	switch workload := object.Value.(type) {
	case *appsv1.Deployment:
		return workload.Spec.Selector == nil || imageless(workload.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		return workload.Spec.Selector == nil || imageless(workload.Spec.Template.Spec)
	case *appsv1.DaemonSet:
		return workload.Spec.Selector == nil || imageless(workload.Spec.Template.Spec)
	case *corev1.Pod:
		return imageless(workload.Spec)
	case *batchv1.Job:
		return imageless(workload.Spec.Template.Spec)
	case *batchv1.CronJob:
		return imageless(workload.Spec.JobTemplate.Spec.Template.Spec)
	}
	return false
}

func (r *run) readStream(path string, with settings) *part {
	p := &part{path: path, plain: true}
	name := r.files.Show(path)
	read := func() ([]byte, error) { return r.files.ReadNamed(path) }
	if name == disk.Stdin {
		read = func() ([]byte, error) { return source.ReadAll(r.options.Stdin) }
	}
	data, err := read()
	if err != nil {
		return r.fail(p, problem.At(path, 0, "cannot read %s: %v", name, err))
	}
	p.add(manifest.Read(name, data, r.readOptions(with.chart.Namespace, false)))
	for _, object := range p.Objects {
		r.files.Piped(object)
	}
	return p
}
