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

func (r *resolver) argoChart(field source.Field, from Source, all []source.Field) *Chart {
	settings := field.Key("helm")
	r.checkKeys(
		settings,
		"releaseName",
		"namespace",
		"valueFiles",
		"values",
		"valuesObject",
		"parameters",
		"fileParameters",
		"ignoreMissingValueFiles",
		"skipSchemaValidation",
		"kubeVersion",
		"apiVersions",
		"passCredentials",
		"version",
		"skipCrds",
		"skipTests",
	)
	chart := &Chart{
		ReleaseName: cmp.Or(
			r.text(settings.Key("releaseName")),
			r.object.Ref.Name,
		),
		Namespace:  r.text(settings.Key("namespace")),
		SkipSchema: r.isOn(settings.Key("skipSchemaValidation")),
	}
	for _, item := range r.items(settings.Key("valueFiles")) {
		name := r.withBuildVariables(field, r.text(item))
		chart.Values = append(
			chart.Values,
			r.argoValueFiles(item, name, from, all, r.isOn(settings.Key("ignoreMissingValueFiles")))...)
	}
	inline := r.inlineValues(settings.Key("valuesObject"))
	if inline == nil {
		inline = r.inlineValues(settings.Key("values"))
	}
	if text := r.text(settings.Key("values")); inline == nil && text != "" {
		inline = []Values{r.ownValues(helm.Values{YAML: []byte(text), InString: true}, settings.Key("values"))}
	}
	chart.Values = append(chart.Values, inline...)
	for _, item := range r.items(settings.Key("parameters")) {
		value := r.withBuildVariables(field, r.text(item.Key("value")))
		if !strings.HasPrefix(value, "{") {
			value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
		}
		chart.Values = append(
			chart.Values,
			r.ownValues(
				helm.Values{Set: r.text(item.Key("name")) + "=" + value, AsString: r.isOn(item.Key("forceString"))},
				item.Key("value"),
			),
		)
	}
	for _, item := range r.items(settings.Key("fileParameters")) {
		for _, file := range r.argoValueFiles(item.Key("path"), r.text(item.Key("path")), from, all, false) {
			chart.Values = append(
				chart.Values,
				r.ownValues(
					helm.Values{Set: r.text(item.Key("name")) + "=" + string(file.YAML), Literal: true},
					item.Key("path"),
				),
			)
		}
	}
	return chart
}

// argoValueFiles reads the files behind a name, which may be a glob or a URL, and
// starts at the chart, at the top, or at the source named by $ref.
func (r *resolver) argoValueFiles(
	field source.Field,
	name string,
	from Source,
	all []source.Field,
	optional bool,
) (layers []Values) {
	dir, inside := from.Path, name
	switch first, rest, _ := strings.Cut(name, "/"); {
	case strings.Contains(name, "://"):
		return r.remoteValues(field, name)
	case strings.HasPrefix(first, "$"):
		var ok bool
		from, ok = r.referenced(field, first[1:], rest, all, optional)
		if !ok {
			return nil
		}
		dir, inside = from.Root, rest
	case from.Remote.Kind == remote.Chart:
		return r.packagedValues(field, name, from.Path, optional)
	case first == "":
		dir, inside = from.Root, rest
	}
	files := []string{r.Files.Join(dir, inside)}
	if strings.ContainsAny(inside, "*?[") && disk.Within(files[0], from.Root) {
		files = r.Files.Glob(from.Root, disk.Relative(from.Root, files[0]))
	}
	for _, file := range files {
		layers = append(layers, r.valuesFile(field, name, from.Root, file, optional)...)
	}
	return layers
}

// referenced finds the top of the source that has a ref. A file in it is evidence
// of which repository that is.
func (r *resolver) referenced(field source.Field, ref, file string, all []source.Field, optional bool) (Source, bool) {
	evidence, _, _ := strings.Cut(file, "/")
	if optional && evidence == file || strings.ContainsAny(evidence, "*?[") {
		evidence = "."
	}
	for _, other := range all {
		if r.text(other.Key("ref")) != ref {
			continue
		}
		found, ok := r.inRepository(field, r.argoRepository(other), evidence, true)
		if !ok {
			r.without("its values from $%s", source.Clip(ref))
		}
		return found, ok
	}
	r.fault(
		field,
		"give one of its sources that ref",
		"takes values from $%s, and no source has that ref",
		source.Clip(ref),
	)
	return Source{}, false
}

func (r *resolver) remoteValues(field source.Field, address string) []Values {
	file := remote.Source{Kind: remote.File, URL: address}
	if strings.HasPrefix(address, "http") {
		if found, ok := r.borrow(file); ok {
			data, _ := r.Files.Read(found.Path) // It has just been found.
			return []Values{r.ownValues(helm.Values{YAML: data, InString: true}, field)}
		}
	}
	r.without("its values from %s", source.Clip(file.Address()))
	return nil
}

var buildVariable = regexp.MustCompile(`\$(\$|\w+|\{[^{}]*\})`)

// withBuildVariables fills in $NAME and ${NAME}. The commit is not known, so one is made up.
func (r *resolver) withBuildVariables(field source.Field, text string) string {
	if ref, rest, found := strings.Cut(
		text,
		"/",
	); found && strings.HasPrefix(ref, "$") && !strings.Contains(ref, "ARGOCD_") &&
		r.get(spec("sources")) != nil {
		return ref + "/" + r.withBuildVariables(field, rest)
	}
	const commit = "c0ffee0000000000000000000000000000000000"
	variables := map[string]string{
		"NAME":                   r.object.Ref.Name,
		"NAMESPACE":              r.text(spec("destination", "namespace")),
		"PROJECT_NAME":           r.text(spec("project")),
		"REVISION":               commit,
		"REVISION_SHORT":         commit[:7],
		"REVISION_SHORT_8":       commit[:8],
		"SOURCE_PATH":            r.text(field.Key("path")),
		"SOURCE_REPO_URL":        r.text(field.Key("repoURL")),
		"SOURCE_TARGET_REVISION": r.text(field.Key("targetRevision")),
	}
	return buildVariable.ReplaceAllStringFunc(text, func(reference string) string {
		name := strings.Trim(reference[1:], "{}")
		if short, found := strings.CutPrefix(name, "ARGOCD_APP_"); found {
			return variables[short]
		}
		return map[string]string{"$": "$"}[name]
	})
}
