// Package deploy writes the files that run a job in production and watch it there.
package deploy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/gen"
	"github.com/streamgen/streamgen/templates"
)

// folder is where the files go, within the job's.
const folder = "deploy"

// Options are the flags of streamgen deploy.
type Options struct {
	Image   string
	Force   bool
	Cluster bool
}

// Write writes the files for the job in dir, and says what to do next. It reads no variable that the spec names.
func Write(dir string, o Options, stdout io.Writer) error {
	result, err := gen.Generate(dir)
	if err != nil {
		return err
	}
	if result.Stale() {
		return fmt.Errorf("%s is stale, so an image would not run what job.yaml says\n  run go generate first", result.File)
	}
	p := plan{dir: dir, Deployment: describe(result.Job, o.Image), files: map[string][]byte{}}
	if o.Cluster {
		if err := p.addCluster(result.Job); err != nil {
			return err
		}
	}
	if isEmbedded(result.Job) {
		p.notes = []string{"The job has a go source or sink, so its application runs it, and there is no Dockerfile or StatefulSet. Set Options.HTTP to serve its metrics."}
	} else if err := p.addRunning(result); err != nil {
		return err
	}
	if err := p.add(templates.WatchingFiles); err != nil {
		return err
	}
	if err := p.save(o.Force); err != nil {
		return err
	}
	_, err = io.WriteString(stdout, p.report())
	return err
}

// A plan is what is about to be written and said.
type plan struct {
	templates.Deployment
	dir             string
	files           map[string][]byte
	commands, notes []string
}

func (p *plan) path(file string) string { return filepath.Join(p.dir, folder, file) }

func (p *plan) names() []string { return slices.Sorted(maps.Keys(p.files)) }

func (p *plan) add(files []string) error {
	for _, file := range files {
		var text bytes.Buffer
		if err := p.Write(&text, file); err != nil {
			return err
		}
		p.files[file] = text.Bytes()
	}
	return nil
}

func (p *plan) addRunning(result *gen.Result) error {
	b, err := inspect(p.dir)
	if err != nil {
		return err
	}
	p.Package, p.GoVersion = b.importPath, b.goVersion
	if !b.isMain {
		var code bytes.Buffer
		if err := (templates.Launcher{Import: b.importPath, Constructor: result.Constructor}).Write(&code); err != nil {
			return err
		}
		p.files["main.go"], p.Package = code.Bytes(), b.importPath+"/"+folder
	} else if !result.Main {
		p.notes = append(p.notes, fmt.Sprintf("The package has its own main function, which must call %s().Main().", result.Constructor))
	}
	if len(b.outside) > 0 {
		p.notes = append(p.notes, fmt.Sprintf("Docker cannot see the folder of %s. Depend on a published version, or run %s before each build.", strings.Join(b.outside, ", "), b.vendorCommand))
	}
	p.notes = append(p.notes, warnings(result.Job)...)

	p.commands = []string{shell("docker", "build", "-f", p.path("Dockerfile"), "-t", p.Image, b.context)}
	secret := []string{"kubectl", "create", "secret", "generic", p.Name}
	for _, v := range p.Variables {
		// Pasted as it is, the placeholder would be a token that anyone can guess, or a key that hides the pod's role.
		if v.Name != tokenVariable && (v.Required || p.Cluster == nil || !slices.Contains(bucketVariables, v.Name)) {
			secret = append(secret, "--from-literal="+v.Name+"=...")
		}
	}
	p.commands = append(p.commands, shell(secret...))
	manifests := templates.SingleFiles
	if p.Cluster != nil {
		manifests = templates.ClusterFiles
	}
	for _, file := range manifests {
		p.commands = append(p.commands, shell("kubectl", "apply", "-f", p.path(file)))
	}
	return p.add(slices.Concat(templates.ImageFiles, manifests))
}

// save writes nothing if that would lose an edit, unless it is forced to.
func (p *plan) save(force bool) error {
	var differing []string
	for _, file := range p.names() {
		old, err := os.ReadFile(p.path(file))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err == nil && !bytes.Equal(old, p.files[file]) {
			differing = append(differing, p.path(file))
		}
	}
	if len(differing) > 0 && !force {
		return fmt.Errorf("nothing was written, since it would replace %s\n  to allow that, add --force", strings.Join(differing, ", "))
	}
	if err := os.MkdirAll(p.path(""), 0o777); err != nil {
		return err
	}
	for file, text := range p.files {
		if err := os.WriteFile(p.path(file), text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) report() string {
	text := fmt.Sprintf("Wrote to %s: %s\n", p.path(""), strings.Join(p.names(), ", "))
	if len(p.commands) > 0 {
		text += "To run the job, with the image where the cluster can pull it:\n  " + strings.Join(p.commands, "\n  ") + "\n"
	}
	for _, note := range p.notes {
		text += "Note: " + note + "\n"
	}
	return text
}

// shell returns a command line that can be pasted.
func shell(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if strings.ContainsAny(word, " \t\n\"'`$&|;<>()[]{}*?!#~\\") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
