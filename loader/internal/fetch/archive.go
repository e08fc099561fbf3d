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
	// Repositories do hold links that lead out, or nowhere. No check may follow one.
	for _, link := range f.links {
		if _, escapes := root.Stat(link); escapes != nil {
			err = errors.Join(err, root.Remove(link))
		}
	}
	return err
}

func (f *folder) admit(name string, size int64) error {
	f.files, f.bytes = f.files+1, f.bytes+size
	switch {
	case !filepath.IsLocal(filepath.FromSlash(name)):
		return fmt.Errorf("it holds %q, which lies outside its folder", name)
	case f.files > mostFiles || f.bytes > largestUnpacked:
		return fmt.Errorf("unpacked, it passes the limit of %d MiB or %d files", largestUnpacked>>20, mostFiles)
	}
	return f.root.MkdirAll(filepath.Dir(filepath.FromSlash(name)), 0o755)
}

func (f *folder) addFile(name string, size int64, contents io.Reader) error {
	if err := f.admit(name, size); err != nil {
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
	if err := f.admit(name, 0); err != nil {
		return err
	}
	f.links = append(f.links, filepath.FromSlash(name))
	return f.root.Symlink(target, filepath.FromSlash(name))
}

func unpack(archive, dir string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	// A short archive is whole as a download, so its end is no cut connection.
	broken := errors.New("it is not a whole tar.gz archive")
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return broken
	}
	return fillFolder(dir, func(f *folder) error {
		for members := tar.NewReader(unzipped); ; {
			header, err := members.Next()
			switch {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
			case header.Typeflag == tar.TypeReg:
				err = f.addFile(header.Name, header.Size, members)
			case header.Typeflag == tar.TypeSymlink:
				err = f.addLink(header.Name, header.Linkname)
			}
			if errors.Is(err, io.ErrUnexpectedEOF) {
				return broken
			} else if err != nil {
				return err
			}
		}
	})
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
