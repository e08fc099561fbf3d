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
	existing, _ := config.Find()
	if existing != "" && filepath.Dir(existing) == "." {
		return run.Incomplete, fmt.Errorf("%s already exists, and was left alone", existing)
	}
	renderer := loader.NewRenderer()
	defer renderer.Close()
	survey, err := starter.Look(renderer)
	if err != nil {
		return run.Incomplete, err
	}
	file, err := os.OpenFile(config.FileName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return run.Incomplete, err
	}
	_, err = file.WriteString(survey.Config())
	if err := errors.Join(err, file.Close()); err != nil {
		return run.Incomplete, errors.Join(err, os.Remove(config.FileName))
	}
	a.say("Wrote %s. %s", config.FileName, survey.Summary())
	if existing != "" {
		a.say("In this folder it takes the place of %s.", existing)
	}
	a.say("Look it over, then run %s.", survey.NextCommands(a.name))
	return run.Clean, nil
}
