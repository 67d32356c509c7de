package main

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestInstall runs scripts as a user outside the checkout, who gets streamgen from a module proxy.
func TestInstall(t *testing.T) {
	env := goEnv(t)
	goCommand(t, "mod", "graph") // fetches the go.mod files that go get reads and a build does not
	proxy := t.TempDir()
	publish(t, proxy, "v0.1.0")
	env["GOPROXY"] = "file://" + filepath.ToSlash(proxy) + ",file://" + filepath.ToSlash(env["GOMODCACHE"]) + "/cache/download"
	// A module cache of its own keeps the made-up version out of the real one.
	// With -trimpath, the build cache still serves the dependencies, though they are in a new place each time.
	env["GOMODCACHE"], env["GOFLAGS"] = t.TempDir(), "-modcacherw -trimpath"
	runScripts(t, "testdata/install", env, func(string) error { return nil })
}

// publish puts the checkout's product code into a file:// module proxy.
func publish(t *testing.T, proxy, version string) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	root := checkout(t)
	const listFiles = `{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{range .IgnoredGoFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}` +
		`{{range .SFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}`
	paths := filepath.Join(root, "go.mod") + "\n" + goCommand(t, "list", "-deps", "-f", `{{if and .Module .Module.Main}}`+listFiles+`{{end}}`, "./cmd/streamgen")
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, path := range strings.FieldsFunc(paths, func(c rune) bool { return c == '\n' }) {
		name, err := filepath.Rel(root, path)
		must(err)
		data, err := os.ReadFile(path)
		must(err)
		entry, err := w.Create(module + "@" + version + "/" + filepath.ToSlash(name))
		must(err)
		_, err = entry.Write(data)
		must(err)
	}
	must(w.Close())
	mod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	must(err)
	dir := filepath.Join(proxy, module, "@v")
	must(os.MkdirAll(dir, 0o700))
	for name, data := range map[string][]byte{
		"list": []byte(version), version + ".info": []byte(`{"Version":"` + version + `"}`), version + ".mod": mod, version + ".zip": archive.Bytes(),
	} {
		must(os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
}
