package finding

import "github.com/schedlint/schedlint/internal/source"

// Fix is a change that was tried in memory and made its finding go away.
type Fix struct {
	Title string `json:"title"`
	// Tradeoff names the guarantee that the fix gives up, if it does.
	Tradeoff string `json:"tradeoff,omitempty"`
	// Manual says why the change is shown but never written, if it is not.
	Manual string `json:"manual,omitempty"`
	// Diff shows the change as a unified diff.
	Diff         string        `json:"diff"`
	Replacements []Replacement `json:"replacements,omitempty"`
	// NewWarnings are the messages of warnings that the change brings.
	NewWarnings []string `json:"newWarnings,omitempty"`
}

// Replacement puts Text in place of the lines from Line up to, but without,
// EndLine. Equal lines mean an insertion.
type Replacement struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"endLine"`
	Text    string `json:"text"`
}

// Proposal is a remedy as a rule sees it: edits to fields, not yet verified.
type Proposal struct {
	Title string
	// Tradeoff is empty when the edits keep the author's evident intent.
	Tradeoff string
	Edits    []Edit
}

// Operation is what an Edit does to its field.
type Operation int

const (
	// Set gives the field the YAML in Value, and makes missing parents.
	Set Operation = iota
	// Append adds the YAML in Value to a sequence, which it makes if missing.
	Append
	// Remove deletes the field, and the parents that this leaves empty.
	Remove
	// Move gives the field's value the path To; under one parent, a rename.
	Move
)

// Edit changes one field of one object.
type Edit struct {
	Object    Object
	Operation Operation
	Field     source.Field
	Value     string
	To        source.Field
}
