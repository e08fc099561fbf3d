package fetch

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	chartloader "helm.sh/helm/v3/pkg/chart/loader"
)

// folder writes the files of an archive or a commit, and none outside itself.
type folder struct {
	root  *os.Root
	links []string
	files int
	bytes int64
}

// fillFolder makes dir, and lets add fill it.
func fillFolder(dir string, add func(*folder) error) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	f := &folder{root: root}
	if err := add(f); err != nil {
		return err
	}
	return f.removeBadLinks()
}

// removeBadLinks removes those that lead out of the folder, or nowhere, so that
// loading never follows one. They are no error, as real repositories have them.
func (f *folder) removeBadLinks() error {
	var errs []error
	for _, link := range f.links {
		if _, err := f.root.Stat(link); err != nil {
			errs = append(errs, f.root.Remove(link))
		}
	}
	return errors.Join(errs...)
}

// prepareFor checks a file's name and the limits, and makes the folders above the file.
func (f *folder) prepareFor(name string, size int64) error {
	f.files++
	f.bytes += size
	switch {
	case !filepath.IsLocal(filepath.FromSlash(name)):
		return fmt.Errorf("it holds %q, which lies outside its folder", name)
	case f.files > maxFiles || f.bytes > maxUnpackedSize:
		return fmt.Errorf("unpacked, it passes the limit of %d MiB or %d files", maxUnpackedSize>>20, maxFiles)
	}
	return f.root.MkdirAll(filepath.Dir(filepath.FromSlash(name)), 0o755)
}

func (f *folder) addFile(name string, size int64, contents io.Reader) error {
	if err := f.prepareFor(name, size); err != nil {
		return err
	}
	file, err := f.root.Create(filepath.FromSlash(name))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, contents)
	return errors.Join(err, file.Close())
}

func (f *folder) addLink(name, target string) error {
	if err := f.prepareFor(name, 0); err != nil {
		return err
	}
	f.links = append(f.links, filepath.FromSlash(name))
	return f.root.Symlink(target, filepath.FromSlash(name))
}

// errBrokenArchive stands in for an unexpected EOF, which would be taken for a cut connection and tried again.
var errBrokenArchive = errors.New("it is not a whole tar.gz archive")

func unpack(archive, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return errBrokenArchive
	}
	err = fillFolder(dir, func(f *folder) error { return f.addMembers(tar.NewReader(unzipped)) })
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errBrokenArchive
	}
	return err
}

// addMembers adds an archive's regular files and symbolic links.
func (f *folder) addMembers(archive *tar.Reader) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch header.Typeflag {
		case tar.TypeReg:
			err = f.addFile(header.Name, header.Size, archive)
		case tar.TypeSymlink:
			err = f.addLink(header.Name, header.Linkname)
		}
		if err != nil {
			return err
		}
	}
}

// checkChart lets Helm judge an archive, which is kept packed and read in memory.
func checkChart(archive string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := chartloader.LoadArchiveFiles(file); err != nil {
		return errors.New("the archive is one that Helm refuses: " + err.Error())
	}
	return nil
}
