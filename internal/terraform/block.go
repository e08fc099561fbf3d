package terraform

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// attributeOf finds an argument in the last body that has it, or returns nil. In JSON, a nested block is one too.
func attributeOf(bodies []hcl.Body, name string) *hcl.Attribute {
	for _, body := range slices.Backward(bodies) {
		if native, isNative := body.(*hclsyntax.Body); isNative {
			if attribute := native.Attributes[name]; attribute != nil {
				return attribute.AsHCLAttribute()
			}
			continue
		}
		content, _, _ := body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: name}}})
		if attribute := content.Attributes[name]; attribute != nil {
			return attribute
		}
	}
	return nil
}

// Arguments lists the names of a block's arguments, without evaluating them.
func (v Value) Arguments() (names []string) {
	for _, body := range v.bodies {
		attributes, _ := body.JustAttributes() // It also gives them if there are nested blocks.
		names = slices.AppendSeq(names, maps.Keys(attributes))
	}
	slices.Sort(names)
	return names
}

// inBlock gives an argument, or the nested blocks of a type. An override file replaces all of those.
func (v Value) inBlock(name string) Value {
	if attribute := attributeOf(v.bodies, name); attribute != nil {
		return v.scope.valueOf(attribute)
	}

	nested := v.Absent()
	for _, body := range slices.Backward(v.bodies) {
		native, isNative := body.(*hclsyntax.Body)
		if !isNative {
			return v.inDynamicJSON(name)
		}
		for _, b := range native.Blocks {
			nested.blocks = append(nested.blocks, v.scope.blocksOf(b, name)...)
		}
		if len(nested.blocks) > 0 {
			nested.at = nested.blocks[0].at
			break
		}
	}
	return nested
}

// inDynamicJSON leaves a dynamic block in the JSON syntax unknown.
func (v Value) inDynamicJSON(name string) Value {
	dynamic := attributeOf(v.bodies, "dynamic")
	if dynamic == nil || !v.scope.literalScope().valueOf(dynamic).Get(name).IsSet() {
		return v.Absent()
	}
	return Value{value: cty.DynamicVal, scope: v.scope, at: dynamic.NameRange}
}

// blocksOf gives the blocks of a type that one written block makes. If that is not known, it gives one unknown value.
func (s *scope) blocksOf(b *hclsyntax.Block, name string) (blocks []Value) {
	written := Value{bodies: []hcl.Body{b.Body}, scope: s, at: b.DefRange()}
	if b.Type == name {
		return []Value{written}
	}
	if b.Type != "dynamic" || !slices.Equal(b.Labels, []string{name}) {
		return nil
	}

	forEach := written.Get("for_each")
	entries, isKnown := forEach.entries()
	if !isKnown && forEach.IsSet() {
		return []Value{forEach.AsUnknown()}
	}
	if !s.allowsInstances(len(entries), forEach.at) {
		return nil
	}

	iterator := name
	if named := attributeOf(written.bodies, "iterator"); named != nil {
		iterator = cmp.Or(hcl.ExprAsKeyword(named.Expr), name)
	}
	for _, e := range entries {
		written.scope = s.with(iterator, e.asIterator())
		blocks = append(blocks, written.Get("content").blocks...)
	}
	return blocks
}
