package terraform

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/schedlint/schedlint/internal/source"
)

// IsVarFile reports whether a file is named like a var file.
func IsVarFile(name string) bool { return filepath.Ext(strings.TrimSuffix(name, ".json")) == ".tfvars" }

// IsAutoLoaded reports whether Terraform reads a var file of this name without being told to.
func IsAutoLoaded(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

// assignRootVariables follows Terraform's order: terraform.tfvars, *.auto.tfvars, and then the command line.
func (m *module) assignRootVariables() {
	m.assigned = map[string]Value{}
	names := m.namesIn(m.dir)
	for _, isAuto := range []bool{false, true} {
		for _, name := range names {
			if IsAutoLoaded(name) && strings.Contains(name, ".auto.") == isAuto {
				m.assignFromFile(filepath.Join(m.dir, name), false)
			}
		}
	}

	for _, assignment := range m.options.Assignments {
		if assignment.File != "" {
			m.assignFromFile(m.files.Abs(assignment.File), assignment.IsDoubtful)
		} else {
			m.assignFromText(assignment.Name, assignment.Value)
		}
	}
}

func (m *module) assignFromFile(path string, isDoubtful bool) {
	file := parseFile(m.files, path)
	if file.isEncrypted && m.options.DoubtsEncrypted {
		for _, b := range m.blocks {
			if b.kind == "var" {
				m.assigned[b.name] = Value{value: cty.DynamicVal}
			}
		}
	}
	if isDoubtful && file.diagnostics.HasErrors() || !m.accept(file, true) {
		return
	}

	attributes, diagnostics := file.body.JustAttributes()
	for name, attribute := range attributes {
		value, failures := attribute.Expr.Value(nil)
		diagnostics = append(diagnostics, failures...)
		if isDoubtful || strings.Contains(m.textAt(attribute.Expr.Range()), source.SOPSValue) {
			value = cty.DynamicVal
		}
		m.assigned[name] = Value{value: value, scope: m.literalScope(), expr: attribute.Expr, at: attribute.Range}
	}
	if diagnostics.HasErrors() && !isDoubtful {
		slices.SortStableFunc(diagnostics, func(a, b *hcl.Diagnostic) int { return lineOf(a) - lineOf(b) })
		m.failToParse(file.name, diagnostics)
	}
}

func lineOf(diagnostic *hcl.Diagnostic) int {
	if diagnostic.Subject == nil {
		return 0
	}
	return diagnostic.Subject.Start.Line
}

// assignFromText takes a --var as a string, unless the variable's type says that it is an expression.
func (m *module) assignFromText(name, text string) {
	variable := m.blocks["var."+name]
	if variable == nil && m.options.MayBeUndeclared {
		return
	}
	if variable == nil {
		at := source.Location{Path: m.files.Show(m.dir), Line: 1, Column: 1}
		m.fail(at, "--var sets "+source.Quote(name)+", which the module does not declare", "correct the name")
		return
	}

	value := cty.StringVal(text)
	if wanted, _ := typeOf(variable); attributeOf(variable.bodies, "type") != nil && !wanted.IsPrimitiveType() {
		expression, diagnostics := hclsyntax.ParseExpression([]byte(text), name, hcl.InitialPos)
		if !diagnostics.HasErrors() {
			value, diagnostics = expression.Value(nil)
		}
		if diagnostics.HasErrors() {
			m.fail(m.locationOf(variable.at), "the --var for "+name+" is not valid HCL", "write it as in a var file")
		}
	}
	m.assigned[name] = Value{value: value, scope: m.literalScope(), at: variable.at}
}

// typeOf takes a type that cannot be read as any.
func typeOf(variable *block) (cty.Type, *typeexpr.Defaults) {
	if attribute := attributeOf(variable.bodies, "type"); attribute != nil {
		if wanted, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(attribute.Expr); diagnostics == nil {
			return wanted, defaults
		}
	}
	return cty.DynamicPseudoType, nil
}

// variable is unknown if nothing sets it. So is a sensitive one, which can then reach no report.
func (m *module) variable(name string) Value {
	return m.once("var."+name, func() Value {
		declared := m.blocks["var."+name]
		if declared == nil || m.literal(declared.bodies, "sensitive").IsTrue() {
			return Value{value: cty.DynamicVal}
		}

		given, isGiven := m.given(name)
		refusesNull := m.literal(declared.bodies, "nullable").IsFalse()
		if isGiven && (given.IsSet() || !refusesNull) {
			return m.converted(given, declared)
		}
		if attributeOf(declared.bodies, "default") == nil {
			return Value{value: cty.DynamicVal}
		}
		return m.converted(m.literal(declared.bodies, "default"), declared)
	})
}

// given is the value from a var file or, in a called module, from the call.
func (m *module) given(name string) (value Value, isGiven bool) {
	if m.call == nil {
		value, isGiven = m.assigned[name]
		return value, isGiven
	}
	return m.call.Get(name), attributeOf(m.call.bodies, name) != nil
}

// converted fills in the defaults of optional attributes, and gives a value its variable's type.
func (m *module) converted(given Value, variable *block) Value {
	wanted, defaults := typeOf(variable)
	if defaults != nil && given.IsSet() && given.value.IsKnown() {
		given.value = defaults.Apply(given.value)
	}

	value, err := convert.Convert(given.value, wanted)
	if err == nil {
		given.value = value
	} else if m.call == nil {
		// In a called module, a part that is unknown may be to blame.
		message := fmt.Sprintf("the value of the variable %s does not have its type: %v", variable.name, err)
		m.Refuse(given, source.Clip(message), "correct the value")
	}
	return given
}
