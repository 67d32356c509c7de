// Package file reads and writes files of lines, and the standard streams.
package file

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

// Standard is the path of standard input or output.
const Standard = "-"

type source struct {
	env     connector.Env
	paths   []string
	readers []*reader
}

// OpenSource makes each file that the path matches a partition, numbered in name order.
func OpenSource(_ context.Context, settings *config.Source, env connector.Env) (connector.Source, error) {
	paths, err := Match(settings.File.Path)
	return &source{env: env, paths: paths}, err
}

// Match returns the files that a pattern names, in name order. There is at least one.
func Match(pattern string) ([]string, error) {
	if info, err := os.Stat(pattern); pattern == Standard || err == nil && !info.IsDir() {
		return []string{pattern}, nil // even if its name looks like a pattern
	} else if err == nil {
		return nil, fmt.Errorf("%s is a folder; name the files in it, as in %s", pattern, filepath.Join(pattern, "*.jsonl"))
	}
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir()
	})
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %s; a relative path starts from the folder that the job is run in", pattern)
	}
	slices.Sort(paths)
	return paths, nil
}

func (s *source) Partitions(context.Context) ([]connector.Partition, error) {
	partitions := make([]connector.Partition, len(s.paths))
	for i, path := range s.paths {
		if path == Standard {
			path = stdin
		}
		partitions[i] = connector.Partition{Name: path, Topic: path, Number: i, Rank: i, Lines: true}
	}
	return partitions, nil
}

const stdin = "standard input"

func (s *source) Read(_ context.Context, p connector.Partition, at *connector.Position, wake func()) (connector.Reader, error) {
	f, path := os.Stdin, s.paths[p.Number]
	if path != Standard {
		var err error
		if f, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	r := &reader{name: p.Name, input: f, csv: framerFor(s.env.Format)}
	s.readers = append(s.readers, r)
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Mode().IsRegular() && path != Standard && s.env.State != (connector.State{}) {
		r.passed = new(passed)
	}
	if at != nil && at.Offset > 0 {
		if err := r.resume(f, *at, s.env); err != nil {
			return nil, err
		}
	}
	if r.passed != nil {
		r.gauge.resumedAt = r.passed.size
	}
	if info.Mode().IsRegular() {
		r.size, r.gauge.size = int(min(info.Size()+1, chunkBytes)), info.Size()
	} else {
		r.size, r.input = chunkBytes, newPipe(f, wake)
	}
	return r, nil
}

func (s *source) Close() (err error) {
	for _, r := range s.readers {
		err = errors.Join(err, r.close())
	}
	return err
}
