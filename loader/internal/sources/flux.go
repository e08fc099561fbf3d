package sources

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// flux deploys charts with a HelmRelease, and folders with a Kustomization.
type flux struct{ Defaults }

func (flux) Controller() Controller {
	helmRelease := Kind{
		Group:     "helm.toolkit.fluxcd.io",
		Name:      "HelmRelease",
		Resolve:   gitops.HelmRelease,
		Deploy:    (*Loader).deployHelmRelease,
		IsRelease: true,
	}
	kustomization := Kind{
		Group:          "kustomize.toolkit.fluxcd.io",
		Name:           "Kustomization",
		Resolve:        gitops.FluxKustomization,
		Deploy:         (*Loader).deployFluxKustomization,
		DeploysFolders: true,
	}
	return Controller{
		Kinds:         []Kind{helmRelease, kustomization},
		Markers:       []string{"toolkit.fluxcd.io/"},
		ClusterFolder: fluxClusterFolder,
	}
}

// fluxBuild hides the files that Flux leaves out of a repository's artifact.
func (l *Loader) fluxBuild(d Deployment) build {
	b := l.buildOf(d)
	if d.Remote.Kind != remote.Chart {
		b.variables = d.Flux.Variables
		b.files.Hidden = l.Finder.LeftOutByFlux(d.Root, d.Flux.Ignore)
	}
	return b
}

func (l *Loader) deployHelmRelease(d Deployment) *Part {
	installer := helm.Installer{SeesAPIs: true, Installs: true, Major: 4}
	p := l.deployChart(d, installer, l.fluxBuild(d), func(request helm.Request, b build) *Part {
		if len(d.Additions) == 0 {
			return l.renderChart(request, b)
		}
		return l.postRender(d, request, b)
	})
	if len(d.Flux.NoHooksAt) > 0 {
		p.Objects = slices.DeleteFunc(p.Objects, func(object *manifest.Object) bool {
			return isDisabledHook(object, d.Flux.NoHooksAt)
		})
	}
	return p
}

// postRender renders a chart, and has Kustomize apply the release's post-renderers.
func (l *Loader) postRender(d Deployment, request helm.Request, b build) *Part {
	overlay := l.overlayRequest(d)
	overlay.Chart = &request
	if !l.Files.IsDir(d.Path) {
		overlay.Dir = filepath.Dir(d.Path)
	}
	p := l.buildOverlay(overlay, b)
	if d.Flux.BareHooks {
		unpatchedHooks := lists.Filter(l.renderChart(request, b).Objects, isHook)
		p.Objects = append(slices.DeleteFunc(p.Objects, isHook), unpatchedHooks...)
	}
	return p
}

func isHook(object *manifest.Object) bool { return helm.IsHook(object.Node()) }

// isDisabledHook reports whether an object is a hook of only those actions that run none.
func isDisabledHook(object *manifest.Object, noHooksAt []string) bool {
	runs := func(action string) bool {
		return helm.RunsAt(object.Node(), action) && !slices.Contains(noHooksAt, action)
	}
	return isHook(object) && !slices.ContainsFunc(gitops.HelmActions, runs)
}

func (l *Loader) deployFluxKustomization(d Deployment) *Part {
	b := l.fluxBuild(d)
	request := l.overlayRequest(d)
	if _, hasKustomization := kustomize.Find(b.files, d.Path); hasKustomization {
		return l.buildOverlay(request, b)
	}
	return l.buildFolder(request, b)
}

// buildFolder is for one that has no kustomization.
func (l *Loader) buildFolder(request kustomize.Request, b build) *Part {
	listing := l.Finder.List(request.Dir)
	for _, resource := range l.generatedResources(listing, b.files) {
		request.Resources = append(request.Resources, "./"+disk.Relative(request.Dir, resource))
	}
	p := l.buildOverlay(request, b)
	l.failUnlisted(p, listing)
	return p
}

// generatedResources are those of the kustomization that Flux makes for a folder without one: the
// outermost kustomizations below it, and the manifests outside those.
func (l *Loader) generatedResources(listing discover.Listing, visible disk.FS) (resources []string) {
	overlays := lists.Filter(discover.PathsOf(itemsOf[kustomizations](listing.Built)), func(dir string) bool {
		_, isVisible := kustomize.Find(visible, dir)
		return isVisible
	})
	isOutermost := func(path string) bool {
		return lists.All(overlays, func(overlay string) bool { return overlay == path || !disk.Within(path, overlay) })
	}
	resources = lists.Filter(overlays, isOutermost)
	files := lists.Filter(itemsOf[plainManifests](listing.Files), func(file discover.Item) bool {
		return isOutermost(file.Path) && !strings.HasSuffix(file.Path, ".json") && visible.Exists(file.Path)
	})
	for _, file := range l.ReadAll(files, Settings{}) {
		if len(file.Objects)+len(file.Problems) > 0 {
			resources = append(resources, file.Path)
		}
	}
	return resources
}

// fluxClusterFolder gives the folder around a part in which Flux was bootstrapped, or else the
// nearest one whose parent is named clusters.
func fluxClusterFolder(files disk.FS, p *Part) (folder string) {
	isOfFlux := func(object *manifest.Object) bool { return strings.HasSuffix(object.Ref.Group, ".toolkit.fluxcd.io") }
	if p.IsRelease() || !slices.ContainsFunc(p.Objects, isOfFlux) {
		return ""
	}
	top, _ := files.Repository(p.Path)
	for dir := range disk.Upward(p.Path) {
		system := filepath.Join(dir, "flux-system")
		isBootstrapped := files.IsFile(filepath.Join(system, "gotk-sync.yaml"))
		// A bootstrap at the top of the repository does not make all of it one cluster.
		if isBootstrapped && (dir != top || disk.Within(p.Path, system)) {
			return dir
		}
		if dir == top {
			break
		}
		parent := filepath.Dir(dir)
		isAmongClusters := filepath.Base(parent) == "clusters" && parent != top
		if folder == "" && isAmongClusters && files.IsDir(dir) {
			folder = dir
		}
	}
	return folder
}
