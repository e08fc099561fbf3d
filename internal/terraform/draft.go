package terraform

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/schedlint/schedlint/internal/source"
)

// Draft is YAML that a value holds, as far as it is known, with the place that sets each of its lines.
type Draft struct {
	Text  string
	Lines []source.Location
}

// MarkFunc gives a word to stand in a draft for a value that is not known.
type MarkFunc func(unknown Value) string

// TextDraft is for a text. It looks into the template or the call of yamlencode that makes it, since to
// Terraform one unknown part makes all of a text unknown.
func (v Value) TextDraft(mark MarkFunc) Draft {
	d := newDrafter(v, mark)
	d.addText(v)
	return d.draft()
}

// DataDraft is for an object, or any other value that is to be written as YAML.
func (v Value) DataDraft(mark MarkFunc) Draft {
	if arguments, isDecoded := v.origin().argumentsOf("yamldecode", "jsondecode"); isDecoded {
		return arguments[0].TextDraft(mark)
	}
	d := newDrafter(v, mark)
	d.addData(v)
	return d.draft()
}

// argumentsOf gives those of the call that makes all of the value, if it calls one of some functions.
func (v Value) argumentsOf(functions ...string) (arguments []Value, isCall bool) {
	call, isCall := v.expr.(*hclsyntax.FunctionCallExpr)
	if !isCall || len(v.path) > 0 || len(call.Args) == 0 || call.ExpandFinal {
		return nil, false
	}
	for _, name := range functions {
		if call.Name == name {
			for _, argument := range call.Args {
				arguments = append(arguments, v.scope.valueOfExpression(argument))
			}
		}
	}
	return arguments, arguments != nil
}

func (s *scope) valueOfExpression(expression hcl.Expression) Value {
	return Value{value: s.evaluate(expression), scope: s, expr: expression, at: expression.Range()}
}

type drafter struct {
	mark  MarkFunc
	text  strings.Builder
	lines []source.Location
	// locationsLeft bounds the searches for an origin, since a schema in a manifest has thousands of values.
	locationsLeft int
}

func newDrafter(whole Value, mark MarkFunc) *drafter {
	return &drafter{mark: mark, lines: []source.Location{whole.Location()}, locationsLeft: 1000}
}

func (d *drafter) draft() Draft { return Draft{Text: d.text.String(), Lines: d.lines} }

// write adds a text, whose lines follow each other in their file if it is written there as it stands.
func (d *drafter) write(text string, at source.Location, asItStands bool) {
	for line := range strings.Lines(text) {
		// The end of a line does not take it from the value that stands before.
		if strings.Trim(line, " \"',\n") != "" {
			d.lines[len(d.lines)-1] = at
		}
		if strings.HasSuffix(line, "\n") {
			if asItStands {
				at.Line++
			}
			d.lines = append(d.lines, at)
		}
	}
	d.text.WriteString(text)
}

func (d *drafter) locate(v Value) source.Location {
	if d.locationsLeft == 0 {
		return d.lines[0]
	}
	d.locationsLeft--
	return v.Location()
}

func (d *drafter) addText(v Value) {
	origin := v.origin()
	text, isKnown := v.Text()
	if arguments, isEncoded := origin.argumentsOf("yamlencode", "jsonencode"); isEncoded && d.text.Len() == 0 {
		d.addData(arguments[0])
		return
	}
	if arguments, isRead := origin.argumentsOf("file"); isRead && isKnown {
		path, _ := origin.scope.pathOf(arguments[0].value)
		d.write(text, source.Location{Path: origin.scope.files.Show(path), Line: 1}, true)
		return
	}
	switch template := origin.template(); {
	case template.expr != nil:
		d.addTemplate(template)
	case isKnown:
		d.write(text, d.locate(v), false)
	default:
		d.write(d.mark(v), d.locate(v), false)
	}
}

// template gives the one that makes all of a text, in the scope of its variables. It has no expression if there is none.
func (v Value) template() Value {
	if _, isTemplate := v.expr.(*hclsyntax.TemplateExpr); isTemplate && len(v.path) == 0 && !v.scope.isLiteral {
		return v
	}
	arguments, isCall := v.argumentsOf("templatefile")
	if !isCall || len(arguments) != 2 || arguments[0].IsUnknown() || arguments[1].IsUnknown() {
		return Value{}
	}
	template, err := v.scope.parseTemplate(arguments[0].value)
	if _, hasParts := template.(*hclsyntax.TemplateExpr); err != nil || !hasParts {
		return Value{}
	}
	inner := &scope{module: v.scope.module, bound: map[string]Value{}}
	entries, _ := arguments[1].entries()
	for _, e := range entries {
		inner.bound[stepOf(e.key)] = e.value
	}
	return Value{scope: inner, expr: template}
}

func (d *drafter) addTemplate(template Value) {
	for _, part := range template.expr.(*hclsyntax.TemplateExpr).Parts {
		value := template.scope.valueOfExpression(part)
		span := part.Range()
		text, isKnown := value.Text()
		_, isLiteral := part.(*hclsyntax.LiteralValueExpr)
		switch {
		case isLiteral:
			d.write(text, source.Location{Path: span.Filename, Line: span.Start.Line}, span.End.Line > span.Start.Line)
		case isKnown && !isBranch(part):
			d.write(text, d.locate(value), false)
		case !isKnown && isEncoding(value):
			d.write(d.oneLine(value), d.locate(value), false)
		default:
			d.addText(value)
		}
	}
}

func isBranch(part hclsyntax.Expression) bool {
	_, is := part.(*hclsyntax.ConditionalExpr)
	return is
}

func isEncoding(v Value) bool {
	_, is := v.origin().argumentsOf("yamlencode", "jsonencode")
	return is
}

// oneLine writes an encoded value so that it fits anywhere in YAML.
func (d *drafter) oneLine(v Value) string {
	return strings.ReplaceAll(v.TextDraft(d.mark).Text, "\n", "")
}

// addData writes JSON with one value on each line.
func (d *drafter) addData(v Value) {
	value := v.orNull()
	at := d.locate(v)
	entries, isCollection := v.entries()
	switch {
	case isCollection:
		brackets := "[]"
		if isMapping(value) {
			brackets = "{}"
		}
		d.write(brackets[:1], at, false)
		for i, e := range entries {
			if i > 0 {
				d.text.WriteString(",")
			}
			d.write("\n", at, false)
			if isMapping(value) {
				d.text.WriteString(quote(stepOf(e.key)) + ": ")
			}
			d.addData(e.value)
		}
		d.text.WriteString(brackets[1:])
	case value.IsNull():
		d.write("null", at, false)
	case v.IsUnknown():
		d.write(quote(d.partlyKnown(v)), at, false)
	case value.Type() == cty.String:
		d.write(quote(value.AsString()), at, false)
	default:
		d.write(stepOf(value), at, false)
	}
}

// partlyKnown keeps the known parts of a text such as "${var.registry}/web:1".
func (d *drafter) partlyKnown(v Value) string {
	if v.origin().template().expr == nil {
		return d.mark(v)
	}
	return v.TextDraft(d.mark).Text
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // Any string can be written.
	return string(quoted)
}
