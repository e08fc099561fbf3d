package source

import "strings"

// Items cuts the top-level "items" sequence of a List into a document for each
// item, so that a long List is never parsed at once. The envelope is the List
// with no items, and only its values are of use, not its positions. The result
// is false if the List is not laid out as kubectl prints it.
func (d Document) Items() (envelope Document, items []Document, ok bool) {
	if d.syntax == jsonValue {
		return d.jsonItems()
	}
	return d.yamlItems()
}

func (d Document) yamlItems() (envelope Document, items []Document, ok bool) {
	const key = "items:\n"
	first := len(key)
	if !strings.HasPrefix(d.Text, key) {
		at := strings.Index(d.Text, "\n"+key)
		if at < 0 {
			return d, nil, false
		}
		first += at + 1
	}
	rest := d.after(first)
	rest.syntax = yamlItem
	dash, length := -1, 0
	flush := func() {
		item := rest
		item.Text = rest.Text[:length]
		items, rest, length = append(items, item), rest.after(length), 0
	}
	for line := range strings.Lines(rest.Text) {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if (dash < 0 || indent <= dash) && !isBlank(content) {
			if !isMarker(content, "-") || indent < dash {
				break
			}
			if dash >= 0 {
				flush()
			}
			dash = indent
		}
		length += len(line)
	}
	if dash < 0 {
		return d, nil, false
	}
	flush()
	envelope = d
	envelope.Text = d.Text[:first] + strings.Repeat("\n", rest.Line-d.after(first).Line) + rest.Text
	return envelope, items, true
}

func (d Document) jsonItems() (envelope Document, items []Document, ok bool) {
	text := d.Text
	at := contentStart(text)
	if text[at] != '{' {
		return d, nil, false
	}
	for at = skipJSONSpace(text, at+1); text[at] == '"'; {
		keyEnd := skipJSON(text, at)
		value := skipJSONSpace(text, keyEnd)
		if text[at:keyEnd] == `"items"` && text[value] == '[' {
			items, end := d.jsonElements(value + 1)
			envelope = d
			envelope.Text = text[:value+1] + text[end:]
			return envelope, items, true
		}
		at = skipJSONSpace(text, skipJSON(text, value))
	}
	return d, nil, false
}

// jsonElements cuts the array whose content starts at the given offset, and
// returns the offset of its closing bracket too.
func (d Document) jsonElements(from int) ([]Document, int) {
	var items []Document
	rest := d.after(from)
	for {
		start := skipJSONSpace(rest.Text, 0)
		if rest.Text[start] == ']' {
			return items, len(d.Text) - len(rest.Text) + start
		}
		end := skipJSON(rest.Text, start)
		indented := len(strings.TrimRight(rest.Text[:start], " \t"))
		item := rest.after(indented)
		item.Text = item.Text[:end-indented]
		items, rest = append(items, item), rest.after(end)
	}
}
