package sources

import (
	"bytes"
	"slices"

	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
)

// inCluster is for a chart that is rendered with a cluster at hand. That serves the APIs which are defined in
// the repository of the file that deploys the chart.
func (l *Loader) inCluster(request helm.Request, installer helm.Installer, declaredIn string) helm.Request {
	request.Installer = installer
	mayAsk := !l.Files.IsDir(request.Chart) || len(l.Finder.Outline(request.Chart).Remote) > 0 ||
		l.Finder.Mentions(request.Chart, "APIVersions")
	if top := l.topOf(declaredIn); mayAsk {
		defined := l.definedAPIs.Get(top, func() []string { return l.findDefinedAPIs(top) })
		request.APIVersions = slices.Concat(request.APIVersions, defined)
	}
	return request
}

func (l *Loader) findDefinedAPIs(top string) []string {
	paths := l.Finder.FilesBelow(top)
	found := make([][]string, len(paths))
	parallel.Each(len(paths), nil, func(i int) {
		if !isManifestName(paths[i]) {
			return
		}
		data, _ := l.Files.Read(paths[i]) // What cannot be read defines nothing.
		if bytes.Contains(data, []byte("CustomResourceDefinition")) {
			found[i] = helm.DefinedAPIs(source.Text(data))
		}
	})
	apis := slices.Concat(found...)
	slices.Sort(apis)
	return slices.Compact(apis)
}
