package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/config/starter"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/loader"
)

func (a *app) initConfig() (run.Verdict, error) {
	existing, _ := config.Find(a.dir)
	if existing != "" && filepath.Dir(existing) == "." {
		return run.Incomplete, fmt.Errorf("%s already exists, and was left alone", existing)
	}
	renderer := loader.NewRenderer()
	defer renderer.Close()
	survey, err := starter.Look(a.ctx, a.dir, renderer)
	if err != nil {
		return run.Incomplete, err
	}
	if err := a.createFile(config.FileName, survey.Config()); err != nil {
		return run.Incomplete, err
	}
	a.say("Wrote %s. %s", config.FileName, survey.Summary())
	if existing != "" {
		a.say("In this folder it takes the place of %s.", existing)
	}
	a.say("Look it over, then run %s.", survey.NextCommands(a.name))
	return run.Clean, nil
}

// createFile never replaces a file, and leaves none behind if it fails.
func (a *app) createFile(name, contents string) error {
	path := a.dir.Path(name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return a.dir.AsNamed(err, name)
	}
	_, err = file.WriteString(contents)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(a.dir.AsNamed(err, name), os.Remove(path))
	}
	return nil
}
