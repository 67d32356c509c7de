package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/s3"
)

// OpenSink returns a connector.Appender for the file that the settings name, or for standard output.
// A run with no state replaces the file; one with state rolls it back to the checkpoint.
func OpenSink(ctx context.Context, settings *config.Sink, env connector.SinkEnv) (connector.Sink, error) {
	path, several := Standard, (*pattern)(nil)
	if settings.File != nil {
		path, several = settings.File.Path, patternOf(settings.File)
	}
	switch {
	case s3.IsURL(path):
		return nil, fmt.Errorf("cannot write to %s: S3 is for reading only; write to a folder with roll, and copy its complete files there", path)
	case path == Standard:
		several = nil
	case several != nil:
		if err := several.check(env.PathFields); err != nil {
			return nil, err
		}
	}
	saved, err := decodeTreeMark(env.Resume)
	if saved != nil && !saved.isOf(several) {
		if !env.DryRun {
			err = saved.retire(env)
		}
		saved, env.Resume = nil, nil
	}
	switch {
	case err != nil:
		return nil, err
	case env.DryRun && (several != nil || path == Standard):
		return discard{}, nil
	case several != nil:
		return openTree(several, settings.File.Roll, saved, env)
	case path == Standard:
		return begin(stdout{stream{os.Stdout}}, path, true, env.Header)
	}
	return openSingle(ctx, path, env)
}

// begin adds the compression that the path asks for, and writes the header if the output is empty.
func begin(output connector.Appender, path string, empty bool, header []byte) (connector.Sink, error) {
	if c := compressionOf(path); c != nil {
		output = &packed{Appender: output, compression: c, empty: empty}
	}
	if empty && len(header) > 0 {
		if err := output.Append(header); err != nil {
			return nil, errors.Join(err, output.Close())
		}
	}
	return output, nil
}

func openSingle(ctx context.Context, path string, env connector.SinkEnv) (connector.Sink, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.Mode().IsRegular():
		if env.DryRun {
			return discard{}, checkOutput(path, env)
		}
		return openOutput(path, env)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name a file in it", path)
	case env.DryRun:
		return discard{}, nil
	default:
		return openStream(ctx, path, env.Header)
	}
}

// A stream is an output that cannot take back what it was given, such as a device or a pipe.
type stream struct{ file *os.File }

// openStream gives up when ctx is done, since a named pipe opens only once it has a reader.
func openStream(ctx context.Context, path string, header []byte) (connector.Sink, error) {
	var file *os.File
	opened := make(chan error)
	go func() {
		var err error
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
		select {
		case opened <- err:
		case <-ctx.Done():
			file.Close()
		}
	}()
	select {
	case err := <-opened:
		if err != nil {
			return nil, err
		}
		return begin(stream{file}, path, true, header)
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for a reader of %s: %w", path, ctx.Err())
	}
}

func (s stream) Append(lines []byte) error {
	_, err := s.file.Write(lines)
	return err
}

func (stream) Position() []byte { return nil }
func (stream) Sync() error      { return nil }
func (s stream) Close() error   { return s.file.Close() }

// stdout may be shared by several sinks: an os.File does not interleave writes.
type stdout struct{ stream }

func (stdout) Close() error { return nil }

// discard is what a dry run opens.
type discard struct{ stdout }

func (discard) Append([]byte) error { return nil }
