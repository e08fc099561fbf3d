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

// inRepository finds a path, which is written at field, in a repository that may be this one.
// If topIsEvidence is set, even the path of the top folder can tell that it is this one.
func (r *resolver) inRepository(
	field source.Field, repository remote.Source, name string, topIsEvidence bool,
) (Source, bool) {
	if r.isThisRepository(repository, name, topIsEvidence) {
		return r.locate(field, name, r.Roots)
	}
	return r.inRemote(field, repository, name)
}

// inRemote finds a path in the local copy of a remote repository or artifact.
func (r *resolver) inRemote(field source.Field, repository remote.Source, name string) (Source, bool) {
	local, ok := r.localCopy(repository)
	if !ok {
		return local, false
	}
	// The archive of a chart has all its files in one folder, which Argo CD takes for the top.
	if entries, _ := r.Files.ReadDir(local.Root); repository.Kind == remote.Artifact && len(entries) == 1 {
		inner := filepath.Join(local.Root, entries[0].Name())
		if helm.IsChart(r.Files.FS, inner) && !disk.Within(r.Files.Join(local.Root, name), inner) {
			local.Root = inner
		}
	}
	found, ok := r.locate(field, name, []string{local.Root})
	found.Remote = repository
	return found, ok
}

// localCopy finds a remote source among the mappings or in the cache.
func (r *resolver) localCopy(wanted remote.Source) (Source, bool) {
	if hasVariable(wanted.URL+wanted.Chart+wanted.Version) && !r.isMapped(wanted) {
		r.gap(dependsOnVariable, "%s depends on a variable", wanted)
		return Source{}, false
	}
	local := r.Remotes.Find(r.Files.FS, wanted)
	r.app.Uses = append(r.app.Uses, remote.Use{Source: wanted, Path: local})
	if local == "" {
		r.gap(NotFetched, "%s has not been fetched", wanted)
	}
	return Source{Path: local, Root: local, Remote: wanted}, local != ""
}

func (r *resolver) isMapped(wanted remote.Source) bool {
	return r.Remotes.Mapped(r.Files.FS, wanted) != ""
}

// hasVariable reports whether a text has a variable of Flux that was not substituted.
func hasVariable(text string) bool { return strings.Contains(text, "${") }

// locate finds a path in the first of the roots that has it.
func (r *resolver) locate(field source.Field, name string, roots []string) (Source, bool) {
	if hasVariable(name) {
		r.gap(dependsOnVariable, "its path %s depends on a variable", source.Quote(name))
		return Source{}, false
	}
	if !filepath.IsLocal(fromTop(name)) {
		r.faultOutside(field, name)
		return Source{}, false
	}
	for _, root := range roots {
		candidate := r.Files.Join(root, fromTop(name))
		if !disk.Within(candidate, root) {
			r.faultOutside(field, name)
			return Source{}, false
		}
		if r.Files.Exists(candidate) {
			return Source{Path: candidate, Root: root}, true
		}
	}
	r.gap(notFound, "its path %s is not in the repository", source.Quote(name))
	return Source{}, false
}

func (r *resolver) faultOutside(field source.Field, name string) {
	const remedy = "name a path inside the repository"
	r.fault(field, remedy, "names %s, which lies outside the repository", source.Quote(name))
}

// fromTop makes a path that starts at the top of a repository relative.
func fromTop(name string) string {
	return filepath.FromSlash(path.Clean("./" + strings.TrimLeft(name, "/")))
}

// valuesFile is a file of values as an object names it.
type valuesFile struct {
	field source.Field
	name  string
	// optional is set if it is no fault that the file is missing.
	optional bool
}

// readValues reads the file at path, which must lie within root.
func (r *resolver) readValues(file valuesFile, root, path string) []Values {
	if !disk.Within(path, root) {
		r.faultOutside(file.field, file.name)
		return nil
	}
	data, err := r.readFile(path)
	if err == nil {
		return []Values{{Values: helm.Values{Path: path, YAML: data}}}
	}
	if !file.optional {
		const message = "names the values file %s, which cannot be read: %v"
		r.fault(file.field, "correct the path", message, source.Quote(file.name), err)
	}
	return nil
}

