package trace

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Overlay is a built overlay, which can be asked about its objects.
type Overlay struct {
	Files  *Files
	Output kustomize.Output
	// Anchor is the file that stands for objects which no document defines.
	Anchor string
	// Holder is the GitOps object that made additions to the overlay, if any.
	Holder Document
	// Charts match Output.Charts.
	Charts []*Chart
	// Shared reports whether other units are built from a file too.
	Shared func(path string) bool

	// documents holds those of the steps, by index.
	documents parallel.Memo[int, Document]
}

// Read decodes one object of the output from its text, which may have had its
// variables substituted.
func (o *Overlay) Read(built kustomize.Object, options manifest.Options) manifest.Result {
	path := o.definingFile(built)
	result := manifest.Read(o.Files.Show(path), []byte(built.Text), options)
	ignoreAnnotation := source.Field{"metadata", "annotations", "schedlint/ignore"}
	for _, object := range result.Objects {
		written, _ := object.Document()
		document := overlaid{overlay: o, steps: built.Steps, built: newParsed(written)}
		object.Origin = &Origin{file: written.Path, Document: document}
		// Kustomize drops comments, so any ignores so far come from the annotation.
		for i := range object.Ignores {
			object.Ignores[i].Location = document.Trace(ignoreAnnotation).Location
		}
		object.Ignores = append(object.Ignores, document.Ignores()...)
	}
	for i := range result.Problems {
		result.Problems[i].Location = o.Files.Line(path, 0)
		result.Problems[i].Related = nil
	}
	for i, skipped := range result.Skipped {
		if skipped.Location.Line > 0 {
			result.Skipped[i].Location, _ = result.Objects[0].Origin.Locate(nil)
		}
	}
	return result
}

// definingFile gives the resource or the template that an object comes from.
func (o *Overlay) definingFile(built kustomize.Object) string {
	for _, index := range slices.Backward(built.Steps) {
		switch step := o.Output.Steps[index]; step.Kind {
		case kustomize.Resource:
			return step.Path
		case kustomize.Template:
			return o.templateOf(step).Place.Path
		}
	}
	return o.Anchor
}

func (o *Overlay) templateOf(step kustomize.Step) helm.Template {
	return o.Output.Charts[step.Chart].Output.Templates[step.Template]
}

// document gives the YAML of a step.
func (o *Overlay) document(index int) Document {
	return o.documents.Get(index, func() Document {
		step := o.Output.Steps[index]
		holder := o.holderOf(step)
		if step.Inline {
			text := source.GetString(holder.Root(), step.Field...)
			documents := o.Files.embeddedIn(holder, step.Field, []byte(text))
			if step.Document < len(documents) {
				return documents[step.Document]
			}
		}
		return Part(holder, step.Field)
	})
}

// holderOf gives the document at whose top a step's Field starts.
func (o *Overlay) holderOf(step kustomize.Step) Document {
	switch {
	case step.Kind == kustomize.Template:
		return o.Charts[step.Chart].Template(o.templateOf(step)).Document(step.Document)
	case step.Path == "":
		return o.Holder
	case step.Inline:
		return o.Files.Document(step.Path, 0)
	}
	return o.Files.Document(step.Path, step.Document)
}

// overlaid is an object that Kustomize built.
type overlaid struct {
	overlay *Overlay
	steps   []int
	built   *parsed
}

func (o overlaid) Root() *yaml.Node { return o.built.Root() }

// Ignores are the comments of the object's resource, patches and replica counts.
func (o overlaid) Ignores() []manifest.Ignore {
	var ignores []manifest.Ignore
	for _, index := range o.steps {
		if o.overlay.Output.Steps[index].Kind != kustomize.Settings {
			ignores = append(ignores, o.overlay.document(index).Ignores()...)
		}
	}
	return ignores
}

// Trace leads to the step that wrote the field or, where it is absent, its nearest ancestor.
func (o overlaid) Trace(field source.Field) Trace {
	_, value, depth := tree.Find(o.Root(), field)
	index, inStep := o.writerOf(field[:depth], value)
	if index < 0 {
		const reason = "the field cannot be traced to one line of the overlay"
		return untraced(o.lastToRewrite(), o.built.tree(), field, reason)
	}
	absentSteps := field[depth:]
	trace := o.overlay.document(index).Trace(inStep.Key(absentSteps...))
	if path := o.overlay.Output.Steps[index].Path; path != "" {
		trace.isShared = func() bool { return o.overlay.Shared(path) }
	}
	return trace
}

// writerOf finds the last step that gave a field its final value, or -1, and the field's path
// within that step. For a mapping or list that several steps filled, it is the one that began it.
func (o overlaid) writerOf(field source.Field, final *yaml.Node) (writer int, inWriter source.Field) {
	writer = -1
	for _, index := range slices.Backward(o.steps) {
		kind := o.overlay.Output.Steps[index].Kind
		if kind == kustomize.MergePatch && namesTarget(field) {
			continue
		}
		inStep, written := match(kind, o.overlay.document(index).Root(), o.Root(), field)
		if written == nil {
			continue
		}
		if sameValue(written, final) || isRenamed(field, written, final) {
			return index, inStep
		}
		if final.Kind == yaml.ScalarNode {
			// Something that leaves no stamp has changed the value since.
			return -1, nil
		}
		if writer < 0 || survives(written, final) {
			writer = index
			inWriter = inStep
		}
	}
	return writer, inWriter
}

// lastToRewrite names the file to look at for a value that no step spells out:
// the last kustomization that may have set it, or else the object's own.
func (o overlaid) lastToRewrite() string {
	for _, index := range slices.Backward(o.steps) {
		step := o.overlay.Output.Steps[index]
		if step.Kind != kustomize.Settings {
			continue
		}
		root := o.overlay.document(index).Root()
		if source.Get(root, "replacements") != nil || source.Get(root, "transformers") != nil {
			return o.overlay.Files.Show(step.Path)
		}
	}
	return o.built.tree().Path
}

// namesTarget reports whether a merge patch has a field only to say what it patches.
func namesTarget(field source.Field) bool {
	switch field.String() {
	case "", "apiVersion", "kind", "metadata", "metadata.name", "metadata.namespace":
		return true
	}
	return false
}
