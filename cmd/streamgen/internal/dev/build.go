package dev

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/streamgen/streamgen/templates"
)

// watchCode watches the spec, and what is compiled into the job from its own module or workspace.
func (s *session) watchCode(ctx context.Context) *watch {
	w := &watch{}
	w.addFile(filepath.Join(s.dir, specFile))
	w.addPackage(s.dir)
	list := s.command(ctx, "go", "list", "-e", "-buildvcs=false", "-deps", "-json=Dir,Module,EmbedFiles")
	list.Stdout, list.Stderr = nil, nil
	out, _ := list.Output() // the generator reports a package that does not load
	for packages := json.NewDecoder(bytes.NewReader(out)); ; {
		var p struct {
			Dir        string
			EmbedFiles []string
			Module     struct {
				Main  bool
				GoMod string
			}
		}
		if packages.Decode(&p) != nil {
			return w
		}
		if p.Module.Main {
			w.addPackage(p.Dir)
			w.addFile(p.Module.GoMod)
			for _, name := range p.EmbedFiles {
				w.addFile(filepath.Join(p.Dir, name))
			}
		}
	}
}

// build compiles the job and returns the path of its binary.
func (s *session) build(ctx context.Context) (string, error) {
	binary := filepath.Join(s.temp, "job.exe") // a name that every system will run
	target := []string{"."}
	if !s.Main {
		var err error
		if target, err = s.launcher(ctx); err != nil {
			return "", err
		}
	}
	if err := s.command(ctx, "go", append([]string{"build", "-buildvcs=false", "-o", binary}, target...)...).Run(); err != nil {
		return "", fmt.Errorf("go build: %w", err)
	}
	return binary, nil
}

// launcher returns the arguments that make go build run an embedded job in place of its application.
// The file that does so exists only in an overlay.
func (s *session) launcher(ctx context.Context) ([]string, error) {
	list := s.command(ctx, "go", "list", "-f", "{{.Name}}\n{{.ImportPath}}\n{{.Dir}}")
	list.Stdout = nil
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	about := strings.Split(string(out), "\n")
	name, importPath, dir := about[0], about[1], about[2]

	target, launcher := "./streamgen_dev", templates.Launcher{Import: importPath, Constructor: s.Constructor}
	if name == "main" {
		target, launcher.Import = ".", ""
	}
	var code bytes.Buffer
	source, overlay := filepath.Join(s.temp, "launcher.go"), filepath.Join(s.temp, "overlay.json")
	// Files are initialized in name order, and the package's own must come first.
	replace, err := json.Marshal(map[string]map[string]string{"Replace": {filepath.Join(dir, target, "zzz_streamgen_dev.go"): source}})
	return []string{"-overlay", overlay, target},
		errors.Join(err, launcher.Write(&code), os.WriteFile(source, code.Bytes(), 0o600), os.WriteFile(overlay, replace, 0o600))
}
