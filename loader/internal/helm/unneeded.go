package helm

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
)

// othersEmptied gives an empty text for each template that the named one does
// not need, which makes a second render of a large chart many times quicker.
func (r *Release) othersEmptied(name string) overrides {
	if r.unneeded[name] == nil {
		r.unneeded[name] = r.findUnneeded(name)
	}
	return maps.Clone(r.unneeded[name])
}

func (r *Release) findUnneeded(target string) overrides {
	emptied := overrides{}
	var needed []*chart.File
	for name, file := range r.templates {
		isPartial := strings.HasPrefix(path.Base(name), "_")
		if file == r.templates[target] || isPartial || affectsOthers(file) {
			needed = append(needed, file)
		} else {
			emptied[file] = nil
		}
	}
	// What a needed template includes by its file name is needed too, so the list grows.
	for i := 0; i < len(needed); i++ {
		if !mayIncludeFiles(needed[i]) {
			continue
		}
		for file := range emptied {
			if mentions(needed[i], path.Base(file.Name)) {
				needed = append(needed, file)
				delete(emptied, file)
			}
		}
	}
	return emptied
}

// affectsOthers reports whether a template may define another, or change the values.
func affectsOthers(file *chart.File) bool {
	return mentions(file, `define "`, `block "`, "set .Values", "set $.Values")
}

func mayIncludeFiles(file *chart.File) bool { return mentions(file, "Template.", "/templates/") }

// mentions reports whether a file holds any of the texts.
func mentions(file *chart.File, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(file.Data, []byte(text)) })
}
