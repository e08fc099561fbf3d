package fetch

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"
)

// index is a Helm repository's index.yaml. Parsing a large one takes more than twenty times its size in
// memory, so it is cut by its indentation, and only the entries of the wanted charts are parsed.
type index struct {
	// blocks holds the text of each chart's list of entries.
	blocks map[string]string
	// whole parses all of the text, for an index that cannot be cut.
	whole func() (map[string][]indexEntry, error)
}

type indexEntry struct {
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
	Digest  string   `json:"digest"`
}

// digest writes the entry's digest, if it has one, as the lock does.
func (e indexEntry) digest() string {
	if e.Digest == "" {
		return ""
	}
	return "sha256:" + strings.ToLower(strings.TrimPrefix(e.Digest, "sha256:"))
}

var entriesKey = regexp.MustCompile(`(?m)^entries:\s*\n`)

func parseIndex(text string) (*index, error) {
	listed := &index{blocks: map[string]string{}}
	listed.whole = sync.OnceValues(func() (map[string][]indexEntry, error) { return parseWholeIndex(text) })
	if at := entriesKey.FindStringIndex(text); at != nil {
		for _, block := range blocksOf(text[at[1]:], false) {
			key, entries, _ := strings.Cut(block, ":")
			listed.blocks[strings.Trim(key, ` "'`)] = entries
		}
	}
	if len(listed.blocks) > 0 {
		return listed, nil
	}
	_, err := listed.whole()
	return listed, err
}

func parseWholeIndex(text string) (map[string][]indexEntry, error) {
	var parsed struct{ Entries map[string][]indexEntry }
	var err error
	if strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		err = json.Unmarshal([]byte(text), &parsed)
	} else {
		err = yaml.Unmarshal([]byte(text), &parsed)
	}
	// An entry of the wrong shape is an error, but the others are still decoded.
	isEmptyIndex := err == nil && parsed.Entries != nil
	if len(parsed.Entries) > 0 || isEmptyIndex {
		return parsed.Entries, nil
	}
	return nil, errors.New("its index.yaml is not the index of a Helm repository")
}

func (x *index) entriesOf(chart string) (entries []indexEntry) {
	block, isCut := x.blocks[chart]
	if !isCut && len(x.blocks) > 0 {
		return nil
	}
	onKeyLine, below, _ := strings.Cut(block, "\n")
	isPlain := isCut && strings.TrimSpace(onKeyLine) == ""
	for _, item := range blocksOf(below, true) {
		var parsed []indexEntry
		// An alias may lead out of the item.
		isPlain = isPlain && yaml.Unmarshal([]byte(item), &parsed) == nil
		entries = append(entries, parsed...)
	}
	if !isPlain {
		all, _ := x.whole() // What does not parse has no charts.
		return all[chart]
	}
	return entries
}

// blocksOf cuts a block mapping into its keys, or a block sequence into its items. It stops where that ends.
func blocksOf(text string, areItems bool) (blocks []string) {
	indent := -1
	start := 0
	end := 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		isBlank := strings.TrimSpace(content) == "" || content[0] == '#'
		switch own := len(line) - len(content); {
		case isBlank:
		case indent < 0 && (own > 0 || areItems):
			indent = own
			start = end
		case own < indent || indent < 0:
			return appendBlock(blocks, text[start:end])
		case own == indent && strings.HasPrefix(content, "-") == areItems:
			blocks = append(blocks, text[start:end])
			start = end
		}
		end += len(line)
	}
	return appendBlock(blocks, text[start:end])
}

func appendBlock(blocks []string, last string) []string {
	if strings.TrimSpace(last) == "" {
		return blocks
	}
	return append(blocks, last)
}
