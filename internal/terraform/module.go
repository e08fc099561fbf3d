package terraform

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// module is one instance of a module.
type module struct {
	*Configuration
	*folder
	// call is nil for the root module, which has assigned instead.
	call     *Resource
	assigned map[string]Value
	depth    int
	// memo holds the variables, locals and outputs, and declared the resources and module calls, by their address.
	memo     map[string]Value
	declared map[string]*repeated
}

// repeated is a resource or a module call with all its instances.
type repeated struct {
	// by is count or for_each, or empty for a block that has neither.
	by string
	// isUnknown is set if it is not known which instances there are. One then stands for them all.
	isUnknown bool
	instances []*instance
	// whole caches the value of a reference to the block as a whole.
	whole cty.Value
}

type instance struct {
	*Resource
	key string
	// called is the module of a call whose code is read.
	called *module
	// attributes caches what other blocks read of it.
	attributes map[string]Value
}

// once evaluates something that others refer to. A reference that leads back to it is unknown.
func (m *module) once(address string, evaluate func() Value) Value {
	if value, isKnown := m.memo[address]; isKnown {
		return value
	}
	m.memo[address] = Value{value: cty.DynamicVal}
	m.memo[address] = evaluate()
	return m.memo[address]
}

func (m *module) local(name string) Value {
	return m.once("local."+name, func() Value {
		if attribute := m.locals[name]; attribute != nil {
			return (&scope{module: m}).valueOf(attribute)
		}
		return Value{value: cty.DynamicVal}
	})
}

func (m *module) output(name string) Value {
	return m.once("output."+name, func() Value {
		if declared := m.blocks["output."+name]; declared != nil {
			return Value{bodies: declared.bodies, scope: &scope{module: m}}.Get("value")
		}
		return Value{value: cty.DynamicVal}
	})
}

func (m *module) resources(types []string) (found []*Resource) {
	for _, b := range m.repeatable {
		if b.code == nil && !slices.Contains(types, b.kind) {
			continue
		}
		for _, each := range m.repeat(b).instances {
			if each.called != nil {
				found = append(found, each.called.resources(types)...)
			} else {
				found = append(found, each.Resource)
			}
		}
	}
	return found
}

// repeat makes the instances of a block.
func (m *module) repeat(b *block) *repeated {
	if known := m.declared[b.address()]; known != nil {
		return known
	}
	m.declared[b.address()] = &repeated{isUnknown: true} // This is what a reference that leads back here gets.

	r := &repeated{}
	outer := &scope{module: m}
	settings := Value{bodies: b.bodies, scope: outer}
	count := settings.Get("count")
	forEach := settings.Get("for_each")
	switch {
	case b.code != nil && !m.allowsDepth(b, m.depth):
	case count.IsSet():
		r.by = "count"
		m.repeatByCount(r, b, count)
	case forEach.IsSet():
		r.by = "for_each"
		m.repeatForEach(r, b, forEach)
	case !settings.Get("lifecycle", "enabled").IsFalse() && m.allowsInstances(1, b.at):
		r.instances = []*instance{m.newInstance(b, outer, "", nil)}
	}
	m.declared[b.address()] = r
	return r
}

func (m *module) repeatByCount(r *repeated, b *block, count Value) {
	withIndex := func(index cty.Value) *scope {
		return (&scope{module: m}).with("count", Value{value: cty.ObjectVal(map[string]cty.Value{"index": index})})
	}
	n, isKnown := count.Int()
	if !isKnown {
		r.isUnknown = true
		r.instances = []*instance{m.newInstance(b, withIndex(cty.UnknownVal(cty.Number)), "[*]", &count)}
		return
	}
	if !m.allowsInstances(max(n, 0), count.at) {
		return
	}
	for i := range n {
		each := m.newInstance(b, withIndex(cty.NumberIntVal(int64(i))), fmt.Sprintf("[%d]", i), nil)
		each.key = strconv.Itoa(i)
		r.instances = append(r.instances, each)
	}
}

