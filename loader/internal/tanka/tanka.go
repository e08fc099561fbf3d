// Package tanka finds the objects that Jsonnet evaluates to, as Tanka does. That also serves any other Jsonnet.
//
// project.go finds a project's libraries, functions.go has those that Tanka adds, and literals.go guesses the
// line behind a field.
package tanka

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/jsonnet"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Request names a file of Jsonnet.
type Request struct {
	Path string
	// Options are set by a tool that says all that the file gets. Without them, the project around it does.
	Options *jsonnet.Options
	// Chart holds the settings for the charts that the code renders.
	Chart helm.Request
}

var (
	lackingLibraries = finding.Gap{
		Cause:  "their Jsonnet needs libraries or charts that are not in the repository",
		Remedy: "download those first, with jb install and tk tool charts vendor",
	}
	lackingArguments = plan.PipeIn("their Jsonnet takes values from the command that runs it", "jsonnet -y FILE")

	wantsArgument = regexp.MustCompile(`Undefined external variable|Missing argument`)
)

// Evaluate also gives the paths that it has read. Jsonnet can loop for ever, so only a renderer may call it.
func Evaluate(files disk.FS, request Request, renderers Renderers) (_ plan.Plan, read []string) {
	natives := &natives{files: files, chart: request.Chart, renderers: renderers}
	dir := filepath.Dir(request.Path)
	options := request.Options
	var settings *yaml.Node
	if options == nil {
		settings, options = projectOptions(files, dir)
	}
	output := jsonnet.Evaluate(files, request.Path, *options, natives.all()...)
	read = slices.Concat(output.Read, natives.read, []string{filepath.Join(dir, specFile)})
	result := plan.Plan{Included: slices.Concat(output.Read, natives.read)}
	whole := plan.Release{Title: files.Show(request.Path), At: plan.Place{Path: request.Path}, Uses: natives.uses}
	if failure := output.Err; failure != nil {
		at := plan.Place{Path: files.Abs(failure.Location.Path), Line: failure.Location.Line}
		whole.Fail(at.Problem("%s", failure.Message).Fix("%s", failure.Remedy))
		if at.Path == request.Path {
			whole.Title = "" // The place says as much.
		}
		switch {
		case natives.lacksChart || output.Absent != "" && isDownloaded(files, dir, output.Absent):
			whole.Failure.Gap = lackingLibraries
		case request.Options == nil && wantsArgument.MatchString(failure.Message):
			whole.Failure.Gap = lackingArguments
		}
		result.Units = []plan.Unit{{Releases: []plan.Release{whole}}}
		return result, read
	}
	roots, err := tree.Parse([]byte(output.JSON))
	if err != nil {
		whole.Fail(whole.At.Problem("what the Jsonnet gives cannot be read: %v", err))
	}
	result.Units = unitsOf(whole, settings, tree.List(roots...))
	return result, read
}

// unitsOf makes one for each inline environment or, without any, one of all objects.
func unitsOf(whole plan.Release, settings, value *yaml.Node) (units []plan.Unit) {
	objects := objectsIn(value)
	var inline []*yaml.Node
	for _, object := range objects {
		isOfTanka := strings.HasPrefix(source.GetString(object, "apiVersion"), "tanka.dev/")
		if isOfTanka && source.GetString(object, "kind") == "Environment" {
			inline = append(inline, object)
		}
	}
	if len(inline) == 0 {
		return []plan.Unit{unitOf(whole, settings, objects)}
	}
	for i, environment := range inline {
		unit := unitOf(whole, environment, objectsIn(source.Get(environment, "data")))
		if len(inline) > 1 {
			unit.Label = cmp.Or(source.GetString(environment, "metadata", "name"), fmt.Sprint(i+1))
		}
		units = append(units, unit)
	}
	return units
}

// unitOf takes the Environment that the objects are in, or nil.
func unitOf(r plan.Release, environment *yaml.Node, objects []*yaml.Node) plan.Unit {
	spec := source.Get(environment, "spec")
	r.Namespace = source.GetString(spec, "namespace")
	for _, object := range objects {
		r.Manifests = append(r.Manifests, plan.Text{YAML: tree.Emit(object)})
	}
	context := cmp.Or(source.GetString(spec, "apiServer"), source.GetString(spec, "contextNames", "0"))
	return plan.Unit{Context: context, Releases: []plan.Release{r}}
}

// objectsIn finds those at any depth of mappings and lists.
func objectsIn(value *yaml.Node) (objects []*yaml.Node) {
	if source.GetString(value, "apiVersion") != "" && source.GetString(value, "kind") != "" {
		for _, object := range tree.Objects(value) {
			objects = append(objects, object)
		}
		return objects
	}
	for _, below := range source.Pairs(value) {
		objects = append(objects, objectsIn(below)...)
	}
	for _, item := range source.Elements(value) {
		objects = append(objects, objectsIn(item)...)
	}
	return objects
}
