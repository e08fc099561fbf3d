package integration

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReleasePacksEveryTarget(t *testing.T) {
	need(t, "bash", "tar", "zip", "unzip")
	dist := filepath.Join(t.TempDir(), "my dist")
	environment := []string{"DIST=" + dist, recordingGo(t)}
	run(t, t.TempDir(), environment, filepath.Join(root, "scripts/release.sh"), "v1.2.3").want(t, 0)

	checksums := read(t, dist, "checksums.txt")
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			name := "schedlint_1.2.3_" + system + "_" + arch
			archive := name + ".tar.gz"
			printBinary := []string{"tar", "-xzOf", archive, "schedlint"}
			if system == "windows" {
				archive = name + ".zip"
				printBinary = []string{"unzip", "-p", archive, "schedlint.exe"}
			}
			target := "CGO_ENABLED=0 GOOS=" + system + " GOARCH=" + arch
			run(t, dist, nil, printBinary...).want(t, 0, target, "-trimpath", "-s -w -X main.version=v1.2.3")
			data, err := os.ReadFile(filepath.Join(dist, archive))
			if err != nil {
				t.Fatal(err)
			}
			wantText(t, checksums, fmt.Sprintf("%x  %s\n", sha256.Sum256(data), archive))
		}
	}
}

func TestReleaseRefusesOddArguments(t *testing.T) {
	need(t, "bash")
	for arguments, said := range map[string]string{
		"":             "give a version",
		"linux/amd64":  "give a version",
		"v1.2.3 linux": "OS/ARCH",
	} {
		command := append([]string{"scripts/release.sh"}, strings.Fields(arguments)...)
		run(t, root, []string{"DIST=" + t.TempDir(), recordingGo(t)}, command...).want(t, 2, said)
	}
}
