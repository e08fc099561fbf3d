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
	start, found := afterItemsKey(d.Text)
	if !found {
		return d, nil, false
	}
	sequence := d.after(start)
	items, rest := sequence.blockItems()
	if len(items) == 0 {
		return d, nil, false
	}
	envelope = d
	envelope.Text = d.Text[:start] + strings.Repeat("\n", rest.Line-sequence.Line) + rest.Text
	return envelope, items, true
}

// afterItemsKey gives the offset of the line below a top-level "items:".
func afterItemsKey(text string) (offset int, found bool) {
	const key = "items:\n"
	if strings.HasPrefix(text, key) {
		return len(key), true
	}
	at := strings.Index(text, "\n"+key)
	return at + len("\n"+key), at >= 0
}

// blockItems cuts the block sequence with which d starts, and also returns what follows it.
func (d Document) blockItems() (items []Document, rest Document) {
	rest = d
	rest.syntax = yamlItem
	started := false
	dashIndent := 0
	length := 0
	for line := range strings.Lines(d.Text) {
		indent := indentOf(line)
		continuesItem := started && indent > dashIndent
		if continuesItem || isBlank(line) {
			length += len(line)
			continue
		}
		if !isMarker(line[indent:], "-") || indent < dashIndent {
			break
		}
		if started {
			items = append(items, rest.before(length))
			rest = rest.after(length)
			length = 0
		}
		started = true
		dashIndent = indent
		length += len(line)
	}
	if !started {
		return nil, d
	}
	return append(items, rest.before(length)), rest.after(length)
}

func (d Document) jsonItems() (envelope Document, items []Document, ok bool) {
	text := d.Text
	start := contentStart(text)
	if text[start] != '{' {
		return d, nil, false
	}
	key := skipJSONSpace(text, start+1)
	for text[key] == '"' {
		keyEnd := skipJSON(text, key)
		value := skipJSONSpace(text, keyEnd)
		if text[key:keyEnd] == `"items"` && text[value] == '[' {
			items, end := d.jsonElements(value + 1)
			envelope = d
			envelope.Text = text[:value+1] + text[end:]
			return envelope, items, true
		}
		key = skipJSONSpace(text, skipJSON(text, value))
	}
	return d, nil, false
}

// jsonElements cuts the array whose content starts at the given offset, and
// returns the offset of its closing bracket too.
func (d Document) jsonElements(from int) (items []Document, closingBracket int) {
	rest := d.after(from)
	for {
		start := skipJSONSpace(rest.Text, 0)
		if rest.Text[start] == ']' {
			return items, len(d.Text) - len(rest.Text) + start
		}
		end := skipJSON(rest.Text, start)
		// An item keeps its indentation, so that its first line can be shown whole.
		indentStart := len(strings.TrimRight(rest.Text[:start], " \t"))
		items = append(items, rest.before(end).after(indentStart))
		rest = rest.after(end)
	}
}
