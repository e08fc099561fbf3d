package helmfile

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
)

// request says how one file is loaded.
type request struct {
	path    string
	namedAt plan.Place
	// dir is where its paths start, which for a base is the folder of the file that includes it.
	dir string
	// environment is what its first part sees.
	environment environment
	isBase      bool
	// rendersYAML makes a template of a file whatever its name, as HELMFILE_RENDER_YAML does.
	rendersYAML bool
	// onlyEnvironments stops at the first part that declares any.
	onlyEnvironments bool
	// selectors pick releases. Without any, all are picked.
	selectors []string
	// inherited holds the settings that a nested helmfile takes over, and parents the files above it.
	inherited *yaml.Node
	parents   []string
}

// state is a helmfile with its parts and bases merged.
type state struct {
	request
	root *yaml.Node
	// notes holds the remote sources that the file itself uses, and the Doubt that hangs over all its releases.
	notes plan.Release
}

func (s *state) get(steps ...string) *yaml.Node { return source.Get(s.root, steps...) }

func (e *evaluation) topLevel(path, environmentName string) request {
	return request{
		path:        path,
		namedAt:     plan.Place{Path: path},
		dir:         filepath.Dir(path),
		environment: environment{name: environmentName},
	}
}

var partSeparator = regexp.MustCompile(`\n---[ \t]*\n`)

// load renders and merges the parts of a file. After a failure, the state has those before it.
func (e *evaluation) load(r request) (*state, error) {
	s := &state{request: r, root: r.inherited, notes: plan.Release{At: plan.Place{Path: r.path, Line: 1}}}
	text, err := e.readText(r.path, r.namedAt)
	if err != nil {
		return s, err
	}
	if !r.isBase && len(r.parents) == 0 {
		if err := e.addStateValuesFiles(s); err != nil {
			return s, err
		}
	}
	s.rendersYAML = r.rendersYAML || filepath.Ext(r.path) != templateSuffix && isTemplate(text)
	var own *yaml.Node
	start := plan.Place{Path: r.path, Line: 1}
	for _, written := range partSeparator.Split(text, -1) {
		part, err := e.loadPart(s, written, start)
		if s.rendersYAML && (err != nil || source.Has(part, "environments") && !r.onlyEnvironments) {
			part, err = e.loadPartTwice(s, written, start, part, err)
		}
		own = mergeKeys(own, part, replacing)
		s.root = mergeKeys(r.inherited, own, appending)
		if err != nil || r.onlyEnvironments && s.get("environments") != nil {
			return s, err
		}
		if err := e.addEnvironment(s, part); err != nil {
			return s, err
		}
		start.Line += strings.Count(written+"\n---\n", "\n")
	}
	return s, nil
}

// loadPart gives one part of a file, merged with its bases.
func (e *evaluation) loadPart(s *state, written string, start plan.Place) (part *yaml.Node, err error) {
	isRendered := s.rendersYAML || filepath.Ext(s.path) == templateSuffix
	output := rendered{Draft: plan.AsWritten(written, start)}
	if isRendered {
		output, err = e.render(s.template(written, start), s.environment.data())
		if err != nil {
			return nil, err
		}
	}
	s.notes.Doubt = cmp.Or(s.notes.Doubt, output.branchedOn)
	documents, err := e.parse(output)
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		part = mergeKeys(part, document.Root, appending)
		if err := e.checkDocument(document); err != nil {
			return part, err
		}
	}
	if err := e.checkOrder(s, part); err != nil {
		return part, err
	}
	return e.withBases(s, part)
}

// loadPartTwice lets a part see the values that it declares itself, as helmfile 0.x does. It takes the
// result of the plain way, and gives that back if this does no better.
func (e *evaluation) loadPartTwice(
	s *state, written string, start plan.Place, plain *yaml.Node, failure error,
) (*yaml.Node, error) {
	first := *s
	first.environment.lacks = "its own values"
	outline, err := e.loadPart(&first, written, start)
	second := *s
	if err != nil || e.addEnvironment(&second, outline) != nil {
		return plain, failure
	}
	part, err := e.loadPart(&second, written, start)
	if err != nil && failure == nil {
		return plain, nil
	}
	if err == nil {
		s.notes = second.notes
	}
	return part, err
}

func (s *state) template(text string, start plan.Place) templateText {
	return templateText{text: text, start: start, dir: s.dir, lacks: s.environment.lacks}
}

// checkOrder refuses the layouts in which helmfile could not tell what a template sees.
func (e *evaluation) checkOrder(s *state, part *yaml.Node) error {
	lineOf := func(name string) int {
		for key := range source.Pairs(part) {
			if key.Value == name {
				return key.Line
			}
		}
		return 0
	}
	releases := lineOf("releases")
	bases := lineOf("bases")
	switch {
	case releases > 0 && lineOf("environments") > 0 && !s.rendersYAML:
		return e.PlaceOfLine(max(releases, lineOf("environments"))).
			Problem("helmfile refuses environments and releases in one part").
			Fix("put a line of --- between them, with the environments first")
	case bases > 0 && s.isBase:
		return e.PlaceOfLine(bases).Problem("a base cannot have bases").Fix("list them in the helmfile itself")
	case releases > 0 && bases > releases:
		return e.PlaceOfLine(bases).Problem("helmfile refuses bases after releases").Fix("move bases up")
	}
	return nil
}

// withBases puts a part's bases below it. Each sees what the part itself saw.
func (e *evaluation) withBases(s *state, part *yaml.Node) (merged *yaml.Node, err error) {
	for _, entry := range source.Elements(source.Get(part, "bases")) {
		ref := reference{name: entry.Value, dir: s.dir, at: e.PlaceOf(entry)}
		paths, unknown, err := e.find(&s.notes, ref)
		if unknown != "" {
			err = lacking(unknown, ref.at.Problem("the helmfile lacks a base"))
		}
		if err != nil {
			return mergeKeys(merged, part, appending), err
		}
		for _, path := range paths {
			e.included[path] = true
			base, err := e.load(s.requestForBase(path, ref.at))
			merged = mergeKeys(merged, base.root, appending)
			s.notes.Uses = slices.Concat(s.notes.Uses, base.notes.Uses)
			s.notes.Doubt = cmp.Or(s.notes.Doubt, base.notes.Doubt)
			if err != nil {
				return mergeKeys(merged, part, appending), err
			}
		}
	}
	return mergeKeys(merged, part, appending), nil
}

func (s *state) requestForBase(path string, namedAt plan.Place) request {
	r := s.request
	r.path = path
	r.namedAt = namedAt
	r.isBase = true
	r.inherited = nil
	return r
}
