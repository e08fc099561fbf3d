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
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// capabilities describes a real cluster. Helm's own default lists beta APIs
// that are long gone and no kinds, so that a chart which asks for
// policy/v1/PodDisruptionBudget would fall back to a version that is refused.
func (r *Release) capabilities() (*chartutil.Capabilities, error) {
	version, patch, found := r.allowedVersion()
	if !found {
		return nil, r.wrongVersion()
	}
	apis := append(ServedAPIs(version), r.request.APIVersions...)
	if r.request.Installer.Installs {
		apis = append(apis, r.customResourceAPIs()...)
	}
	helmVersion := chartutil.DefaultCapabilities.HelmVersion
	if r.request.Installer.Major == 4 {
		helmVersion.Version = helm4Version
	}
	return &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{
			Version: fmt.Sprintf("v%s.%d", version, patch),
			Major:   "1",
			Minor:   strconv.Itoa(int(version)),
		},
		APIVersions: apis,
		HelmVersion: helmVersion,
	}, nil
}

// How far allowedVersion searches.
const (
	patchesTried     = 40
	laterMinorsTried = 30
)

// allowedVersion finds the nearest Kubernetes version that the chart's kubeVersion allows.
// Any patch will do, as none is ever stated, and so will a later minor version than an assumed one.
func (r *Release) allowedVersion() (_ kube.Version, patch int, found bool) {
	first := r.request.KubeVersion
	constraint, err := semver.NewConstraint(r.chart.Metadata.KubeVersion)
	if err != nil {
		return first, 0, r.chart.Metadata.KubeVersion == ""
	}
	last := first
	if r.request.VersionAssumed {
		last += laterMinorsTried
	}
	for version := first; version <= last; version++ {
		for patch := range patchesTried {
			if constraint.Check(semver.New(1, uint64(version), uint64(patch), "", "")) {
				return version, patch, true
			}
		}
	}
	return first, 0, false
}

func (r *Release) wrongVersion() *problem.Problem {
	const message = "chart %s needs Kubernetes %s, but is checked for %s"
	file := rawFile(r.chart, ChartFile)
	line := tree.LineOf(file.Data, source.Field{"kubeVersion"})
	return r.places[file].blame(line, message, r.chart.Name(), r.chart.Metadata.KubeVersion, r.request.KubeVersion).
		Fix("pass the cluster's release with --kube-version, or change kubeVersion")
}

// customResourceAPIs lists what the definitions in crds/ serve.
func (r *Release) customResourceAPIs() []string {
	var apis []string
	for _, file := range r.chart.CRDObjects() {
		apis = append(apis, DefinedAPIs(source.Text(file.File.Data))...)
	}
	return apis
}

// ServedAPIs lists the stable APIs of a Kubernetes version, as --api-versions takes them.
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

// stableAPIs gives the Kubernetes version that first served each "group/version" and
// "group/version/Kind".
var stableAPIs = sync.OnceValue(func() map[string]kube.Version {
	// Every cluster serves APIService, which client-go does not know.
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
