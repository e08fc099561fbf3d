package sources

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// kustomizations are folders with a kustomization.yaml.
type kustomizations struct{ Defaults }

func (kustomizations) Recognize(files disk.FS, candidate discover.Candidate) (discover.Claim, bool) {
	if !candidate.MayHold(kustomize.IsKustomizationFile) {
		return discover.Claim{}, false
	}
	file, found := kustomize.Find(files, candidate.Path)
	return discover.Claim{Marker: file}, found
}

func (kustomizations) Outline(files disk.FS, item discover.Item) discover.Outline {
	references := kustomize.ReadReferences(files, item.Marker)
	local := slices.Concat(references.Paths, []string{item.Marker})
	if references.Unreadable {
		// Any file beside a broken kustomization may be a patch, which is no manifest.
		entries, _ := files.ReadDir(item.Path) // The search reports a folder that cannot be listed.
		for _, entry := range entries {
			if !entry.IsDir() {
				local = append(local, filepath.Join(item.Path, entry.Name()))
			}
		}
	}
	return discover.Outline{Local: local, IncludedOnly: references.Component}
}

func (kustomizations) Load(l *Loader, item discover.Item, with Settings) []*Part {
	request := kustomize.Request{Dir: item.Path, FileToBlame: item.Marker, Helm: with.Chart}
	p := l.buildOverlay(request, build{files: l.Files.FS, namespace: with.Chart.Namespace})
	return []*Part{p}
}

func (l *Loader) buildOverlay(request kustomize.Request, b build) *Part {
	p := l.NewPart(request.Dir)
	for _, resource := range request.Resources {
		p.Inputs.Add(l.Finder.Inputs(l.Files.Join(request.Dir, resource)))
	}
	request.Helm.Siblings = l.siblingsFor(p, b.top)
	if request.Chart != nil {
		request.Chart.Siblings = request.Helm.Siblings
		p.Inputs = l.Finder.Inputs(request.Chart.Chart)
	}
	result := l.Render(p, render.Job{Files: b.files, Task: overlayTask{Request: request}})
	output, _ := result.Output.(kustomize.Output) // There is none if the renderer was stopped.
	downloads := l.noteRemotes(p, b, result.Uses)
	p.Inputs.Add(l.Finder.Inputs(lists.Without(output.Folders, request.Dir)...))
	for _, path := range output.WithDuplicateKeys {
		data, _ := l.Files.Read(path) // The build has just read it.
		p.Problems = append(p.Problems, l.checkYAML(path, data)...)
	}

	overlay := &trace.Overlay{Files: l.Files, Output: output, Anchor: request.FileToBlame, Holder: b.holder}
	overlay.Shared = func(path string) bool { return l.isShared(path, request.Dir) }
	for _, chart := range output.Charts {
		overlay.Charts = append(overlay.Charts, l.traceChart(p, chart.Request, b, downloads))
	}
	for _, object := range output.Objects {
		p.Add(l.readBuilt(overlay, object, b))
	}
	l.reportFailure(p, result.Problem, output.Missing)
	l.pointAtOwnFiles(p, downloads)
	return p
}

// readBuilt decodes one object of an overlay, after substituting the variables of the build.
func (l *Loader) readBuilt(overlay *trace.Overlay, object kustomize.Object, b build) manifest.Result {
	isTemplate := func(step int) bool { return overlay.Output.Steps[step].Kind == kustomize.Template }
	options := l.renderedOptions(b)
	options.Charted = slices.ContainsFunc(object.Steps, isTemplate)

	filled, certain, assumption := b.variables.Substitute(object.Text)
	object.Text = filled
	result := overlay.Read(object, options)
	if assumption == "" || len(result.Objects) != 1 {
		return result
	}
	result.Objects[0].Assumption = assumption
	object.Text = certain
	if withoutDefaults := overlay.Read(object, options).Objects; len(withoutDefaults) > 0 {
		result.Objects[0].Certain = func() *manifest.Object { return withoutDefaults[0] }
	}
	return result
}

// overlayTask runs Kustomize.
type overlayTask struct{ Request kustomize.Request }

func init() { render.Register(overlayTask{}, kustomize.Output{}) }

// kustomizeGlobals guards the schemas that Kustomize keeps for the whole process.
var kustomizeGlobals sync.Mutex

func (t overlayTask) Run(files disk.FS, renderChart render.ChartRenderer) (render.Result, error) {
	kustomizeGlobals.Lock()
	defer kustomizeGlobals.Unlock()
	output, err := kustomize.Build(files, t.Request, renderChart)
	return render.Result{Output: output, Read: output.Folders, Uses: output.Uses}, err
}

func (t overlayTask) Describe() render.Description {
	return render.Description{
		Anchor:   t.Request.FileToBlame,
		Activity: "building the overlay",
		Remedy:   "pipe the output of kustomize build to schedlint -",
		IsBuild:  true,
	}
}
