package main

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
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
	// The real module cache is used, so that the dependencies need not be compiled again.
	// No other run has this version, and so none can take it for its own.
	version := "v0.0.0-test" + strings.ToLower(rand.Text())
	publish(t, proxy, version)
	t.Cleanup(func() { evict(t, env["GOMODCACHE"], version) })
	env["GOPROXY"] = "file://" + filepath.ToSlash(proxy) + ",file://" + filepath.ToSlash(env["GOMODCACHE"]) + "/cache/download"
	env["GOFLAGS"] = "-modcacherw"
	runScripts(t, "testdata/install", env, func(string) error { return nil })
}

// evict removes a version from the module cache, with the list that names it, which go rebuilds.
func evict(t *testing.T, cache, version string) {
	t.Helper()
	downloads := filepath.Join(cache, "cache", "download", module, "@v")
	paths := []string{filepath.Join(cache, module+"@"+version), filepath.Join(downloads, "list")}
	for _, kind := range []string{".info", ".mod", ".zip", ".ziphash", ".lock"} {
		paths = append(paths, filepath.Join(downloads, version+kind))
	}
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			t.Error(err)
		}
	}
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
