package deploy

import (
	"cmp"
	"errors"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// A build is what Docker must know to compile a job's package.
type build struct {
	importPath    string
	isMain        bool
	goVersion     string
	context       string   // the root of its workspace or module, from the working folder
	outside       []string // the modules that are folders beyond the context
	vendorCommand string   // it copies those in
}

func inspect(dir string) (build, error) {
	mode := packages.NeedName | packages.NeedModule | packages.NeedImports | packages.NeedDeps
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: mode}, ".")
	if err != nil {
		return build{}, err
	}
	if len(loaded) != 1 || loaded[0].Module == nil {
		return build{}, errors.New(dir + " is in no module\n  run go mod init")
	}
	job := loaded[0]
	b := build{importPath: job.PkgPath, isMain: job.Name == "main", vendorCommand: "go mod vendor"}

	env := exec.Command("go", "env", "GOWORK")
	env.Dir = dir
	out, err := env.Output()
	if err != nil {
		return b, err
	}
	root := job.Module.Dir
	if workspace := strings.TrimSpace(string(out)); filepath.IsAbs(workspace) {
		root, b.vendorCommand = filepath.Dir(workspace), "go work vendor"
	}
	var newest string
	for pkg := range packages.Postorder(loaded) {
		if m := pkg.Module; m != nil {
			if needs := version.Lang("go" + m.GoVersion); version.Compare(needs, newest) > 0 {
				newest = needs
			}
			if isOutside(m, root) && !slices.Contains(b.outside, m.Path) {
				b.outside = append(b.outside, m.Path)
			}
		}
	}
	b.goVersion = strings.TrimPrefix(newest, "go")

	here, err := os.Getwd()
	relative, _ := filepath.Rel(here, root) // there is none from another drive
	b.context = cmp.Or(relative, root)
	return b, err
}

// isOutside reports whether a module is a folder that a copy of root would not find. A vendored one has no folder.
func isOutside(m *packages.Module, root string) bool {
	if m.Dir == "" || m.Replace == nil || m.Replace.Version != "" {
		return false
	}
	within, err := filepath.Rel(root, m.Dir)
	return err != nil || !filepath.IsLocal(within) || filepath.IsAbs(m.Replace.Path)
}
