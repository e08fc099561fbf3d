package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

func (s *stage) addResources(k *kustomization, namespace string) (err error) {
	k.Resources, err = s.addAll(k, k.Resources, func(reference, path string) (string, error) {
		if s.files.IsDir(path) {
			return s.addFolder(k, reference, path, namespace)
		}
		return s.addFile(k, reference, path)
	})
	return err
}

func (s *stage) addFile(k *kustomization, reference, path string) (string, error) {
	documents, err := s.parseFile(path)
	if err != nil {
		return "", err
	}
	text, nameless := s.stampObjects(documents, Step{Kind: Resource, Path: path})
	if nameless != nil {
		return "", problem.At(
			path,
			nameless.Line,
			"Kustomize needs a kind and a metadata.name in each document of a resource",
		).
			Fix(
				"add them, or take the file out of %s",
				s.files.Show(k.path),
			)
	}
	return s.put(k, text, k.lineOfText(reference)), nil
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

// stampObjects writes out the objects of some documents, each with a step of
// its own. It stops at one that Kustomize could not identify.
func (s *stage) stampObjects(documents []*yaml.Node, step Step) (text []byte, nameless *yaml.Node) {
	for step.Document = range documents {
		for field, object := range tree.Objects(documents[step.Document]) {
			if source.GetString(object, "kind") == "" || source.GetString(object, "metadata", "name") == "" {
				return nil, object
			}
			step.Field = field
			text = appendDocument(text, stamped(object, s.record(step)))
		}
	}
	return text, nil
}

func appendDocument(text []byte, document *yaml.Node) []byte {
	return append(append(text, "---\n"...), tree.Emit(document)...)
}

// stamped returns a copy of a mapping with one more key.
func stamped(mapping *yaml.Node, stamp string) *yaml.Node {
	content := slices.Concat(
		mapping.Content,
		[]*yaml.Node{yaml.NewStringRNode(stamp).YNode(), yaml.NewStringRNode("x").YNode()},
	)
	return &yaml.Node{Kind: yaml.MappingNode, Content: content}
}
