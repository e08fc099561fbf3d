package rules

import "slices"

// ShuffleCatalogue puts the rules in the order that permute gives, until the
// returned function is called.
func ShuffleCatalogue(permute func(indexes []int) []int) (restore func()) {
	original := catalogue
	var all []*rule
	var indexes []int
	for _, group := range catalogue {
		for _, r := range group.rules {
			all, indexes = append(all, r), append(indexes, len(all))
		}
	}
	catalogue = slices.Clone(catalogue[:1])
	catalogue[0].rules = nil
	for _, i := range permute(indexes) {
		catalogue[0].rules = append(catalogue[0].rules, all[i])
	}
	return func() { catalogue = original }
}
