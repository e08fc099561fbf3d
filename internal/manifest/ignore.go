package manifest

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

const (
	ignoreAnnotation = "schedlint/ignore"
	ignoreComment    = "schedlint:ignore"
)

// Ignore is an annotation or comment that silences a rule for its object.
type Ignore struct {
	Rule     string
	Reason   string
	Location source.Location
	// FirstLine and LastLine, unless 0, narrow the ignore to the findings that
	// point between those lines of its file.
	FirstLine, LastLine int
}

// attachIgnores gives the objects of one tree the ignores of their annotations and comments.
func attachIgnores(tree *source.Tree, objects []*Object) {
	if !strings.Contains(tree.Text, "schedlint") {
		return
	}
	for _, object := range objects {
		field := object.readFrom.item.Key("metadata", "annotations", ignoreAnnotation)
		if text := source.GetString(tree.Root, field...); text != "" {
			object.Ignores = annotationIgnores(text, tree.Locate(field))
		}
	}
	for _, ignore := range CommentIgnores(tree) {
		for _, object := range commentScope(tree, objects, ignore.Location.Line) {
			object.Ignores = append(object.Ignores, ignore)
		}
	}
}

// annotationIgnores reads "RULE: reason" entries, one a line or separated by
// semicolons. A semicolon that no "RULE:" follows is part of the reason.
func annotationIgnores(text string, location source.Location) []Ignore {
	var entries []string
	for line := range strings.Lines(text) {
		for i, piece := range strings.Split(strings.TrimSpace(line), ";") {
			if i == 0 || startsWithRule(piece) {
				entries = append(entries, piece)
			} else {
				entries[len(entries)-1] += ";" + piece
			}
		}
	}
	var ignores []Ignore
	for _, entry := range entries {
		if strings.TrimSpace(entry) != "" {
			ignores = append(ignores, parseIgnore(entry, location)...)
		}
	}
	return ignores
}

// startsWithRule reports whether a text starts with a hyphenated word and a colon.
func startsWithRule(text string) bool {
	word, _, hasColon := strings.Cut(strings.TrimSpace(text), ":")
	return hasColon && strings.Contains(word, "-") && !strings.Contains(word, " ")
}

// parseIgnore reads "RULE reason" or "RULE: reason". Commas separate several rules with one reason.
func parseIgnore(text string, location source.Location) []Ignore {
	var ignores []Ignore
	for hasMore := true; hasMore; {
		text = strings.TrimSpace(text)
		end := strings.IndexAny(text+" ", " \t:,")
		ignores = append(ignores, Ignore{Rule: text[:end], Location: location})
		text, hasMore = strings.CutPrefix(text[end:], ",")
	}
	reason := strings.TrimSpace(strings.TrimLeft(text, " \t:-"))
	for i := range ignores {
		ignores[i].Reason = reason
	}
	return ignores
}

// CommentIgnores returns the "# schedlint:ignore RULE reason" comments of a
// document. The same words inside a string are no comment.
func CommentIgnores(tree *source.Tree) []Ignore {
	if !strings.Contains(tree.Text, ignoreComment) {
		return nil
	}
	inStrings := lookalikes{}
	inStrings.collect(tree.Root)
	var ignores []Ignore
	for i, line := range strings.Split(tree.Text, "\n") {
		code, arguments, found := cutIgnoreComment(line)
		if !found || inStrings.contains(arguments) {
			continue
		}
		location := source.Location{
			Path:      tree.Path,
			Line:      tree.Line + i,
			Column:    utf8.RuneCountInString(code) + 1,
			EndColumn: utf8.RuneCountInString(line) + 1,
		}
		// Only a comment on a line of its own is shown, since code before it may hold a secret.
		if strings.Trim(code, " \t#") == "" {
			location.Excerpt = line
		}
		ignores = append(ignores, parseIgnore(strings.TrimPrefix(arguments, ":"), location)...)
	}
	return ignores
}

// cutIgnoreComment splits a line into what stands before and after "# schedlint:ignore".
func cutIgnoreComment(line string) (code, arguments string, found bool) {
	before, arguments, hasWords := strings.Cut(line, ignoreComment)
	code, isComment := strings.CutSuffix(strings.TrimRight(before, " \t"), "#")
	isWholeWord := arguments == "" || strings.ContainsAny(arguments[:1], " \t:")
	return code, arguments, hasWords && isComment && isWholeWord
}

// lookalikes holds the arguments of what looks like an ignore comment, but stands inside a string.
type lookalikes map[string]bool

func (l lookalikes) collect(node *yaml.Node) {
	for line := range strings.Lines(node.Value) {
		if _, arguments, found := strings.Cut(line, ignoreComment); found {
			l[strings.TrimSpace(arguments)] = true
		}
	}
	for _, child := range node.Content {
		l.collect(child)
	}
}

// contains takes the rest of a line as it is written, which may include the string's closing quote.
func (l lookalikes) contains(arguments string) bool {
	if quote := strings.LastIndexAny(arguments, `"'`); quote >= 0 && l[strings.TrimSpace(arguments[:quote])] {
		return true
	}
	return l[strings.TrimSpace(arguments)]
}

// commentScope gives the objects that a comment on a line holds for. Among a List's items that is
// the item that it is in, or directly above. Any other comment holds for the whole document.
func commentScope(tree *source.Tree, objects []*Object, line int) []*Object {
	if len(objects) == 1 || line <= tree.Locate(source.Field{"items"}).Line {
		return objects
	}
	codeLine := line
	for _, text := range strings.Split(tree.Text, "\n")[line-tree.Line:] {
		if !strings.HasPrefix(strings.TrimSpace(text), "#") {
			break
		}
		codeLine++
	}
	enclosing := objects[0]
	for _, object := range objects {
		if source.Get(tree.Root, object.readFrom.item...).Line <= codeLine {
			enclosing = object
		}
	}
	return []*Object{enclosing}
}
