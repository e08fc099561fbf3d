package terraform_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

var update = flag.Bool("update", false, "rewrite testdata/want.txt with what OpenTofu plans")

func languageModule(t *testing.T) disk.FS {
	t.Helper()
	archive, err := os.ReadFile("testdata/language.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return fixture.Repository(t, string(archive))
}

// probed lists the entries of the resource named probe, one a line.
func probed(t *testing.T, c *terraform.Configuration) string {
	t.Helper()
	var lines strings.Builder
	for _, resource := range c.Resources("terraform_data") {
		for key, value := range resource.Get("input").Pairs() {
			text, isKnown := value.Text()
			if !isKnown {
				text = "(unknown)"
			}
			fmt.Fprintf(&lines, "%s %s\n", key, text)
		}
	}
	if c.Err() != nil {
		t.Fatal(c.Err())
	}
	return lines.String()
}

func TestTheLanguage(t *testing.T) {
	files := languageModule(t)
	want, err := os.ReadFile("testdata/want.txt")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), probed(t, terraform.Load(files, files.Base, terraform.Options{}))); diff != "" {
		t.Errorf("(-OpenTofu +ours):\n%s", diff)
	}
}

// The resource terraform_data is built in, so this downloads nothing.
func TestOpenTofuPlansTheSame(t *testing.T) {
	if _, err := exec.LookPath("tofu"); err != nil {
		t.Skip("tofu is not on PATH")
	}
	files := languageModule(t)
	var plan []byte
	for _, arguments := range []string{"init", "plan -out plan", "show -json plan"} {
		command := exec.CommandContext(t.Context(), "tofu", strings.Fields(arguments)...)
		command.Dir = files.Base
		command.Stderr = t.Output()
		output, err := command.Output()
		if err != nil {
			t.Fatalf("tofu %s: %v", arguments, err)
		}
		plan = output
	}
	planned := probed(t, terraform.ReadState("plan.json", string(plan), []string{"terraform_data"}))
	if *update {
		if err := os.WriteFile("testdata/want.txt", []byte(planned), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(planned, probed(t, terraform.Load(files, files.Base, terraform.Options{}))); diff != "" {
		t.Errorf("(-OpenTofu +ours):\n%s", diff)
	}
}

func loadProbe(t *testing.T, code string) (terraform.Value, *source.Error) {
	t.Helper()
	files := fixture.Repository(t, "-- main.tf --\n"+code)
	files.Confinement = disk.Confinement{Dir: disk.Dir(files.Base), Roots: []string{files.Base}}
	c := terraform.Load(files, files.Base, terraform.Options{})
	var input terraform.Value
	for _, resource := range c.Resources("probe") {
		input = resource.Get("input")
	}
	return input, c.Err()
}

func probeOf(expression string) string {
	return "resource \"probe\" \"a\" {\n  input = " + expression + "\n}\n"
}

func TestWhatOnlyAnApplyKnowsIsUnknown(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(outside, []byte("secret"), 0o600); err != nil {
		t.Fatal(err)
	}
	const declarations = `
variable "unset" {}
variable "secret" {
  default   = "hidden"
  sensitive = true
}
locals {
  one   = local.other
  other = local.one
}
module "absent" { source = "example.com/team/absent/aws" }`
	for _, expression := range []string{
		"var.unset", "var.secret", "data.aws_ami.a.id", "module.absent.size", "local.one", "timestamp()",
		`try(var.unset.a, "fallback")`, "file(" + strconv.Quote(outside) + ")",
	} {
		if value, err := loadProbe(t, probeOf(expression)+declarations); !value.IsUnknown() || err != nil {
			t.Errorf("%s is %q, with the error %v", expression, value, err)
		}
	}
}

func TestRunawayCodeIsRefusedAtItsLine(t *testing.T) {
	for code, want := range map[string]string{
		probeOf("range(2000)"): "limit of 1024",
		probeOf("[for a in range(999) : [for b in range(999) : [for c in range(999) : c]]]"): "limit of 500000",
		probeOf("setproduct(range(999), range(999), range(999))"):                            "limit of 500000",
		"resource \"probe\" \"a\" {\n  count = 99999999\n}":                                  "limit of 10000",
		"\nmodule \"again\" { source = \"./\" }":                                             "limit of 20",
		"locals {\n  a = 1 +\n}":                                                             "cannot read this",
	} {
		if _, err := loadProbe(t, code); err == nil || err.Location.Line != 2 || !strings.Contains(err.Message, want) {
			t.Errorf("want %q at line 2 of\n%s\ngot %v", want, code, err)
		}
	}
}
