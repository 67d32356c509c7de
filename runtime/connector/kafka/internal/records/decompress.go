package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// maxPlainBytes bounds what one batch may decompress to.
const maxPlainBytes = 128 << 20

var errTooLarge = fmt.Errorf("it expands to more than %d MiB", maxPlainBytes>>20)

// codecs are listed by their number in a batch's attributes. Each appends to dst.
var codecs = [codecBits + 1]struct {
	name       string
	decompress func(dst, src []byte) ([]byte, error)
}{1: {"gzip", appendGzip}, 2: {"snappy", appendSnappy}, 3: {"lz4", appendLZ4}, 4: {"zstd", appendZstd}}

func decompress(number byte, dst, src []byte) ([]byte, error) {
	codec := &codecs[number]
	if codec.decompress == nil {
		return nil, fmt.Errorf("the record batch uses the unknown compression codec %d", number)
	}
	dst, err := codec.decompress(dst, src)
	if err != nil {
		return nil, fmt.Errorf("cannot decompress the %s record batch: %w", codec.name, err)
	}
	return dst, nil
}

// grow makes room after dst, about as much again as it has.
func grow(dst []byte) []byte { return slices.Grow(dst, 2*cap(dst)-len(dst)+4096) }

type gunzipper struct {
	src bytes.Reader
	gzip.Reader
}

var gunzippers = make(chan *gunzipper, runtime.GOMAXPROCS(0))

func appendGzip(dst, src []byte) ([]byte, error) {
	var z *gunzipper
	select {
	case z = <-gunzippers:
	default:
		z = new(gunzipper)
	}
	z.src.Reset(src)
	err := z.Reset(&z.src)
	for limit := len(dst) + maxPlainBytes; err == nil; {
		if len(dst) == cap(dst) {
			dst = grow(dst)
		}
		var n int
		n, err = z.Read(dst[len(dst):min(cap(dst), limit+1)])
		if dst = dst[:len(dst)+n]; len(dst) > limit {
			return nil, errTooLarge
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	z.src.Reset(nil)
	select {
	case gunzippers <- z:
	default:
	}
	return dst, nil
}

// The Java client frames snappy blocks, after this magic and two version numbers. Others send one bare block.
const (
	xerialMagic       = "\x82SNAPPY\x00"
	xerialHeaderBytes = 16
)

func appendSnappy(dst, src []byte) ([]byte, error) {
	limit := len(dst) + maxPlainBytes
	if len(src) < xerialHeaderBytes || string(src[:len(xerialMagic)]) != xerialMagic {
		return appendSnappyBlock(dst, src, limit)
	}
	for src = src[xerialHeaderBytes:]; len(src) > 0; {
		if len(src) < 4 || int64(binary.BigEndian.Uint32(src)) > int64(len(src)-4) {
			return nil, io.ErrUnexpectedEOF
		}
		end := 4 + int(binary.BigEndian.Uint32(src))
		var err error
		if dst, err = appendSnappyBlock(dst, src[4:end], limit); err != nil {
			return nil, err
		}
		src = src[end:]
	}
	return dst, nil
}

func appendSnappyBlock(dst, block []byte, limit int) ([]byte, error) {
	size, err := s2.DecodedLen(block)
	if err != nil {
		return nil, err
	}
	if size > limit-len(dst) {
		return nil, errTooLarge
	}
	dst = slices.Grow(dst, size)
	_, err = s2.Decode(dst[len(dst):len(dst)+size], block)
	return dst[:len(dst)+size], err
}

// The LZ4 frame format.
const (
	lz4Magic           = 0x184d2204
	lz4HeaderBytes     = 7
	lz4ContentChecksum = 1 << 2
	lz4ContentSize     = 1 << 3
	lz4BlockChecksum   = 1 << 4
	lz4Independent     = 1 << 5
	lz4Stored          = 1 << 31
)

// appendLZ4 walks the frames itself, since lz4.Reader would copy each block twice and repeat the batch's checksum.
func appendLZ4(dst, src []byte) ([]byte, error) {
	for limit := len(dst) + maxPlainBytes; len(src) > 0; {
		if len(src) < lz4HeaderBytes || binary.LittleEndian.Uint32(src) != lz4Magic {
			return nil, lz4.ErrInvalidFrame
		}
		flags, maxBlock, start := src[4], 1<<(8+2*(src[5]>>4&7)), len(dst)
		optional := func(flag byte, size int) int { return min(int(flags&flag), 1) * size }
		at := lz4HeaderBytes + optional(lz4ContentSize, 8)
		for {
			if at+4 > len(src) {
				return nil, io.ErrUnexpectedEOF
			}
			word := binary.LittleEndian.Uint32(src[at:])
			if at += 4; word == 0 {
				break
			}
			size := int(word &^ lz4Stored)
			if size > len(src)-at {
				return nil, io.ErrUnexpectedEOF
			}
			var err error
			switch block := src[at : at+size]; {
			case word&lz4Stored != 0:
				dst = append(dst, block...)
			case flags&lz4Independent != 0:
				dst, err = appendLZ4Block(dst, block, nil, maxBlock)
			default:
				dst, err = appendLZ4Block(dst, block, dst[start:], maxBlock)
			}
			if err != nil {
				return nil, err
			}
			if len(dst) > limit {
				return nil, errTooLarge
			}
			at += size + optional(lz4BlockChecksum, 4)
		}
		src = src[min(at+optional(lz4ContentChecksum, 4), len(src)):]
	}
	return dst, nil
}

// appendLZ4Block grows dst until the block fits: its size is not stored, and maxBlock may be far above it.
func appendLZ4Block(dst, block, history []byte, maxBlock int) ([]byte, error) {
	dst = slices.Grow(dst, 2*len(block)) // and never nil, on which the library's assembly faults
	for {
		room := dst[len(dst):min(cap(dst), len(dst)+maxBlock)]
		n, err := lz4.UncompressBlockWithDict(block, room, history)
		if err == nil || len(room) == maxBlock {
			return dst[:len(dst)+n], err
		}
		dst = grow(dst)
	}
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxPlainBytes), zstd.IgnoreChecksum(true))
})

func appendZstd(dst, src []byte) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	// The decoder would size a buffer exactly, and so again for each larger batch.
	dst, err = decoder.DecodeAll(src, slices.Grow(dst, 4*len(src)))
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return nil, errTooLarge
	}
	return dst, err
}
