package gitops

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
)

const stayInside = "name a path inside the repository"

// locate finds a path of the repository, which the given field names.
func (r *resolver) locate(field source.Field, name string) (found Source, ok bool) {
	if strings.Contains(name, "${") {
		r.gap("its path %s depends on a variable", source.Quote(name))
		return found, false
	}
	escapes := !filepath.IsLocal(fromTop(name))
	for _, root := range r.Roots {
		candidate := r.Files.Join(root, fromTop(name))
		if r.Files.Exists(candidate) && !escapes && disk.Within(candidate, root) {
			return Source{Path: candidate, Root: root}, true
		}
		escapes = escapes || !disk.Within(candidate, root)
	}
	if escapes {
		r.fault(field, stayInside, "names %s, which lies outside the repository", source.Quote(name))
	} else {
		r.gap("its path %s is not in this repository", source.Quote(name))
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
		r.fault(field, "correct the path", "names the values file %s, which cannot be read: %v", source.Quote(name), err)
	}
	return nil
}

// checkComponents refuses those that lie outside the repository.
func (r *resolver) checkComponents(list source.Field, from Source) {
	for _, item := range r.items(list) {
		if name := r.text(item); !kustomize.IsRemote(name) && !disk.Within(r.Files.Join(from.Path, name), from.Root) {
			r.fault(item, stayInside, "names %s, which lies outside the repository", source.Quote(name))
		}
	}
}

// remoteAddress matches a remote of a git config that is on another machine.
var remoteAddress = regexp.MustCompile(`(?m)^\s*url\s*=\s*((?:https?|ssh|git)://\S+|[\w.-]+@\S+)`)

// remoteNames gives the names of the repository's remotes, without their owners,
// so that a fork still counts.
func (r *resolver) remoteNames() []string {
	var names []string
	for _, root := range r.Roots {
		config, _ := r.Files.Read(filepath.Join(root, ".git", "config"))
		for _, match := range remoteAddress.FindAllSubmatch(config, -1) {
			names = append(names, repositoryName(string(match[1])))
		}
	}
	return names
}

func repositoryName(address string) string {
	address = strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
	return strings.ToLower(address[strings.LastIndexAny(address, "/:")+1:])
}

// isElsewhere reports, and notes, that an address is that of another repository.
// Without remotes to compare, a path that exists here is the evidence, which
// the top folder is not.
func (r *resolver) isElsewhere(address, name string, trustTop bool) bool {
	if address == "" || strings.Contains(address, "${") {
		return false
	}
	wanted, names := repositoryName(address), r.remoteNames()
	isFolderName := slices.ContainsFunc(r.Roots, func(root string) bool { return strings.EqualFold(filepath.Base(root), wanted) })
	switch {
	case isFolderName || slices.Contains(names, wanted):
		return false
	case len(names) > 0:
		r.gap("it deploys from another repository, %s", source.Clip(wanted))
	case fromTop(name) == "." && !trustTop:
		r.gap("it deploys all of the repository %s, and no git remote shows that to be this one", source.Clip(wanted))
	default:
		return false
	}
	return true
}
