package file

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A compression is known by the ending of a file's name. Pieces that are packed one by one make a valid file together.
type compression struct {
	name     string
	weight   int64 // of a seat
	decoders sync.Pool
	encoders sync.Pool
}

type decoder interface {
	io.Reader
	Reset(io.Reader) error
}

type encoder interface {
	io.WriteCloser
	Reset(io.Writer)
}

// zstdWindow is the most memory that a frame may ask for, as in the zstd command.
const zstdWindow = 128 << 20

// The constructors fail only for bad options.
var compressions = map[string]*compression{
	".gz": {
		name: "gzip", weight: 1,
		decoders: sync.Pool{New: func() any { return new(gzip.Reader) }},
		encoders: sync.Pool{New: func() any { return gzip.NewWriter(nil) }},
	},
	".zst": {
		name: "zstd", weight: 8,
		decoders: sync.Pool{New: func() any {
			d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow))
			return zstdDecoder{d}
		}},
		encoders: sync.Pool{New: func() any {
			e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(packBytes), zstd.WithZeroFrames(true))
			return e
		}},
	},
}

// compressionOf returns nil for a plain file.
func compressionOf(name string) *compression { return compressions[strings.ToLower(path.Ext(name))] }

// pack returns text as a whole member or frame, or as it is if there is no compression.
func (c *compression) pack(text []byte) ([]byte, error) {
	if c == nil {
		return text, nil
	}
	var packed bytes.Buffer
	e := c.encoders.Get().(encoder)
	defer c.encoders.Put(e)
	e.Reset(&packed)
	_, err := e.Write(text)
	err = errors.Join(err, e.Close())
	return packed.Bytes(), err
}

// A zstdDecoder mends the library's taking the first byte of a frame for the end of the file.
type zstdDecoder struct{ *zstd.Decoder }

func (d zstdDecoder) Reset(input io.Reader) error { return d.Decoder.Reset(betweenFrames{input}) }

// betweenFrames may end only where a single byte is asked for, which is how the decoder looks for another frame.
type betweenFrames struct{ io.Reader }

func (b betweenFrames) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	if errors.Is(err, io.EOF) && len(into) > 1 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// An unpacker reads the text of a compressed file.
type unpacker struct {
	*compression
	packed  *stored
	decoder decoder
}

func (c *compression) unpack(packed *stored) (io.ReadCloser, error) {
	u := &unpacker{c, packed, c.decoders.Get().(decoder)}
	input := bufio.NewReaderSize(packed, 16<<10)
	_, err := input.Peek(1)
	if err == nil {
		err = u.decoder.Reset(input)
	}
	if err != nil {
		return nil, errors.Join(u.explain(err), u.Close())
	}
	return u, nil
}

func (u *unpacker) Read(into []byte) (int, error) {
	n, err := u.decoder.Read(into)
	if err != nil && (!errors.Is(err, io.EOF) || u.packed.failure != nil) {
		err = u.explain(err)
	}
	return n, err
}

func (u *unpacker) explain(err error) error {
	const fix = "Replace it with a sound copy, or leave it out"
	switch {
	case u.packed.failure != nil:
		return u.packed.failure
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s data is cut off, so records are missing. %s", u.name, fix)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errors.New("the zstd data is damaged, or needs a window of more than 128 MiB. Compress it again, without --long")
	}
	return fmt.Errorf("it is damaged, or is not %s as its name says (%w). %s", u.name, err, fix)
}

func (u *unpacker) Close() error {
	u.decoders.Put(u.decoder)
	return u.packed.Close()
}
