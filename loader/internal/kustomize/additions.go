package kustomize

import (
	"cmp"
	"maps"

	"sigs.k8s.io/kustomize/api/types"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// addition is a decoded Addition.
type addition struct {
	types.Kustomization
	field source.Field
}

// mergeAdditions lays the request's additions over k. It leaves their patches and
// replica counts to addEdits, which records where each was written.
func (s *stage) mergeAdditions(k *kustomization) ([]addition, error) {
	var additions []addition
	for _, given := range s.request.Additions {
		added := addition{field: given.Field}
		if err := jsonyaml.Unmarshal(given.YAML, &added.Kustomization); err != nil {
			return nil, problem.At(s.request.FileToBlame, 0, "cannot use %s: %v", given.Field, err)
		}
		k.Namespace = cmp.Or(added.Namespace, k.Namespace)
		k.NamePrefix = cmp.Or(added.NamePrefix, k.NamePrefix)
		k.NameSuffix = cmp.Or(added.NameSuffix, k.NameSuffix)
		k.Components = append(k.Components, added.Components...)
		k.Transformers = append(k.Transformers, added.Transformers...)
		k.Images = append(k.Images, added.Images...)
		if len(added.CommonAnnotations) > 0 {
			maps.Copy(added.CommonAnnotations, k.CommonAnnotations)
			k.CommonAnnotations = added.CommonAnnotations
		}
		foldCommonLabels(&added.Kustomization)
		k.Labels = append(k.Labels, added.Labels...)
		additions = append(additions, added)
	}
	return additions, nil
}
