package terraform

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/schedlint/schedlint/internal/source"
)

// fileText is a file that places are shown in.
type fileText struct {
	text string
	// holdsValues is set for a var file, a plan and a state, in which anything may be secret.
	holdsValues bool
}

// Location is the line that sets the value. For one that is not set, it is that of the block or object that lacks it.
func (v Value) Location() source.Location {
	origin := v.origin()
	if origin.scope == nil {
		return source.Location{}
	}
	if at, isDecoded := origin.inDecodedFile(); isDecoded {
		return at
	}
	return origin.scope.locationOf(origin.at)
}

// Expression is the code that the value comes from, such as the reference that makes it unknown. It is empty
// for a value from a var file, a plan or a state.
func (v Value) Expression() string {
	origin := v.origin()
	if origin.expr == nil || origin.scope.texts[origin.at.Filename].holdsValues {
		return ""
	}
	code := strings.Join(strings.Fields(origin.scope.textAt(origin.expr.Range())), " ")
	if source.LooksSecret(code) {
		return ""
	}
	return source.Clip(code)
}

// inDecodedFile follows yamldecode(file(...)) and jsondecode(file(...)) into that file.
func (v Value) inDecodedFile() (at source.Location, isDecoded bool) {
	decode, isCall := v.expr.(*hclsyntax.FunctionCallExpr)
	if !isCall || decode.Name != "yamldecode" && decode.Name != "jsondecode" || len(decode.Args) != 1 {
		return at, false
	}
	read, isCall := decode.Args[0].(*hclsyntax.FunctionCallExpr)
	if !isCall || read.Name != "file" || len(read.Args) != 1 {
		return at, false
	}

	files := v.scope.files
	path := files.Join(v.scope.root.dir, stepOf(v.scope.evaluate(read.Args[0])))
	data, err := files.Read(path)
	tree, syntax := source.ParseOne(files.Show(path), data)
	if err != nil || syntax != nil {
		return at, false
	}
	return tree.Locate(v.path), true
}

func (c *Configuration) textAt(span hcl.Range) string {
	text := c.texts[span.Filename].text
	return text[min(span.Start.Byte, len(text)):min(span.End.Byte, len(text))]
}

// loneValue matches a line that sets one key to one word, number or short list of them, and holds nothing else.
var loneValue = regexp.MustCompile(`^\s*"?[\w./-]+"?\s*[=:]\s*(\[[\w"./:=, -]*\]|"?[\w./:=%-]+"?),?\s*$`)

func (c *Configuration) locationOf(span hcl.Range) source.Location {
	const longestExcerpt = 240
	at := source.Location{Path: span.Filename, Line: span.Start.Line, Column: span.Start.Column}
	file := c.texts[span.Filename]
	offset := min(span.Start.Byte, len(file.text))
	before := file.text[max(offset-longestExcerpt, 0):offset]
	after, _, _ := strings.Cut(file.text[offset:min(offset+longestExcerpt, len(file.text))], "\n")
	line := before[strings.LastIndexByte(before, '\n')+1:] + after

	at.EndColumn = span.End.Column
	if span.End.Line != span.Start.Line {
		at.EndColumn = at.Column + utf8.RuneCountInString(after)
	}
	isHarmless := !c.looksSecret(line) && (!file.holdsValues || loneValue.MatchString(line))
	if isHarmless && len(line) < longestExcerpt {
		at.Excerpt = line
	}
	return at
}

// looksSecret remembers its answers, since one line often sets many values.
func (c *Configuration) looksSecret(line string) bool {
	if _, isJudged := c.secretLines[line]; !isJudged {
		c.secretLines[line] = source.LooksSecret(line)
	}
	return c.secretLines[line]
}
