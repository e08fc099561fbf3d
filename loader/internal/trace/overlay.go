package trace

import (
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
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

	documents sync.Map // By step, a func() Document.
}

// Read decodes one object of the output from its text, which may have had its
// variables substituted.
func (o *Overlay) Read(built kustomize.Object, options manifest.Options) manifest.Result {
	path := o.Anchor
	for _, index := range built.Steps {
		if step := o.Output.Steps[index]; step.Kind == kustomize.Resource {
			path = step.Path
		} else if step.Kind == kustomize.Template {
			path = o.Output.Charts[step.Chart].Output.Templates[step.Template].Place.Path
		}
	}
	result := manifest.Read(o.Files.Show(path), []byte(built.Text), options)
	for _, object := range result.Objects {
		written, _ := object.Document()
		document := overlaid{o, built.Steps, newParsed(written)}
		object.Origin = &Origin{file: written.Path, Document: document}
		for i := range object.Ignores {
			object.Ignores[i].Location = document.Trace(
				source.Field{"metadata", "annotations", "schedlint/ignore"},
			).Location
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

// document gives the YAML of a step.
func (o *Overlay) document(index int) Document {
	load, _ := o.documents.LoadOrStore(index, sync.OnceValue(func() Document {
		step := o.Output.Steps[index]
		holder := o.Holder
		switch {
		case step.Kind == kustomize.Template:
			output := o.Output.Charts[step.Chart].Output.Templates[step.Template]
			holder = o.Charts[step.Chart].Template(output).Document(step.Document)
		case step.Inline && step.Path != "":
			holder = o.Files.Document(step.Path, 0)
		case step.Path != "":
			holder = o.Files.Document(step.Path, step.Document)
		}
		if step.Inline {
			text := source.GetString(holder.Root(), step.Field...)
			if documents := o.Files.embed(holder, step.Field, []byte(text)); step.Document < len(documents) {
				return documents[step.Document]
			}
		}
		return Part(holder, step.Field)
	}))
	return load.(func() Document)()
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

// Trace takes the last step that gave the field the value that it has. A
// mapping or list that several steps filled is traced to the one that began it.
func (o overlaid) Trace(field source.Field) Trace {
	_, final, depth := tree.Find(o.Root(), field)
	present := field[:depth]
	absent := field[depth:]
	chosen, chosenField := -1, source.Field(nil)
	for _, index := range slices.Backward(o.steps) {
		kind := o.overlay.Output.Steps[index].Kind
		own, value := match(kind, o.overlay.document(index).Root(), o.Root(), present)
		if value == nil || kind == kustomize.MergePatch && namesTarget(present) {
			continue
		}
		equal := sameValue(value, final) || isRenamed(present, value, final)
		if equal || final.Kind != yaml.ScalarNode && (chosen < 0 || survives(value, final)) {
			chosen, chosenField = index, own
		}
		// A scalar with another value was changed by something that left no stamp.
		if equal || final.Kind == yaml.ScalarNode {
			break
		}
	}
	if chosen < 0 {
		return untraced(
			o.lastToRewrite(),
			o.built.tree(),
			field,
			"the field cannot be traced to one line of the overlay",
		)
	}
	trace := o.overlay.document(chosen).Trace(chosenField.Key(absent...))
	if path := o.overlay.Output.Steps[chosen].Path; path != "" {
		trace.shared = func() bool { return o.overlay.Shared(path) }
	}
	return trace
}

// lastToRewrite names the file to look at for a value that no step spells out:
// the last kustomization that may have set it, or else the object's own.
func (o overlaid) lastToRewrite() string {
	for _, index := range slices.Backward(o.steps) {
		step := o.overlay.Output.Steps[index]
		root := o.overlay.document(index).Root()
		if step.Kind == kustomize.Settings &&
			(source.Get(root, "replacements") != nil || source.Get(root, "transformers") != nil) {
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
