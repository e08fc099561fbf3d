package gitops

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// helmKeys are the keys of a source's helm section that are followed, or have no bearing on scheduling.
var helmKeys = []string{
	"releaseName", "namespace", "valueFiles", "values", "valuesObject", "parameters", "fileParameters",
	"ignoreMissingValueFiles", "skipSchemaValidation", "kubeVersion", "apiVersions",
	"passCredentials", "version", "skipCrds", "skipTests",
}

// argoChart reads the helm section of the source at field. The layers are in Argo CD's order of precedence.
func (r *resolver) argoChart(field source.Field, from Source) *Chart {
	settings := field.Key("helm")
	r.checkKeys(settings, helmKeys...)
	layers := r.listedValueFiles(field, from)
	layers = append(layers, r.argoInlineValues(settings)...)
	for _, item := range r.items(settings.Key("parameters")) {
		value := escapeCommas(r.withBuildVariables(field, r.text(item.Key("value"))))
		set := helm.Values{Set: r.text(item.Key("name")) + "=" + value, AsString: r.isOn(item.Key("forceString"))}
		layers = append(layers, r.ownValues(set, item.Key("value")))
	}
	for _, item := range r.items(settings.Key("fileParameters")) {
		file := valuesFile{field: item.Key("path"), name: r.text(item.Key("path"))}
		for _, contents := range r.argoValueFiles(file, from) {
			set := helm.Values{Set: r.text(item.Key("name")) + "=" + string(contents.YAML), Literal: true}
			layers = append(layers, r.ownValues(set, file.field))
		}
	}
	return &Chart{
		ReleaseName: cmp.Or(r.text(settings.Key("releaseName")), r.object.Ref.Name),
		Namespace:   r.text(settings.Key("namespace")),
		Values:      layers,
		SkipSchema:  r.isOn(settings.Key("skipSchemaValidation")),
	}
}

// listedValueFiles reads each file once. One that is named by itself is left out of a glob's matches.
func (r *resolver) listedValueFiles(field source.Field, from Source) (layers []Values) {
	optional := r.isOn(field.Key("helm", "ignoreMissingValueFiles"))
	var matched []bool
	isNamed := map[string]bool{}
	var all []Values
	for _, item := range r.items(field.Key("helm", "valueFiles")) {
		file := valuesFile{field: item, name: r.withBuildVariables(field, r.text(item)), optional: optional}
		for _, layer := range r.argoValueFiles(file, from) {
			all = append(all, layer)
			matched = append(matched, isGlob(file.name))
			isNamed[layer.Path] = isNamed[layer.Path] || !isGlob(file.name)
		}
	}
	isRead := map[string]bool{}
	for i, layer := range all {
		if layer.IsWholeFile() && (isRead[layer.Path] || matched[i] && isNamed[layer.Path]) {
			continue
		}
		isRead[layer.Path] = true
		layers = append(layers, layer)
	}
	return layers
}

// argoInlineValues takes valuesObject or, without that, values.
func (r *resolver) argoInlineValues(settings source.Field) []Values {
	for _, key := range []string{"valuesObject", "values"} {
		if layers := r.inlineValues(settings.Key(key)); layers != nil {
			return layers
		}
	}
	text := r.text(settings.Key("values"))
	if text == "" {
		return nil
	}
	return []Values{r.ownValues(helm.Values{YAML: []byte(text), InString: true}, settings.Key("values"))}
}

// escapeCommas keeps --set from splitting a value, unless that is a list such as {a,b}.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") {
		return value
	}
	unescaped := strings.ReplaceAll(value, `\,`, ",")
	return strings.ReplaceAll(unescaped, ",", `\,`)
}

