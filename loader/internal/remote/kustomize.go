package remote

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

var (
	// scpAddress matches the start of an address such as git@example.com:team/shop.
	scpAddress = regexp.MustCompile(`^[\w.-]+@[\w.-]+[:/]`)
	gitHost    = regexp.MustCompile(`^https://(www\.)?(github\.com|gitlab\.com|bitbucket\.org)/`)
	fileURL    = regexp.MustCompile(`/(releases|raw)/|\.(ya?ml|json)$`)
	// repositoryAndPath cuts an address that has no // where Kustomize does: after Azure's _git/NAME,
	// after .git, or else after the owner and the name.
	repositoryAndPath = regexp.MustCompile(`^((?:\w+://[^/]+/|[\w.-]+@[\w.-]+[:/])` +
		`(?:.*?_git/[^/]+|.*?\.git|[^/]+/[^/]+|[^/]+))(?:/(.*))?$`)
)

// OfKustomization reads a reference as Kustomize does, and gives the path within
// the source too. Kustomize tries a plain URL as a file first, and so does fetch.
func OfKustomization(reference string) (Source, string) {
	repository, path := InGit(reference)
	address, _, _ := strings.Cut(reference, "?")
	_, afterScheme, _ := strings.Cut(address, "://")
	isHTTP := strings.HasPrefix(strings.ToLower(reference), "http")
	if !isHTTP || strings.Contains(afterScheme, "//") {
		return repository, path
	}
	hasGitAddress := gitHost.MatchString(address) || strings.HasSuffix(repository.URL, ".git")
	looksLikeGit := hasGitAddress || repository.Version != ""
	if looksLikeGit && !fileURL.MatchString(address) {
		return repository, path
	}
	return Source{Kind: File, URL: reference}, ""
}

// InGit reads a reference of a kustomization as REPOSITORY//PATH?ref=VERSION.
func InGit(reference string) (repository Source, path string) {
	address, query, _ := strings.Cut(strings.TrimPrefix(reference, "git::"), "?")
	if !strings.Contains(address, "://") && !scpAddress.MatchString(address) {
		address = "https://" + strings.Replace(address, "github.com:", "github.com/", 1)
	}
	options, _ := url.ParseQuery(query) // What does not parse names no version.
	repository = Source{Kind: Git, Version: cmp.Or(options.Get("ref"), options.Get("version"))}
	repository.URL, path = cutPath(address)
	return repository, path
}

// cutPath parts the address of a repository from the path within it.
func cutPath(address string) (repository, path string) {
	afterScheme := min(strings.Index(address, "://")+len("://"), len(address))
	if rest, path, found := strings.Cut(address[afterScheme:], "//"); found {
		return address[:afterScheme] + rest, path
	}
	if match := repositoryAndPath.FindStringSubmatch(address); match != nil {
		return match[1], match[2]
	}
	return address, ""
}

// MayBeGit reports whether a source that was taken for a file may be a repository.
func (s Source) MayBeGit() bool {
	address, _, _ := strings.Cut(s.URL, "?")
	return s.Kind == File && !fileURL.MatchString(address)
}
