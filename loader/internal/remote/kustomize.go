package remote

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

var (
	scpAddress = regexp.MustCompile(`^[\w.-]+@[\w.-]+[:/]`)
	forge      = regexp.MustCompile(`^https://(www\.)?(github\.com|gitlab\.com|bitbucket\.org)/`)
	download   = regexp.MustCompile(`/(releases|raw)/|\.(ya?ml|json)$`)
	// repository matches a host and the path up to where Kustomize cuts it.
	repository = regexp.MustCompile(
		`^((?:\w+://[^/]+/|[\w.-]+@[\w.-]+[:/])(?:.*?_git/[^/]+|.*?\.git|[^/]+/[^/]+|[^/]+))(?:/(.*))?$`,
	)
)

// OfKustomization reads a reference as Kustomize does, and gives the path within
// the source too. It tries a plain URL as a file first, and so does fetch.
func OfKustomization(reference string) (Source, string) {
	source, path := InGit(reference)
	address, _, _ := strings.Cut(reference, "?")
	_, rest, _ := strings.Cut(address, "://")
	isGit := !strings.HasPrefix(strings.ToLower(reference), "http") || strings.Contains(rest, "//") ||
		!download.MatchString(address) &&
			(source.Version != "" || forge.MatchString(address) || strings.HasSuffix(source.URL, ".git"))
	if isGit {
		return source, path
	}
	return Source{Kind: File, URL: reference}, ""
}

// InGit reads a reference of a kustomization as REPOSITORY//PATH?ref=VERSION.
func InGit(reference string) (Source, string) {
	address, query, _ := strings.Cut(strings.TrimPrefix(reference, "git::"), "?")
	if !strings.Contains(address, "://") && !scpAddress.MatchString(address) {
		address = "https://" + strings.Replace(address, "github.com:", "github.com/", 1)
	}
	options, _ := url.ParseQuery(query) // What does not parse names no version.
	source := Source{Kind: Git, URL: address, Version: cmp.Or(options.Get("ref"), options.Get("version"))}
	path := ""
	start := strings.Index(address, "://") + len("://")
	if cut := strings.Index(address[min(start, len(address)):], "//"); cut >= 0 {
		source.URL = address[:start+cut]
		path = address[start+cut+len("//"):]
	} else if match := repository.FindStringSubmatch(address); match != nil {
		source.URL, path = match[1], match[2]
	}
	return source, path
}

// MayBeGit reports whether a source that was taken for a file may be a repository.
func (s Source) MayBeGit() bool {
	address, _, _ := strings.Cut(s.URL, "?")
	return s.Kind == File && !download.MatchString(address)
}