// packagedValues reads a values file of a remote chart, which may be an archive.
func (r *resolver) packagedValues(file valuesFile, chart string) []Values {
	inChart := fromTop(file.name)
	if r.Files.IsDir(chart) {
		return r.readValues(file, chart, r.Files.Join(chart, inChart))
	}
	if data := helm.ReadFile(r.Files.FS, chart, filepath.ToSlash(inChart)); data != nil {
		return []Values{r.ownValues(helm.Values{YAML: data, InString: true}, file.field)}
	}
	if !file.optional {
		const message = "names the values file %s, which the chart does not have"
		r.fault(file.field, "correct the path", message, source.Quote(file.name))
	}
	return nil
}

// components gives the components under settings as part of a kustomization. It leaves out
// missing ones if ignoreMissingComponents is on.
func (r *resolver) components(settings source.Field, from Source) *yaml.Node {
	ignoresMissing := r.isOn(settings.Key("ignoreMissingComponents"))
	kept := tree.List()
	for _, item := range r.items(settings.Key("components")) {
		if name := r.text(item); !kustomize.IsRemote(name) {
			dir := r.Files.Join(from.Path, name)
			if !disk.Within(dir, from.Root) {
				r.faultOutside(item, name)
				continue
			}
			if ignoresMissing && !r.Files.Exists(dir) {
				continue
			}
		}
		kept.Content = append(kept.Content, r.get(item))
	}
	return tree.Under(kept, "components")
}

// isThisRepository reports whether an address is that of the repository being checked. A fork,
// or a repository without remotes, is recognized by having the path. Every repository has a top
// folder, so that path counts only if topIsEvidence is set.
func (r *resolver) isThisRepository(repository remote.Source, name string, topIsEvidence bool) bool {
	wanted := ownerAndName(repository.URL)
	own := r.ownAddresses()
	relative := fromTop(name)
	switch {
	case wanted == "" || slices.Contains(own, wanted):
		return true
	case r.isMapped(repository):
		return false
	case hasVariable(repository.URL+name) || !filepath.IsLocal(relative):
		// Nothing could be fetched for it, and locate says what is wrong with the path.
		return true
	}
	hasPath := func(root string) bool { return r.Files.Exists(r.Files.Join(root, relative)) }
	if !slices.ContainsFunc(r.Roots, hasPath) {
		return false
	}
	hasWantedName := func(other string) bool { return strings.EqualFold(filepath.Base(other), path.Base(wanted)) }
	if slices.ContainsFunc(slices.Concat(own, r.Roots), hasWantedName) {
		return true
	}
	return len(own) == 0 && (topIsEvidence || relative != ".")
}

// remoteAddress matches a remote of a git config that is on another machine.
var remoteAddress = regexp.MustCompile(`(?m)^\s*url\s*=\s*((?:https?|ssh|git)://\S+|[\w.-]+@\S+)`)

// ownAddresses gives the owner and name of each of the repository's remotes.
func (r *resolver) ownAddresses() []string {
	var addresses []string
	for _, root := range r.Roots {
		addresses = append(addresses, r.Addresses.Get(root, func() []string { return addressesAt(root) })...)
	}
	return addresses
}

func addressesAt(root string) (addresses []string) {
	// The confinement closes .git, but only these addresses are taken from there.
	unconfined := disk.FS{}
	config, _ := unconfined.Read(filepath.Join(root, ".git", "config")) // Without one, there are no remotes.
	for _, match := range remoteAddress.FindAllSubmatch(config, -1) {
		addresses = append(addresses, ownerAndName(string(match[1])))
	}
	return addresses
}

// ownerAndName reduces the address of a git repository to its last two parts, as in "team/shop".
func ownerAndName(address string) string {
	parts := strings.FieldsFunc(strings.ToLower(address), func(r rune) bool { return r == '/' || r == ':' })
	lastTwo := parts[max(0, len(parts)-2):]
	return strings.TrimSuffix(strings.Join(lastTwo, "/"), ".git")
}

// isGlob reports whether a path has wildcards.
func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }
