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

// attachIgnores gives the objects of one tree their annotations and comments.
func attachIgnores(tree *source.Tree, objects []*Object) {
	if !strings.Contains(tree.Text, "schedlint") {
		return
	}
	for _, object := range objects {
		field := object.written.item.Key("metadata", "annotations", ignoreAnnotation)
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

// annotationIgnores reads "RULE: reason" entries, one a line or parted by
// semicolons. A semicolon that no "RULE:" follows is part of the reason.
func annotationIgnores(text string, location source.Location) []Ignore {
	var entries []string
	for line := range strings.Lines(text) {
		for i, piece := range strings.Split(strings.TrimSpace(line), ";") {
			rule, _, found := strings.Cut(strings.TrimSpace(piece), ":")
			if i == 0 || found && strings.Contains(rule, "-") && !strings.Contains(rule, " ") {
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

// parseIgnore reads "RULE reason" or "RULE: reason"; commas part several rules.
func parseIgnore(text string, location source.Location) []Ignore {
	var ignores []Ignore
	for {
		text = strings.TrimSpace(text)
		end := strings.IndexAny(text+" ", " \t:,")
		ignores = append(ignores, Ignore{Rule: text[:end], Location: location})
		rest, more := strings.CutPrefix(text[end:], ",")
		text = rest
		if !more {
			break
		}
	}
	for i := range ignores {
		ignores[i].Reason = strings.TrimSpace(strings.TrimLeft(text, " \t:-"))
	}
	return ignores
}

// CommentIgnores returns the "# schedlint:ignore RULE reason" comments of a
// document. The same words inside a string are no comment.
func CommentIgnores(tree *source.Tree) []Ignore {
	if !strings.Contains(tree.Text, ignoreComment) {
		return nil
	}
	quoted := map[string]bool{}
	collectQuoted(tree.Root, quoted)
	var ignores []Ignore
	for i, line := range strings.Split(tree.Text, "\n") {
		before, text, found := strings.Cut(line, ignoreComment)
		code, isComment := strings.CutSuffix(strings.TrimRight(before, " \t"), "#")
		if !found || !isComment || text != "" && !strings.ContainsAny(text[:1], " \t:") || isQuoted(text, quoted) {
			continue
		}
		location := source.Location{
			Path:      tree.Path,
			Line:      tree.Line + i,
			Column:    utf8.RuneCountInString(code) + 1,
			EndColumn: utf8.RuneCountInString(line) + 1,
		}
		if strings.Trim(code, " \t#") == "" {
			// What stands before a comment on its line may be secret.
			location.Excerpt = line
		}
		ignores = append(ignores, parseIgnore(strings.TrimPrefix(text, ":"), location)...)
	}
	return ignores
}

// collectQuoted notes what follows the words of a comment inside strings.
func collectQuoted(node *yaml.Node, quoted map[string]bool) {
	for line := range strings.Lines(node.Value) {
		if _, text, found := strings.Cut(line, ignoreComment); found {
			quoted[strings.TrimSpace(text)] = true
		}
	}
	for _, child := range node.Content {
		collectQuoted(child, quoted)
	}
}

func isQuoted(text string, quoted map[string]bool) bool {
	text = strings.TrimSpace(text)
	if end := strings.LastIndexAny(text, `"'`); end >= 0 && quoted[strings.TrimSpace(text[:end])] {
		return true
	}
	return quoted[text]
}

// commentScope narrows a comment among a List's items to the item that it is
// in, or directly above. Any other holds for the whole document.
func commentScope(tree *source.Tree, objects []*Object, line int) []*Object {
	if key := tree.Locate(source.Field{"items"}); len(objects) == 1 || line <= key.Line {
		return objects
	}
	for _, text := range strings.Split(tree.Text, "\n")[line-tree.Line:] {
		if !strings.HasPrefix(strings.TrimSpace(text), "#") {
			break
		}
		line++
	}
	last := 0
	for i, object := range objects {
		if source.Get(tree.Root, object.written.item...).Line <= line {
			last = i
		}
	}
	return objects[last : last+1]
}
