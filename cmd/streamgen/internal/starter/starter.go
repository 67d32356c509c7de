// Package starter sets up a first job in a folder.
package starter

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/gen"
	"github.com/streamgen/streamgen/templates"
)

// Init writes a job, its sample data, its generated code and its test to dir, and says what to do next.
func Init(dir string, stdout io.Writer) error {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := checkFree(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	s := templates.Starter{Job: jobName(filepath.Base(abs))}
	// This is what may fail for want of a network. It comes first, so that init can then be run again.
	m := module{dir, stdout}
	if err := m.prepare(s.Job); err != nil {
		return err
	}
	if err := write(m, s); err != nil {
		for _, file := range templates.StarterFiles { // or the next init would refuse the folder
			_ = os.Remove(filepath.Join(dir, file))
		}
		return err
	}
	_, err = fmt.Fprintf(stdout, "Wrote the job %s to %s. There:\n"+
		"  go test        tests it\n  go run . run   runs it on orders.jsonl\n  go generate    follows a change to types.go or job.yaml\n", s.Job, abs)
	return err
}

func write(m module, s templates.Starter) error {
	for _, file := range templates.StarterFiles {
		if err := create(m.dir, file, s); err != nil {
			return err
		}
	}
	if _, err := m.run("list", "-find", "."); err != nil {
		return fmt.Errorf("%w\n  name a folder that can hold a Go package, as in: streamgen init orders", err)
	}
	result, err := gen.Generate(m.dir)
	if err != nil {
		return err
	}
	s.Constructor = result.Constructor
	return errors.Join(result.Write(), create(m.dir, templates.StarterTest, s))
}

// checkFree refuses a folder with a file that init would write, or with a Go package that the job would become part of.
func checkFree(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == ".go" || slices.Contains(templates.StarterFiles, name) {
			return fmt.Errorf("%s exists already, so nothing was written\n  name a new folder, as in: streamgen init orders", filepath.Join(dir, name))
		}
	}
	return err
}

var word = regexp.MustCompile(`[a-z][a-z0-9]*`)

func jobName(folder string) string {
	if words := word.FindAllString(strings.ToLower(folder), -1); words != nil {
		return strings.Join(words, "_")
	}
	return "sales"
}

func create(dir, name string, s templates.Starter) error {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(s.Write(file, name), file.Close())
}
