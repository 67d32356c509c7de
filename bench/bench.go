package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A bench is the folders in which everything happens.
type bench struct {
	root    string // the bench's sources
	cache   string // peers and data, kept between runs
	scratch string // removed at the end
	done    map[string]error

	broker     *broker // nil until it is needed
	partitions int     // of each input topic, or zero for one to a file
	cleanups   []func(context.Context) error
}

func newBench(ctx context.Context, cache string) (*bench, error) {
	root, err := call(ctx, "", "go", "list", "-find", "-f", "{{.Dir}}", "github.com/streamgen/streamgen/bench")
	if err != nil {
		return nil, err
	}
	if cache == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return nil, err
		}
		cache = filepath.Join(user, "streamgen", "bench")
	}
	if cache, err = filepath.Abs(cache); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return nil, err
	}
	// Beside the data, since the system's temporary folder may be in memory.
	scratch, err := os.MkdirTemp(cache, "scratch-")
	return &bench{root: strings.TrimSpace(root), cache: cache, scratch: scratch, done: map[string]error{}}, err
}

// close undoes what the run has set up, also after an interrupt.
func (b *bench) close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	for _, cleanup := range slices.Backward(b.cleanups) {
		if err := cleanup(ctx); err != nil {
			log.Print("cleaning up: ", err)
		}
	}
	os.RemoveAll(b.scratch)
}

// once does the work of that name the first time that it is asked for, and remembers how it went.
func (b *bench) once(name string, work func() error) error {
	if _, ok := b.done[name]; !ok {
		b.done[name] = work()
	}
	return b.done[name]
}

// cached returns the cache's folder of that name. Unless it is complete, fill makes it anew.
func (b *bench) cached(name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(b.cache, name)
	mark := filepath.Join(dir, ".complete")
	if exists(mark) {
		return dir, nil
	}
	log.Print("making ", dir)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(mark, nil, 0o644)
}

// conda installs one version of a package from conda-forge, and returns its prefix.
func (b *bench) conda(ctx context.Context, name, version string, flags ...string) (string, error) {
	return b.cached(name+"-"+version, func(dir string) error {
		create := []string{"micromamba", "create", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge", name + "=" + version}
		_, err := call(ctx, b.cache, append(create, flags...)...)
		return err
	})
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}
