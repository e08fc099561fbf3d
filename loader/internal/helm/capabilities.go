package helm

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chartutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// capabilities describes a real cluster. Helm's own default lists beta APIs
// that are long gone and no kinds, so that a chart which asks for
// policy/v1/PodDisruptionBudget would fall back to a version that is refused.
func (r *Release) capabilities() (*chartutil.Capabilities, error) {
	version, patch, found := r.suitedVersion()
	if !found {
		return nil, r.problemAtKey(
			ChartFile,
			"kubeVersion",
			"chart %s needs Kubernetes %s, but is checked for %s",
			r.chart.Name(),
			r.chart.Metadata.KubeVersion,
			version,
		).
			Fix(
				"pass the cluster's release with --kube-version, or change kubeVersion",
			)
	}
	apis := append(ServedAPIs(version), r.request.APIVersions...)
	if r.request.InstallsCRDs {
		apis = append(apis, r.ownAPIs()...)
	}
	return &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{
			Version: fmt.Sprintf("v%s.%d", version, patch),
			Major:   "1",
			Minor:   strconv.Itoa(int(version)),
		},
		APIVersions: apis,
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}, nil
}

// suitedVersion finds the nearest that the chart allows. The patch is never
// stated, and a release that was assumed gives way to a later one.
func (r *Release) suitedVersion() (_ kube.Version, patch int, found bool) {
	const mostPatches, furthest = 40, 30
	given := r.request.KubeVersion
	allowed, err := semver.NewConstraint(r.chart.Metadata.KubeVersion)
	if err != nil {
		return given, 0, r.chart.Metadata.KubeVersion == ""
	}
	for version := given; version == given || r.request.AnyVersion && version <= given+furthest; version++ {
		for patch := range mostPatches {
			if allowed.Check(semver.New(1, uint64(version), uint64(patch), "", "")) {
				return version, patch, true
			}
		}
	}
	return given, 0, false
}

// ownAPIs lists what the definitions in crds/ serve.
func (r *Release) ownAPIs() []string {
	var apis []string
	for _, file := range r.chart.CRDObjects() {
		documents, _ := tree.Parse(file.File.Data) // One that does not parse defines nothing.
		for _, document := range documents {
			spec := source.Get(document, "spec")
			for _, version := range source.Elements(source.Get(spec, "versions")) {
				if served := source.Get(version, "served"); served != nil && source.IsTrue(served) {
					groupVersion := source.GetString(spec, "group") + "/" + source.GetString(version, "name")
					apis = append(apis, groupVersion, groupVersion+"/"+source.GetString(spec, "names", "kind"))
				}
			}
		}
	}
	return apis
}

// ServedAPIs lists the stable APIs of a release, as --api-versions takes them.
func ServedAPIs(version kube.Version) []string {
	var served []string
	for name, since := range stableAPIs() {
		if since <= version {
			served = append(served, name)
		}
	}
	slices.Sort(served)
	return served
}

// stableAPIs gives the release that first served each "group/version" and
// "group/version/Kind".
var stableAPIs = sync.OnceValue(func() map[string]kube.Version {
	apis := map[string]kube.Version{"apiregistration.k8s.io/v1": 0, "apiregistration.k8s.io/v1/APIService": 0}
	stable := regexp.MustCompile(`^v\d+$`)
	for kind := range scheme.Scheme.AllKnownTypes() {
		object, _ := scheme.Scheme.New(kind)
		if _, isResource := object.(metav1.Object); !isResource || !stable.MatchString(kind.Version) {
			continue
		}
		var since kube.Version
		if dated, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, minor := dated.APILifecycleIntroduced()
			since = kube.Version(minor)
		}
		groupVersion := strings.TrimPrefix(kind.Group+"/"+kind.Version, "/")
		apis[groupVersion+"/"+kind.Kind] = since
		if first, known := apis[groupVersion]; !known || since < first {
			apis[groupVersion] = since
		}
	}
	return apis
})
