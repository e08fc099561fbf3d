package kustomize

import (
	"errors"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

func (s *stage) addResources(k *kustomization, namespace string) (err error) {
	add := func(reference, path string) (string, error) {
		if s.files.IsDir(path) {
			return s.addFolder(k, reference, path, namespace)
		}
		return s.addResourceFile(k, reference, path)
	}
	k.Resources, err = s.addEach(k, k.Resources, add)
	return err
}

func (s *stage) addComponents(k *kustomization, namespace string) (err error) {
	add := func(reference, dir string) (string, error) { return s.addFolder(k, reference, dir, namespace) }
	k.Components, err = s.addEach(k, k.Components, add)
	return err
}

// adder stages what a reference names, which is at path, and returns the reference to use in its place.
type adder func(reference, path string) (string, error)

// addEach returns the references to use in place of some. It leaves out what has not been fetched.
func (s *stage) addEach(k *kustomization, references []string, add adder) ([]string, error) {
	var staged []string
	for _, reference := range references {
		path, err := s.resolve(k, reference)
		if errors.Is(err, errNotFetched) {
			continue
		}
		if err != nil {
			return nil, err
		}
		replacement, err := add(reference, path)
		if err != nil {
			return nil, err
		}
		staged = append(staged, replacement)
	}
	return staged, nil
}

func (s *stage) addResourceFile(k *kustomization, reference, path string) (string, error) {
	documents, err := s.parseFile(path)
	if err != nil {
		return "", err
	}
	text, nameless := s.stampObjects(documents, Step{Kind: Resource, Path: path})
	if nameless != nil {
		const message = "Kustomize needs a kind and a metadata.name in each document of a resource"
		return "", problem.At(path, nameless.Line, message).
			Fix("add them, or take the file out of %s", s.files.Show(k.path))
	}
	return s.stageFile(k, text, k.lineOfText(reference)), nil
}

func (s *stage) parseFile(path string) ([]*yaml.Node, error) {
	data, err := s.files.Read(path)
	if err != nil {
		return nil, problem.At(path, 0, "cannot read this file: %v", err)
	}
	documents, duplicates, err := tree.ParseChecked(data)
	if err != nil {
		return nil, problem.Syntax(path, err)
	}
	if duplicates {
		s.withDuplicateKeys = append(s.withDuplicateKeys, path)
	}
	return documents, nil
}
