package discover

import (
	"io/fs"
	"iter"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
)

// Format is what the search needs to know of one way to write manifests.
type Format interface {
	// Recognize reports whether a file or a folder is of this format. It is asked about every one
	// that a search meets, so it should look at the name before it reads anything.
	Recognize(files disk.FS, candidate Candidate) (Claim, bool)
	// Outline tells what a recognized item is built from, without rendering it. It leaves out what
	// does not parse, which rendering reports.
	Outline(files disk.FS, item Item) Outline
}

// Candidate is a file or a folder that a Format is asked about.
type Candidate struct {
	Path  string
	IsDir bool
	// Named is set for a file that the user named, which may therefore have any extension.
	Named bool
	// entries are those of a folder, if isListed is set.
	entries  []fs.DirEntry
	isListed bool
}

// MayHold reports whether the candidate is a folder that may have an entry with such a name. It
// spares a Format from asking the disk about a folder that has already been listed.
func (c Candidate) MayHold(matches func(name string) bool) bool {
	if !c.isListed {
		return c.IsDir
	}
	return slices.ContainsFunc(c.entries, func(entry fs.DirEntry) bool { return matches(entry.Name()) })
}

// Claim says how to treat what a Format has recognized. The zero value is for something that is
// built from the paths in its Outline, and is loaded unless something else is built from it.
type Claim struct {
	// Marker is the file by which a folder was recognized. Excluding it excludes the folder's item.
	Marker string
	// Loose is set for a file that is read as it is, and shares its unit with the files around it.
	Loose bool
	// HasEnvironments is set for what declares environments of its own, among which the user can pick.
	HasEnvironments bool
	// Infrastructure is set for a file that may declare nodes. It is listed, and not loaded.
	Infrastructure bool
	// TakesValues is set for what is installed with values, as a chart is. Something else may
	// deploy it with values of its own. If the user names it, it is checked by itself even
	// though another item includes it.
	TakesValues bool
	// Owns is set for a folder whose files all belong to the item, whatever its Outline names.
	Owns *Ownership
}

// Ownership tells an item's own files from others that are kept in its folder.
type Ownership struct {
	// Subfolders hold nothing but the item's own files, and are not searched.
	Subfolders []string
	// HasFile is asked about any other file in the folder that the user names. If it is the
	// item's own, naming it checks the item.
	HasFile func(files disk.FS, path string) bool
}

// Item is a file or a folder that a Format has recognized.
type Item struct {
	Path   string
	Format Format
	Claim
	// row is the place of Format in the table.
	row int
}

// Outline is what an item says of itself before it is rendered.
type Outline struct {
	// Name and Version are those by which other items can depend on it, if it has any.
	Name, Version string
	// Local holds the files and folders that it names. They are not loaded by themselves.
	Local []string
	// Remote holds the names of its other dependencies.
	Remote []string
	// IncludedOnly is set for what cannot be built alone, such as a component of Kustomize.
	IncludedOnly bool
	// Contents is a glob for those of the item's own files whose text can end up in its objects.
	Contents string
}

// recognize asks the formats in the order of their table, and takes the first claim.
func (f *Finder) recognize(candidate Candidate) (Item, bool) {
	for item := range f.claims(candidate) {
		return item, true
	}
	return Item{}, false
}

// claims yields an item for each format that recognizes the candidate.
func (f *Finder) claims(candidate Candidate) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for row, format := range f.formats {
			claim, recognized := format.Recognize(f.files, candidate)
			if recognized && !yield(Item{Path: candidate.Path, Format: format, Claim: claim, row: row}) {
				return
			}
		}
	}
}
