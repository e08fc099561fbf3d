package gitops

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fill"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// gitPatterns are the paths of a git generator, which lists either folders or files.
type gitPatterns struct {
	included, excluded []string
	ofFiles            bool
}

func readGitPatterns(settings *yaml.Node) (patterns gitPatterns) {
	entries := source.Elements(source.Get(settings, "directories"))
	if len(entries) == 0 {
		entries = source.Elements(source.Get(settings, "files"))
		patterns.ofFiles = true
	}
	for _, entry := range entries {
		pattern := source.GetString(entry, "path")
		if isOn(source.Get(entry, "exclude")) {
			patterns.excluded = append(patterns.excluded, pattern)
		} else {
			patterns.included = append(patterns.included, pattern)
		}
	}
	return patterns
}

func (p gitPatterns) selects(name string) bool {
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // A bad pattern matches nothing.
		// In a pattern for files, a star also matches slashes.
		return matched || p.ofFiles && disk.MatchAcross(pattern, name)
	}
	return slices.ContainsFunc(p.included, matches) && !slices.ContainsFunc(p.excluded, matches)
}

// maySelectBelow reports whether a folder agrees with the part of a pattern before its first wildcard.
func (p gitPatterns) maySelectBelow(dir string) bool {
	return slices.ContainsFunc(p.included, func(pattern string) bool {
		if wildcard := strings.IndexAny(pattern, "*?[{"); wildcard >= 0 {
			pattern = pattern[:wildcard]
		}
		return strings.HasPrefix(pattern, dir) || strings.HasPrefix(dir, pattern)
	})
}

func (r *resolver) gitGenerator(settings *yaml.Node, field source.Field) (results []parameters) {
	patterns := readGitPatterns(settings)
	if len(patterns.included) == 0 {
		return nil
	}
	repository := remote.Source{
		Kind:    remote.Git,
		URL:     source.GetString(settings, "repoURL"),
		Version: source.GetString(settings, "revision"),
	}
	// The first folder of a pattern is the evidence of which repository this is.
	evidence, _, _ := strings.Cut(patterns.included[0], "/")
	if isGlob(evidence) {
		evidence = "."
	}
	found, ok := r.inRepository(field, repository, evidence, true)
	if !ok {
		return nil
	}
	for _, name := range r.selected(found.Root, patterns) {
		if patterns.ofFiles {
			results = append(results, r.fileParameters(found.Root, name, settings)...)
		} else {
			results = append(results, r.pathParameters(name, "", settings))
		}
	}
	return results
}

// selected gives the files, or the folders that are not hidden, that the patterns select below top.
func (r *resolver) selected(top string, patterns gitPatterns) (names []string) {
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		entries, _ := r.Files.ReadDir(r.Files.Join(top, dir)) // What cannot be listed gives nothing.
		for _, entry := range entries {
			isHidden := strings.HasPrefix(entry.Name(), ".")
			if entry.Name() == ".git" || isHidden && !patterns.ofFiles {
				continue
			}
			name := path.Join(dir, entry.Name())
			isFile := !entry.IsDir()
			if isFile == patterns.ofFiles && patterns.selects(name) {
				names = append(names, name)
			}
			if entry.IsDir() && patterns.maySelectBelow(name) {
				queue = append(queue, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// fileParameters reads a file that holds one set of parameters, or a list of them.
func (r *resolver) fileParameters(top, name string, settings *yaml.Node) (results []parameters) {
	file := r.Files.Join(top, name)
	data, err := r.readFile(file)
	if err == nil {
		_, err = tree.Parse(data)
	}
	if err != nil || !disk.Within(file, top) {
		r.gap(notGenerated, "its generator cannot read %s", source.Clip(name))
		return nil
	}
	whole := r.Files.Document(file, 0)
	documents := []trace.Document{whole}
	if source.TypeOf(whole.Root()) == source.Sequence {
		documents = nil
		for i := range source.Elements(whole.Root()) {
			documents = append(documents, trace.Part(whole, source.Field{}.Index(i)))
		}
	}
	ofPath := r.pathParameters(path.Dir(name), path.Base(name), settings)
	for _, document := range documents {
		contents := parameters{root: document.Root(), written: []trace.Document{document}}
		results = append(results, contents.overriddenBy(ofPath))
	}
	return results
}

// pathParameters describes a folder and, unless that is empty, a file in it.
func (r *resolver) pathParameters(dir, file string, settings *yaml.Node) parameters {
	pairs := []string{"basename", path.Base(dir), "basenameNormalized", fill.Normalize(path.Base(dir))}
	if file != "" {
		pairs = append(pairs, "filename", file, "filenameNormalized", fill.Normalize(file))
	}
	var root *yaml.Node
	if r.isOn(spec("goTemplate")) {
		root = nestedPath(dir, pairs)
	} else {
		root = flatPath(dir, pairs)
	}
	if prefix := source.GetString(settings, "pathParamPrefix"); prefix != "" {
		root = tree.Under(root, prefix)
	}
	return parameters{root: root}
}

// nestedPath has the form that Go templates use, as in {{ index .path.segments 0 }}.
func nestedPath(dir string, pairs []string) *yaml.Node {
	segments := tree.List()
	for segment := range strings.SplitSeq(dir, "/") {
		segments.Content = append(segments.Content, tree.Text(segment))
	}
	fields := tree.Mapping(append(pairs, "path", dir)...)
	return tree.Under(tree.Merge(fields, tree.Under(segments, "segments")), "path")
}

// flatPath has the form that the older templates use, as in {{path[0]}} and {{path.basename}}.
func flatPath(dir string, pairs []string) *yaml.Node {
	flat := []string{"path", dir}
	for i, segment := range strings.Split(dir, "/") {
		flat = append(flat, fmt.Sprintf("path[%d]", i), segment)
	}
	for pair := range slices.Chunk(pairs, 2) {
		flat = append(flat, "path."+pair[0], pair[1])
	}
	return tree.Mapping(flat...)
}
