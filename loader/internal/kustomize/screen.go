package kustomize

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// remoteReference matches all that Kustomize would fetch or clone, and the addresses of
// other hosts that its older releases took.
var remoteReference = regexp.MustCompile(`(?i)^(git::|https?:|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@|` +
	`github\.com[/:]|[a-z0-9-]+(\.[a-z0-9-]+)+/.*(//|\?ref=|\.git))`)

// IsRemote reports whether a reference names something beyond this machine's files.
func IsRemote(reference string) bool { return remoteReference.MatchString(reference) }

// errNotFetched lets staging go on without a remote source, once that is noted as missing.
var errNotFetched = errors.New("it has not been fetched")

// resolve screens a reference, and gives the local path of what it names.
func (s *stage) resolve(k *kustomization, reference string) (path string, err error) {
	from := k.dir
	path = s.files.Join(from, reference)
	if s.namesRemote(reference, path) {
		wanted, inside := s.remoteSourceOf(reference)
		from, err = s.findRemote(wanted, k.at(reference))
		if err != nil {
			return "", err
		}
		path = s.files.Join(from, "./"+inside)
	}
	shown := remote.Source{URL: reference}.Address()
	if s.request.Helm.Remotes.Escapes(from, path) {
		return "", k.at(reference).problem("a remote kustomization names %q, which lies outside its repository", shown)
	}
	exists := s.files.IsFile(path) || s.files.IsDir(path)
	if reference == "" || !exists {
		failure := k.at(reference).problem("the kustomization names %q, but there is no such file or folder", shown)
		failure.AbsentFile = path
		return "", failure.Fix("correct the path, which starts at the kustomization's folder")
	}
	return path, nil
}

// namesRemote is IsRemote, but lets a local file be called something like web@prod.yaml.
func (s *stage) namesRemote(reference, localPath string) bool {
	if !IsRemote(reference) {
		return false
	}
	return strings.Contains(reference, ":") || !s.files.IsFile(localPath)
}

// remoteSourceOf gives the source that a reference names, and the path inside it. A plain
// URL is taken for a file, unless it was only found as a git repository.
func (s *stage) remoteSourceOf(reference string) (_ remote.Source, inside string) {
	isFound := func(source remote.Source) bool { return s.request.Helm.Remotes.Find(s.files, source) != "" }
	wanted, inside := remote.OfKustomization(reference)
	if wanted.MayBeGit() && !isFound(wanted) {
		if repository, inside := remote.InGit(reference); isFound(repository) {
			return repository, inside
		}
	}
	return wanted, inside
}

// findRemote notes the use of a remote source, and gives its local path or errNotFetched.
func (s *stage) findRemote(wanted remote.Source, at position) (string, error) {
	path := s.request.Helm.Remotes.Find(s.files, wanted)
	s.uses = append(s.uses, remote.Use{Source: wanted, Path: path, File: at.path, Line: at.line})
	if path != "" {
		return path, nil
	}
	const alternative = "kustomize build FOLDER | schedlint -"
	failure := problem.NotFetched(at.path, at.line, alternative, "%s is remote, and has not been fetched", wanted)
	s.missing = append(s.missing, failure)
	return "", errNotFetched
}

// localize screens references that Kustomize loads by itself, and replaces each
// remote one by its local path in the JSON that holds them.
func (s *stage) localize(k *kustomization, text []byte, references []string) ([]byte, error) {
	for _, reference := range references {
		path, err := s.resolve(k, reference)
		if err != nil {
			return nil, err
		}
		if IsRemote(reference) {
			text = bytes.ReplaceAll(text, endOfJSONString(reference), endOfJSONString(path))
		}
	}
	return text, nil
}

// endOfJSONString encodes a text without the opening quote, so that it also matches in a generator's "key=text".
func endOfJSONString(text string) []byte {
	encoded, _ := json.Marshal(text) // Strings always encode.
	return encoded[1:]
}
