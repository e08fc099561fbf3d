package source

// Location is a place in a user's file. Lines and columns start at 1, and
// columns count characters, not bytes.
type Location struct {
	// Path is relative to the working folder and uses forward slashes.
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// EndColumn is one past the last character meant, or 0 when unknown.
	EndColumn int `json:"endColumn,omitempty"`
	// Excerpt is the text of the line. It is empty where that may be secret.
	Excerpt string `json:"-"`
	// Rendered holds a few lines of rendered output when the field could not
	// be traced to a line of its own; Line then only marks the file.
	Rendered string `json:"rendered,omitempty"`
}
