package sources

import (
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/tanka"
)

// argoCD deploys a chart, an overlay or a folder with an Application, and generates those with an ApplicationSet.
type argoCD struct{ Defaults }

func (argoCD) Controller() Controller {
	const group = "argoproj.io"
	application := Kind{
		Group:          group,
		Name:           "Application",
		Resolve:        gitops.Application,
		Deploy:         (*Loader).deployApplication,
		DeploysFolders: true,
	}
	set := Kind{Group: group, Name: "ApplicationSet", Resolve: gitops.ApplicationSet, Generates: true}
	return Controller{Kinds: []Kind{application, set}, Markers: []string{group + "/v1alpha1"}}
}

// argoInstaller runs helm template, and hands it the cluster's APIs.
var argoInstaller = helm.Installer{SeesAPIs: true, Major: 4}

func (l *Loader) deployApplication(d Deployment) *Part {
	b := l.buildOf(d)
	switch {
	case d.Chart != nil:
		return l.deployChart(d, argoInstaller, b, l.renderChart)
	case d.Directory != nil:
		return l.deployDirectory(d, b)
	}
	request := l.overlayRequest(d)
	request.Helm.Installer = argoInstaller
	return l.buildOverlay(request, b)
}

// argoSkipMarker is the text with which a file of a plain folder opts out.
const argoSkipMarker = "+argocd:skip-file-rendering"

func (l *Loader) deployDirectory(d Deployment, b build) *Part {
	listing := l.Finder.List(d.Path)
	files := lists.Filter(listing.Files, func(file discover.Item) bool {
		isSelected := d.Directory.Selects(disk.Relative(d.Path, file.Path))
		return isSelected && !l.Remotes.Escapes(d.Path, file.Path) && !l.Finder.Mentions(file.Path, argoSkipMarker)
	})
	p := &Part{Path: d.Path, Inputs: discover.Paths{}}
	for _, file := range l.ReadAll(files, inNamespace(b.namespace)) {
		p.Add(file.Result)
		p.Inputs[file.Path] = true
	}
	for _, file := range l.Files.Glob(d.Path, "**/*.jsonnet") {
		if !d.Directory.Selects(disk.Relative(d.Path, file)) {
			continue
		}
		request := tanka.Request{Path: file, Options: &d.Directory.Jsonnet}
		for _, evaluated := range l.evaluateJsonnet(request, inNamespace(b.namespace)) {
			p.Add(evaluated.Result)
			p.Inputs[file] = true
			p.Inputs.Add(evaluated.Installation.Claims)
		}
	}
	l.pointAtOwnFiles(p, l.noteRemotes(p, b, nil))
	l.failUnlisted(p, listing)
	return p
}
