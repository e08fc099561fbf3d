package helm

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// Installer says how the tool that renders a chart differs from `helm template` of Helm 3.
type Installer struct {
	// SeesAPIs is set if templates see every API of the cluster, of which only some are known here.
	SeesAPIs bool
	// Installs is set if the tool runs an install or an upgrade. That applies crds/ first, and lets lookup find objects.
	Installs bool
	// Major is the version of Helm. Without one, a chart gets the version that it insists on.
	Major int
}

// apiName matches a text such as "monitoring.coreos.com/v1/ServiceMonitor".
var apiName = regexp.MustCompile(`"([a-z0-9-]+(?:\.[a-z0-9-]+)+/v\d\w*(?:/[A-Z]\w*)?)"`)

// rendersWithMoreAPIs reports whether a chart that has failed renders once the APIs that it names are there.
func (r *Release) rendersWithMoreAPIs() bool {
	var named []string
	for _, file := range r.templates {
		if mentions(file, "APIVersions", "apiVersions") {
			for _, match := range apiName.FindAllSubmatch(file.Data, -1) {
				named = append(named, string(match[1]))
			}
		}
	}
	if len(named) == 0 {
		return false
	}
	other := r.withCapabilities(func(c *chartutil.Capabilities) { c.APIVersions = slices.Concat(c.APIVersions, named) })
	_, err := other.run(cloneMap(r.values()), nil)
	return err == nil
}

func (r *Release) withCapabilities(change func(*chartutil.Capabilities)) *Release {
	capabilities := r.builtIns["Capabilities"].(*chartutil.Capabilities).Copy()
	change(capabilities)
	other := *r
	other.builtIns = maps.Clone(r.builtIns)
	other.builtIns["Capabilities"] = capabilities
	return &other
}

var lookupCall = regexp.MustCompile(`[\s({]lookup\s`)

// followsLookup reports whether a line of a template is likely to work on what lookup gave.
func followsLookup(file *chart.File, line int) bool {
	const reach = 10
	lines := strings.Split(string(file.Data), "\n")
	end := min(line, len(lines))
	return slices.ContainsFunc(lines[max(end-reach, 0):end], lookupCall.MatchString)
}

// mayNeedCluster reports whether the templates may fail only because they cannot see the cluster.
func (r *Release) mayNeedCluster(err error) bool {
	if r.request.Installer.Installs {
		for _, position := range errorPosition.FindAllStringSubmatch(err.Error(), -1) {
			line, _ := strconv.Atoi(position[2])
			if file := r.templates[position[1]]; file != nil && followsLookup(file, line) {
				return true
			}
		}
	}
	return r.request.Installer.SeesAPIs && r.rendersWithMoreAPIs()
}

var (
	definedGroup   = regexp.MustCompile(`\bgroup"?: *["']?([a-z0-9.-]+\.[a-z0-9-]+)`)
	definedKind    = regexp.MustCompile(`(?s)\bnames"?:.*?\bkind"?: *["']?(\w+)`)
	definedVersion = regexp.MustCompile(`\bname"?: *["']?(v\d+(?:(?:alpha|beta)\d+)?)\b`)
)

// DefinedAPIs lists what the CustomResourceDefinitions in a text serve. It does not parse them, since they are
// often very large, or templates.
func DefinedAPIs(text string) (apis []string) {
	for document := range strings.SplitSeq(text, "\n---") {
		if !strings.Contains(document, "apiextensions.k8s.io/") {
			continue
		}
		group := definedGroup.FindStringSubmatch(document)
		kind := definedKind.FindStringSubmatch(document)
		if group == nil || kind == nil {
			continue
		}
		for line := range strings.Lines(document) {
			if !strings.Contains(line, "name") {
				continue // This is far quicker than the pattern.
			}
			for _, version := range definedVersion.FindAllStringSubmatch(line, -1) {
				apis = append(apis, group[1]+"/"+version[1], group[1]+"/"+version[1]+"/"+kind[1])
			}
		}
	}
	return apis
}
