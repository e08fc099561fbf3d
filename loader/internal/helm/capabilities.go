package helm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/schedlint/schedlint/internal/kube"
)

// capabilities describes a real cluster. Helm's own default lists beta APIs
// that are long gone and no kinds, so that a chart which asks for
// policy/v1/PodDisruptionBudget would fall back to a version that is refused.
func capabilities(version kube.Version, extra []string) *chartutil.Capabilities {
	return &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{Version: "v" + version.String() + ".0", Major: "1", Minor: strconv.Itoa(int(version))},
		APIVersions: append(ServedAPIs(version), extra...),
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}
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
