// Package differential compares the simulator with a real Kubernetes control plane.
//
// A Case holds a cluster, manifests, a scenario, and a Recording of how real runs ended. This
// package reads and saves cases, and compares their recordings with the simulator. The packages
// below it need the build tag "differential": generate makes random cases, controlplane runs the
// servers, and play records a case on them. See README.md.
package differential

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/schedlint/schedlint/internal/lists"
)

// A case is saved as a txtar archive of these files.
const (
	extension     = ".txtar"
	caseFile      = "case.json"
	nodesFile     = "nodes.yaml"
	manifestsFile = "manifests.yaml"
	baseFile      = "base.yaml"
	dumpFile      = "dump.yaml"
	recordingFile = "recorded.json"
)

// Case is a cluster, manifests, a scenario, and how real runs of it ended.
type Case struct {
	// Name is that of the file, without folder and extension.
	Name     string `json:"-"`
	About    string `json:"about"`
	Scenario string `json:"scenario"`
	// Then lists further events. Each starts from the state that the one before left.
	Then []string `json:"then,omitempty"`
	// BeforeDump lists what happens to the running cluster before it is dumped, and the scenario starts.
	// If it lists anything, even just "apply", the simulator gets that dump in place of Nodes.
	BeforeDump []string `json:"beforeDump,omitempty"`
	// CompareNodes is set when the node of each pod is recorded too.
	CompareNodes bool `json:"compareNodes,omitempty"`
	// JobsEnded plays the case as it is once the Jobs of the inventory have ended.
	JobsEnded bool `json:"jobsEnded,omitempty"`
	// Nodes is the inventory.
	Nodes     []byte `json:"-"`
	Manifests []byte `json:"-"`
	// Base holds the manifests that run before the scenario "change".
	Base []byte `json:"-"`
	// Dump is that of the recorded run. Pods land elsewhere in the next, so a case with a dump keeps one run.
	Dump      []byte    `json:"-"`
	Recording Recording `json:"-"`
}

// Read reads one case. A case that has not been played yet has no outcomes.
func Read(path string) (*Case, error) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		return nil, err
	}
	c := &Case{Name: strings.TrimSuffix(filepath.Base(path), extension)}
	for _, file := range archive.Files {
		if err := c.readFile(file); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, file.Name, err)
		}
	}
	if c.Scenario == "" || len(c.Nodes) == 0 || len(c.Manifests) == 0 {
		return nil, fmt.Errorf("%s: a case needs %s, %s and a scenario in %s", path, nodesFile, manifestsFile, caseFile)
	}
	return c, nil
}

func (c *Case) readFile(file txtar.File) error {
	switch file.Name {
	case caseFile:
		return json.Unmarshal(file.Data, c)
	case recordingFile:
		return json.Unmarshal(file.Data, &c.Recording)
	case nodesFile:
		c.Nodes = file.Data
	case manifestsFile:
		c.Manifests = file.Data
	case baseFile:
		c.Base = file.Data
	case dumpFile:
		c.Dump = file.Data
	default:
		const message = "a case holds only %s, %s, %s, %s, %s and %s"
		return fmt.Errorf(message, caseFile, nodesFile, baseFile, manifestsFile, dumpFile, recordingFile)
	}
	return nil
}

// ReadAll reads every case under root, which may be one file, in path order.
func ReadAll(root string) ([]*Case, error) {
	var cases []*Case
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != extension {
			return err
		}
		c, err := Read(path)
		cases = append(cases, c)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s holds no %s file", root, extension)
	}
	return cases, nil
}

// Save writes the case into the folder, under its name.
func (c *Case) Save(folder string) error {
	description, err := json.Marshal(c)
	if err != nil {
		return err
	}
	recording, err := json.MarshalIndent(c.Recording, "", " ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	files := []txtar.File{
		{Name: caseFile, Data: description},
		{Name: nodesFile, Data: c.Nodes},
		{Name: baseFile, Data: c.Base},
		{Name: manifestsFile, Data: c.Manifests},
		{Name: dumpFile, Data: c.Dump},
		{Name: recordingFile, Data: recording},
	}
	archive := &txtar.Archive{Files: lists.Filter(files, func(file txtar.File) bool { return file.Data != nil })}
	return os.WriteFile(filepath.Join(folder, c.Name+extension), txtar.Format(archive), 0o600)
}