// argoValueFiles reads the files behind a name. That may be a URL, or a path or a glob which starts
// at the chart, at the top of the repository, or at the source that $ref names.
func (r *resolver) argoValueFiles(file valuesFile, from Source) (layers []Values) {
	first, rest, _ := strings.Cut(file.name, "/")
	dir := from.Path
	relative := file.name
	switch {
	case strings.Contains(file.name, "://"):
		return r.remoteValues(file)
	case strings.HasPrefix(first, "$"):
		var ok bool
		from, layers, ok = r.sourceWithRef(file, first[1:], rest)
		if !ok {
			return layers
		}
		dir = from.Root
		relative = rest
	case from.Remote.Kind == remote.Chart:
		return r.packagedValues(file, from.Path)
	case first == "":
		dir = from.Root
		relative = rest
	}
	path := r.Files.Join(dir, relative)
	if !isGlob(relative) || !disk.Within(path, from.Root) {
		return r.readValues(file, from.Root, path)
	}
	matches := r.Files.Glob(from.Root, disk.Relative(from.Root, path))
	if len(matches) == 0 && !file.optional {
		const message = "names the values files %s, and there are none"
		r.fault(file.field, "correct the glob", message, source.Quote(file.name))
	}
	for _, match := range matches {
		layers = append(layers, r.readValues(file, from.Root, match)...)
	}
	return layers
}

// sourceWithRef finds the top of the source that has a ref. The first step of the path within it
// is the evidence of which repository that is, unless that step need not exist.
func (r *resolver) sourceWithRef(file valuesFile, ref, relative string) (_ Source, unread []Values, ok bool) {
	evidence, _, _ := strings.Cut(relative, "/")
	mayBeMissing := file.optional && evidence == relative
	if mayBeMissing || isGlob(evidence) {
		evidence = "."
	}
	for _, other := range r.argoSourceFields() {
		if r.text(other.Key("ref")) != ref {
			continue
		}
		found, ok := r.inRepository(file.field, r.argoRepository(other), evidence, true)
		if !ok {
			unread = []Values{r.unreadValues("", "$%s", source.Clip(ref))}
		}
		return found, unread, ok
	}
	const message = "takes values from $%s, and no source has that ref"
	r.fault(file.field, "give one of its sources that ref", message, source.Clip(ref))
	return Source{}, nil, false
}

func (r *resolver) remoteValues(file valuesFile) []Values {
	wanted := remote.Source{Kind: remote.File, URL: file.name}
	if strings.HasPrefix(wanted.URL, "http") {
		if found, ok := r.localCopy(wanted); ok {
			data, _ := r.readFile(found.Path) // It has just been found.
			return []Values{r.ownValues(helm.Values{YAML: data, InString: true}, file.field)}
		}
	}
	return []Values{r.unreadValues("", "%s", source.Clip(wanted.Address()))}
}

// buildVariable matches $NAME, ${NAME} and the escape $$.
var buildVariable = regexp.MustCompile(`\$(\$|\w+|\{[^{}]*\})`)

// madeUpCommit stands in for the revision, which is not known.
const madeUpCommit = "c0ffee0000000000000000000000000000000000"

// withBuildVariables fills in the variables of Argo CD's build environment, for the source at field.
// As there, an unknown variable is empty.
func (r *resolver) withBuildVariables(field source.Field, text string) string {
	first, rest, hasSlash := strings.Cut(text, "/")
	looksLikeRef := hasSlash && strings.HasPrefix(first, "$") && !strings.Contains(first, "ARGOCD_")
	if looksLikeRef && r.get(spec("sources")) != nil {
		return first + "/" + r.withBuildVariables(field, rest)
	}
	variables := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   r.object.Ref.Name,
		"ARGOCD_APP_NAMESPACE":              r.text(spec("destination", "namespace")),
		"ARGOCD_APP_PROJECT_NAME":           r.text(spec("project")),
		"ARGOCD_APP_REVISION":               madeUpCommit,
		"ARGOCD_APP_REVISION_SHORT":         madeUpCommit[:7],
		"ARGOCD_APP_REVISION_SHORT_8":       madeUpCommit[:8],
		"ARGOCD_APP_SOURCE_PATH":            r.text(field.Key("path")),
		"ARGOCD_APP_SOURCE_REPO_URL":        r.text(field.Key("repoURL")),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": r.text(field.Key("targetRevision")),
	}
	return buildVariable.ReplaceAllStringFunc(text, func(reference string) string {
		return variables[strings.Trim(reference[1:], "{}")]
	})
}
