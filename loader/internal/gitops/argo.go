package gitops

import (
	"cmp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

func (r *resolver) application() {
	fields := r.items(spec("sources"))
	if len(fields) == 0 && r.get(spec("source")) != nil {
		fields = []source.Field{spec("source")}
	}
	if len(fields) == 0 {
		r.gap("it names no source")
	}
	for _, field := range fields {
		r.argoSource(field, fields)
	}
}

func (r *resolver) argoSource(field source.Field, all []source.Field) {
	name := r.text(field.Key("path"))
	switch {
	case r.text(field.Key("chart")) != "":
		r.gap("its chart %s comes from a remote repository", source.Clip(r.text(field.Key("chart"))))
		return
	case name == "" && r.text(field.Key("ref")) != "":
		return // It only lends its files to the other sources.
	case r.get(field.Key("plugin")) != nil:
		r.gap("it is rendered by a plugin")
		return
	case r.isElsewhere(r.text(field.Key("repoURL")), name, false):
		return
	}
	found, ok := r.locate(field.Key("path"), name)
	if !ok {
		return
	}
	found.Namespace = r.text(spec("destination", "namespace"))
	_, isOverlay := kustomize.Find(r.Files, found.Path)
	switch {
	case helm.IsChart(r.Files, found.Path) && r.get(field.Key("kustomize")) == nil:
		found.Chart = r.argoChart(field.Key("helm"), found, all)
	case isOverlay:
		settings := field.Key("kustomize")
		r.checkComponents(settings.Key("components"), found)
		added := r.addition(settings, "namespace", "namePrefix", "nameSuffix", "commonLabels", "patches", "components", "replicas")
		found.Additions = []kustomize.Addition{{YAML: tree.Emit(added.YNode()), Field: settings}}
	default:
		settings := field.Key("directory")
		found.Directory = &Directory{r.isOn(settings.Key("recurse")), r.text(settings.Key("include")), r.text(settings.Key("exclude"))}
		if len(r.Files.Glob(found.Path, "*.jsonnet")) > 0 {
			r.gap("its Jsonnet files are not evaluated")
		}
	}
	r.app.Sources = append(r.app.Sources, found)
}

func (r *resolver) argoChart(settings source.Field, from Source, all []source.Field) *Chart {
	chart := &Chart{
		ReleaseName: cmp.Or(r.text(settings.Key("releaseName")), r.object.Ref.Name),
		SkipSchema:  r.isOn(settings.Key("skipSchemaValidation")),
	}
	for _, item := range r.items(settings.Key("valueFiles")) {
		for _, file := range r.argoValueFiles(r.text(item), from, all) {
			chart.Values = append(chart.Values, r.valuesFile(item, r.text(item), from.Root, file, r.isOn(settings.Key("ignoreMissingValueFiles")))...)
		}
	}
	own := r.Files.Abs(r.object.Origin.File())
	inline := r.inlineValues(settings.Key("valuesObject"))
	if inline == nil {
		inline = r.inlineValues(settings.Key("values"))
	}
	if text := r.text(settings.Key("values")); inline == nil && text != "" {
		inline = []Values{{helm.Values{YAML: []byte(text), Path: own, Field: settings.Key("values"), InString: true}, r.object}}
	}
	chart.Values = append(chart.Values, inline...)
	for _, item := range r.items(settings.Key("parameters")) {
		value := r.text(item.Key("value"))
		if !strings.HasPrefix(value, "{") {
			value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
		}
		set := helm.Values{Set: r.text(item.Key("name")) + "=" + value, AsString: r.isOn(item.Key("forceString")), Path: own, Field: item.Key("value")}
		chart.Values = append(chart.Values, Values{set, r.object})
	}
	if r.get(settings.Key("fileParameters")) != nil {
		r.gap("it is rendered without its fileParameters")
	}
	return chart
}

// argoValueFiles gives the files behind an entry of valueFiles, which may be a
// glob, and starts at the chart, at the top, or at the source named by $ref.
func (r *resolver) argoValueFiles(name string, from Source, all []source.Field) []string {
	dir := from.Path
	switch ref, rest, _ := strings.Cut(name, "/"); {
	case strings.Contains(name, "://"):
		r.gap("one of its values files is remote, so it is rendered without it")
		return nil
	case strings.HasPrefix(ref, "$"):
		for _, other := range all {
			if r.text(other.Key("ref")) == ref[1:] && r.isElsewhere(r.text(other.Key("repoURL")), rest, true) {
				return nil
			}
		}
		dir, name = from.Root, rest
	case ref == "":
		dir, name = from.Root, rest
	}
	file := r.Files.Join(dir, name)
	if !strings.ContainsAny(name, "*?[") || !disk.Within(file, from.Root) {
		return []string{file}
	}
	return r.Files.Glob(from.Root, disk.Relative(from.Root, file))
}

// Selects reports whether Argo CD applies a file, given its path from the folder.
func (d Directory) Selects(relative string) bool {
	// In Argo CD's globs a star crosses folders.
	matches := func(glob string) bool {
		flat := strings.NewReplacer("/", "\x00")
		matched, _ := doublestar.Match(flat.Replace(glob), flat.Replace(relative))
		return matched
	}
	return (d.Recurse || !strings.Contains(relative, "/")) && (d.Include == "" || matches(d.Include)) && (d.Exclude == "" || !matches(d.Exclude))
}
