package gitops

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

const stayInside = "name a path inside the repository"

// borrow finds a remote source among the mappings or in the cache.
func (r *resolver) borrow(wanted remote.Source) (found Source, ok bool) {
	if strings.Contains(wanted.URL+wanted.Chart+wanted.Version, "${") && r.Remotes.Mapped(r.Files.FS, wanted) == "" {
		r.gap(unsettled, "%s depends on a variable", wanted)
		return found, false
	}
	at := r.Remotes.Find(r.Files.FS, wanted)
	r.app.Uses = append(r.app.Uses, remote.Use{Source: wanted, Path: at})
	if at == "" {
		r.gap(NotFetched, "%s has not been fetched", wanted)
	}
	return Source{Path: at, Root: at, Remote: wanted}, at != ""
}

// inRepository finds a path, which the given field names, in a repository that may be this one.
func (r *resolver) inRepository(
	field source.Field,
	repository remote.Source,
	name string,
	trustTop bool,
) (Source, bool) {
	if r.isHere(repository, name, trustTop) {
		return r.locate(field, name, r.Roots)
	}
	return r.inBorrowed(field, repository, name)
}

func (r *resolver) inBorrowed(field source.Field, repository remote.Source, name string) (found Source, ok bool) {
	found, ok = r.borrow(repository)
	if ok {
		found, ok = r.locate(field, name, []string{found.Root})
		found.Remote = repository
	}
	return found, ok
}

// locate finds a path in the first of the roots that has it.
func (r *resolver) locate(field source.Field, name string, roots []string) (found Source, ok bool) {
	if strings.Contains(name, "${") {
		r.gap(unsettled, "its path %s depends on a variable", source.Quote(name))
		return found, false
	}
	escapes := !filepath.IsLocal(fromTop(name))
	for _, root := range roots {
		candidate := r.Files.Join(root, fromTop(name))
		if r.Files.Exists(candidate) && !escapes && disk.Within(candidate, root) {
			return Source{Path: candidate, Root: root}, true
		}
		escapes = escapes || !disk.Within(candidate, root)
	}
	if escapes {
		r.fault(field, stayInside, "names %s, which lies outside the repository", source.Quote(name))
	} else {
		r.gap(notFound, "its path %s is not in the repository", source.Quote(name))
	}
	return found, false
}

// fromTop makes a path that starts at the top of a repository relative.
func fromTop(name string) string {
	return filepath.FromSlash(path.Clean("./" + strings.TrimLeft(name, "/")))
}

// valuesFile reads a file that must lie within root.
func (r *resolver) valuesFile(field source.Field, name, root, file string, optional bool) []Values {
	if !disk.Within(file, root) {
		r.fault(field, stayInside, "names %s, which lies outside the repository", source.Quote(name))
		return nil
	}
	data, err := r.Files.Read(file)
	if err == nil {
		return []Values{{Values: helm.Values{Path: file, YAML: data}}}
	}
	if !optional {
		r.fault(
			field,
			"correct the path",
			"names the values file %s, which cannot be read: %v",
			source.Quote(name),
			err,
		)
	}
	return nil
}

// packagedValues reads a values file of a remote chart, which may be an archive.
func (r *resolver) packagedValues(field source.Field, name, chart string, optional bool) []Values {
	if r.Files.IsDir(chart) {
		return r.valuesFile(field, name, chart, r.Files.Join(chart, fromTop(name)), optional)
	}
	if data := helm.ReadFile(r.Files.FS, chart, filepath.ToSlash(fromTop(name))); data != nil {
		return []Values{r.ownValues(helm.Values{YAML: data, InString: true}, field)}
	}
	if !optional {
		r.fault(
			field,
			"correct the path",
			"names the values file %s, which the chart does not have",
			source.Quote(name),
		)
	}
	return nil
}

// components gives the list under settings, without those that may be missing and are.
func (r *resolver) components(settings source.Field, from Source) *yaml.Node {
	kept := list()
	for _, item := range r.items(settings.Key("components")) {
		switch name, dir := r.text(item), r.Files.Join(from.Path, r.text(item)); {
		case !kustomize.IsRemote(name) && !disk.Within(dir, from.Root):
			r.fault(item, stayInside, "names %s, which lies outside the repository", source.Quote(name))
		case kustomize.IsRemote(name) || r.Files.Exists(dir) || !r.isOn(settings.Key("ignoreMissingComponents")):
			kept.Content = append(kept.Content, r.get(item))
		}
	}
	return tree.Under(kept, "components")
}

// remoteAddress matches a remote of a git config that is on another machine.
var remoteAddress = regexp.MustCompile(`(?m)^\s*url\s*=\s*((?:https?|ssh|git)://\S+|[\w.-]+@\S+)`)

// ownAddresses gives the owner and name of each of the repository's remotes.
func (r *resolver) ownAddresses() []string {
	var addresses []string
	for _, root := range r.Roots {
		// Only the remotes' addresses are taken from it, so no fence applies.
		config, _ := disk.FS{}.Read(filepath.Join(root, ".git", "config"))
		for _, match := range remoteAddress.FindAllSubmatch(config, -1) {
			addresses = append(addresses, ownerAndName(string(match[1])))
		}
	}
	return addresses
}

func ownerAndName(address string) string {
	parts := strings.FieldsFunc(strings.ToLower(address), func(r rune) bool { return r == '/' || r == ':' })
	return strings.TrimSuffix(strings.Join(parts[max(0, len(parts)-2):], "/"), ".git")
}

// isHere reports whether an address is that of this repository. A fork, or a
// repository without remotes, is told by having the path, which the top folder
// is no evidence of.
func (r *resolver) isHere(repository remote.Source, name string, trustTop bool) bool {
	wanted := ownerAndName(repository.URL)
	own := r.ownAddresses()
	switch {
	case wanted == "" || slices.Contains(own, wanted):
		return true
	case r.Remotes.Mapped(r.Files.FS, repository) != "":
		return false
	case strings.Contains(repository.URL+name, "${") || !filepath.IsLocal(fromTop(name)):
		return true
	}
	isNamesake := slices.ContainsFunc(
		slices.Concat(own, r.Roots),
		func(other string) bool { return strings.EqualFold(filepath.Base(other), path.Base(wanted)) },
	)
	hasPath := slices.ContainsFunc(
		r.Roots,
		func(root string) bool { return r.Files.Exists(r.Files.Join(root, fromTop(name))) },
	)
	return hasPath && (isNamesake || len(own) == 0 && (trustTop || fromTop(name) != "."))
}
