// Package file reads and writes files of lines, and the standard streams.
package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/s3"
)

// Standard is the path of standard input or output.
const Standard = "-"

type source struct {
	env     connector.Env
	paths   []string
	readers []*reader
	crew    *crew
	bucket  *s3.Bucket  // nil for local files
	objects []s3.Object // by path
}

// OpenSource makes each file that the path matches a partition, numbered in name order.
func OpenSource(ctx context.Context, settings *config.Source, env connector.Env) (_ connector.Source, err error) {
	const downloads = 16
	s, crewSize := &source{env: env}, min(runtime.GOMAXPROCS(0), downloads)
	if path := settings.File.Path; s3.IsURL(path) {
		crewSize, err = downloads, s.list(ctx, path)
	} else {
		s.paths, err = Match(path)
	}
	if err != nil {
		return nil, err
	}
	s.crew = newCrew(ctx, crewSize, len(s.paths))
	return s, nil
}

// Match returns the local files that a pattern names, in name order. There is at least one.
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
		return err == nil && info.IsDir() || hides(filepath.ToSlash(filepath.Clean(pattern)), filepath.ToSlash(filepath.Clean(path)))
	})
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %s; a relative path starts from the folder that the job is run in", pattern)
	}
	slices.Sort(paths)
	return paths, nil
}

// hides reports whether a wildcard has matched the dot of a hidden name, which it does not in a shell.
// Such files are unfinished or set aside, as a sink's are, and would be counted twice.
func hides(pattern, name string) bool {
	levels := strings.Split(pattern, "/")
	for i, level := range strings.SplitN(name, "/", len(levels)) {
		if strings.HasPrefix(level, ".") && !strings.HasPrefix(levels[i], ".") {
			return true
		}
	}
	return false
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

// bufferBudget is shared out among the buffers of a source's files.
const bufferBudget = 32 << 20

func (s *source) Read(ctx context.Context, p connector.Partition, at *connector.Position, wake func()) (connector.Reader, error) {
	r := &reader{name: p.Name, csv: framerFor(s.env.Format), size: min(max(bufferBudget/len(s.paths), 2<<10), chunkBytes)}
	s.readers = append(s.readers, r)
	if s.env.State != (connector.State{}) {
		r.passed = new(passed)
	}
	if s.bucket != nil {
		return s.readObject(ctx, r, s.objects[p.Number], at, wake)
	}
	path := s.paths[p.Number]
	if path == Standard {
		return r, s.readStream(r, os.Stdin, at, wake)
	}
	file, info, err := openInfo(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return r, s.readStream(r, file, at, wake)
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	if compressionOf(path) != nil {
		f := s.fetch(r, info.Size(), wake, func(*fetched, int64) (io.ReadCloser, error) { return reopen(path, info) })
		return f, s.resume(r, patient{ctx, f.ahead}, at)
	}
	plain := &local{path: path, info: info, seat: newSeat(1, len(s.paths))}
	r.input, r.size, r.gauge.size = plain, int(min(info.Size()+1, int64(r.size))), info.Size()
	return r, s.resume(r, plain, at)
}

// readStream is for input that cannot be read again.
func (s *source) readStream(r *reader, file *os.File, at *connector.Position, wake func()) error {
	r.passed, r.input = nil, file
	info, err := file.Stat()
	if err == nil {
		err = s.resume(r, nil, at)
	}
	if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		r.gauge.size = info.Size()
	} else {
		r.input = newPipe(file, wake)
	}
	return nil
}

// A rewinder is a file's text, which can be read again.
type rewinder interface {
	io.Reader
	rewind() error
}

func (s *source) resume(r *reader, text rewinder, at *connector.Position) error {
	if at == nil || at.Offset == 0 {
		return nil
	}
	err := r.resume(text, *at, s.env)
	if r.passed != nil {
		r.gauge.resumedAt = r.passed.size
	}
	return err
}

func (s *source) Close() error {
	err := s.crew.close()
	for _, r := range s.readers {
		err = errors.Join(err, r.close())
	}
	return err
}
