// Package gen runs the generator's passes: parse, load, check, plan and emit.
package gen

import (
	"errors"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/check"
	"github.com/streamgen/streamgen/gen/internal/emit"
	"github.com/streamgen/streamgen/gen/internal/load"
	"github.com/streamgen/streamgen/gen/internal/plan"
	"github.com/streamgen/streamgen/gen/internal/shape"
	"github.com/streamgen/streamgen/spec"
	"github.com/streamgen/streamgen/spec/diag"
)

// A Result is a generated file that has not been written yet.
type Result struct {
	File        string
	Code        []byte
	Obsolete    []string // files generated under an earlier name of the job
	Main        bool     // the file has the package's main function
	Constructor string   // the function that the file exports
	Job         *spec.Job
	Sources     map[string]SourceInfo

	plan *plan.Plan
}

// SourceInfo describes a source's records.
type SourceInfo struct {
	Type       *shape.Type
	TimeFields [][]*types.Var
}

// Generate generates the job in dir. The error's text is ready to print, and lists every mistake.
func Generate(dir string) (*Result, error) {
	specFile := filepath.Join(dir, "job.yaml")
	data, err := os.ReadFile(specFile)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s\n  a job is a job.yaml beside the Go file with its structs", specFile)
	} else if err != nil {
		return nil, err
	}
	job, mistakes := spec.Parse(specFile, data)
	if job == nil {
		return nil, rendered(mistakes, dir)
	}
	r := &Result{File: filepath.Join(dir, job.Name.Value+"_gen.go"), Job: job}
	r.Constructor = emit.Constructor(job.Name.Value)
	pkg, err := r.load(dir, &mistakes)
	if err != nil || pkg == nil {
		return nil, errors.Join(rendered(mistakes, dir), err)
	}
	checked := check.Check(job, pkg, &mistakes)
	for _, name := range r.exports() {
		if pkg.Types.Scope().Lookup(name) != nil {
			mistakes.Add(job.Name.Mistake("the package already declares "+name+", which the generated file must", "rename the job or that declaration"))
		}
	}
	if len(mistakes) > 0 {
		return nil, rendered(mistakes, dir)
	}
	r.describe(checked)
	r.plan = plan.New(checked)
	r.Code, err = emit.File(r.plan)
	return r, err
}

// load loads the package without any earlier output, which may be stale or broken.
func (r *Result) load(dir string, mistakes *diag.List) (*load.Package, error) {
	var err error
	if r.Obsolete, err = obsolete(dir, r.File); err != nil {
		return nil, err
	}
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	var hidden []string
	for _, path := range append([]string{r.File}, r.Obsolete...) {
		hidden = append(hidden, filepath.Join(abs, filepath.Base(path)))
	}
	return load.Dir(abs, hidden, r.exports(), mistakes)
}

func (r *Result) exports() []string { return []string{r.Constructor, emit.JobType(r.Job.Name.Value)} }

func (r *Result) describe(job *check.Job) {
	r.Main, r.Sources = emit.HasMain(job.Package), map[string]SourceInfo{}
	for _, s := range job.Sources {
		info := SourceInfo{Type: job.Shapes.Of(s.Out.Type)}
		if s.Time != nil {
			for _, path := range s.Time.Reads {
				info.TimeFields = append(info.TimeFields, path)
			}
		}
		r.Sources[s.Out.Name] = info
	}
}

// rendered returns the mistakes as an error, with the files in dir named as dir was.
func rendered(mistakes diag.List, dir string) error {
	if len(mistakes) == 0 {
		return nil
	}
	if abs, err := filepath.Abs(dir); err == nil {
		for i, d := range mistakes {
			if filepath.Dir(d.Pos.File) == abs {
				mistakes[i].Pos.File = filepath.Join(dir, filepath.Base(d.Pos.File))
			}
		}
	}
	return errors.New(strings.TrimSuffix(mistakes.Render(os.ReadFile), "\n"))
}