func (m *module) repeatForEach(r *repeated, b *block, forEach Value) {
	outer := &scope{module: m}
	entries, isKnown := forEach.entries()
	if !isKnown {
		unknown := entry{key: cty.UnknownVal(cty.String), value: forEach.below("", cty.DynamicVal)}
		r.isUnknown = true
		r.instances = []*instance{m.newInstance(b, outer.with("each", unknown.asIterator()), "[*]", &forEach)}
		return
	}
	if !m.allowsInstances(len(entries), forEach.at) {
		return
	}
	for _, e := range entries {
		each := m.newInstance(b, outer.with("each", e.asIterator()), fmt.Sprintf("[%q]", stepOf(e.key)), nil)
		each.key = stepOf(e.key)
		r.instances = append(r.instances, each)
	}
}

func (m *module) newInstance(b *block, s *scope, index string, doubt *Value) *instance {
	resource := &Resource{Type: b.kind, Name: b.name, Address: b.address() + index, Doubt: doubt}
	resource.Value = Value{bodies: b.bodies, scope: s, at: b.at}
	if m.call != nil {
		resource.Address = m.call.Address + "." + resource.Address
		if doubt == nil {
			resource.Doubt = m.call.Doubt
		}
	}

	each := &instance{Resource: resource, attributes: map[string]Value{}}
	if b.code != nil {
		each.called = &module{Configuration: m.Configuration, folder: b.code, call: resource, depth: m.depth + 1}
		each.called.memo = map[string]Value{}
		each.called.declared = map[string]*repeated{}
	}
	return each
}

// attribute is what another block sees of an instance. Without the provider's schema, that is only what is written.
func (m *module) attribute(of *instance, name string) Value {
	if of.called != nil {
		return of.called.output(name)
	}
	if known, isKnown := of.attributes[name]; isKnown {
		return known
	}

	value := Value{value: cty.DynamicVal}
	of.attributes[name] = value
	switch {
	case of.Type != ModuleCall:
		value = m.argument(of.Resource, name)
	case m.options.OutputOf != nil:
		m.linked[of.Address] = of.Resource
		value.value = m.options.OutputOf(of.Resource, name)
	}
	of.attributes[name] = value
	return value
}

func (m *module) argument(of *Resource, name string) Value {
	written := Value{value: cty.DynamicVal}
	if attribute := attributeOf(of.bodies, name); attribute != nil {
		written = of.scope.valueOf(attribute)
	}

	identifies := name == "id" || name == "name"
	switch {
	case written.IsSet() && written.value.IsKnown():
		return written
	case identifies && slices.Contains(m.options.Linked, of.Type):
		m.linked[of.Address] = of
		return Value{value: Link(of.Address)}
	case !written.IsSet():
		return Value{value: cty.DynamicVal} // The provider fills in what is null.
	}
	return written
}

func (m *module) objectOf(of *instance, names []string) cty.Value {
	attributes := make(map[string]cty.Value, len(names))
	for _, name := range names {
		attributes[name] = m.attribute(of, name).value
	}
	return cty.ObjectVal(attributes)
}

// wholeValue has every attribute that any expression may go on to read.
func (m *module) wholeValue(r *repeated) cty.Value {
	if r.whole != cty.NilVal {
		return r.whole
	}

	byKey := map[string]cty.Value{}
	var inOrder []cty.Value
	for _, each := range r.instances {
		if each.called != nil {
			byKey[each.key] = m.objectOf(each, each.called.outputs)
		} else {
			byKey[each.key] = m.objectOf(each, slices.Collect(maps.Keys(m.attributeNames)))
		}
		inOrder = append(inOrder, byKey[each.key])
	}
	switch {
	case r.by == "count":
		r.whole = cty.TupleVal(inOrder)
	case r.by == "for_each":
		r.whole = cty.ObjectVal(byKey)
	case len(inOrder) == 0:
		r.whole = cty.NullVal(cty.DynamicPseudoType)
	default:
		r.whole = inOrder[0]
	}
	return r.whole
}
