package file

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/streamgen/streamgen/runtime/internal/wake"
)

// aheadBytes is how much of a file with a seat is read at a time, once less than that is left.
const aheadBytes = 2 * chunkBytes

var chunks = sync.Pool{New: func() any { return new([chunkBytes]byte) }}

// A crew reads ahead for the files of one source that must be unpacked or downloaded.
type crew struct {
	ctx     context.Context
	stop    func()
	working sync.WaitGroup
	queue   chan *ahead   // has room for all
	turns   chan struct{} // limits how many files catch up with a checkpoint at once
	spill   spill
}

func newCrew(ctx context.Context, size, files int) *crew {
	c := &crew{queue: make(chan *ahead, files), turns: make(chan struct{}, size)}
	c.ctx, c.stop = context.WithCancel(context.WithoutCancel(ctx))
	for range min(size, files) {
		c.working.Go(func() {
			for c.ctx.Err() == nil {
				select {
				case a := <-c.queue:
					a.fill()
				case <-c.ctx.Done():
				}
			}
		})
	}
	return c
}

func (c *crew) close() error {
	c.stop()
	c.working.Wait()
	return c.spill.close()
}

// An ahead is a file's text, whose Read never waits. What is read ahead of a file with a seat stays in memory.
// One without a seat is closed after each turn, and its text waits in the spill.
type ahead struct {
	crew    *crew
	open    func(offset int64) (io.ReadCloser, error)
	seeks   bool  // opening costs the same at any offset
	glance  int64 // how much the first turn reads without a seat
	wake    func()
	arrived wake.Signal

	// These are the crew's while asked is set.
	seat    seat
	stream  io.ReadCloser
	fetched int64

	mu             sync.Mutex
	blocks         []block
	left, lowWater int64
	asked, starved bool
	err            error // follows the blocks
}

// A block is the unread part of a chunk.
type block struct {
	memory     *[chunkBytes]byte // nil if it is in the spill
	at         int64
	start, end int
}

func (a *ahead) Read(into []byte) (n int, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case len(a.blocks) > 0:
		n, err = a.pop(into)
	case a.err != nil:
		return 0, a.err
	default:
		a.starved, err = true, errNothingYet
	}
	a.askIfLow()
	return n, err
}

func (a *ahead) askIfLow() {
	if !a.asked && a.err == nil && a.left <= a.lowWater {
		a.asked = true
		a.crew.queue <- a
	}
}

func (a *ahead) pop(into []byte) (n int, err error) {
	b := &a.blocks[0]
	if into = into[:min(len(into), b.end-b.start)]; b.memory != nil {
		n = copy(into, b.memory[b.start:])
	} else {
		n, err = a.crew.spill.file.ReadAt(into, b.at+int64(b.start))
	}
	if b.start, a.left = b.start+n, a.left-int64(n); b.start == b.end {
		a.drop()
	}
	return n, err
}

func (a *ahead) drop() {
	if b := a.blocks[0]; b.memory != nil {
		chunks.Put(b.memory)
	} else {
		a.crew.spill.release(b.at)
	}
	a.blocks[0], a.blocks = block{}, a.blocks[1:]
}

// fill is one turn with the crew.
func (a *ahead) fill() {
	var err error
	if a.stream == nil {
		if a.stream, err = a.open(a.fetched); err == nil {
			a.seat.take()
		}
	}
	amount, lowWater := a.plan()
	for end := a.fetched + amount; a.fetched < end && err == nil; {
		err = a.fetch(int(min(end-a.fetched, chunkBytes)))
	}
	if err != nil || !a.seat.held {
		_ = a.closeStream() // it was only read
	}
	a.publish(func() { a.asked, a.lowWater, a.err = false, lowWater, err })
}

func (a *ahead) plan() (amount, lowWater int64) {
	switch {
	case a.seat.held:
		return aheadBytes, aheadBytes
	case a.fetched == 0:
		amount = a.glance
	case a.seeks:
		amount = 2 * aheadBytes
	default: // it has just been unpacked from its start again; doubling keeps the sum of that linear
		amount = max(a.fetched, 2*aheadBytes)
	}
	return amount, min(amount/4, aheadBytes)
}

func (a *ahead) fetch(size int) (err error) {
	b := block{memory: chunks.Get().(*[chunkBytes]byte)}
	for b.end < size && err == nil {
		var n int
		n, err = a.stream.Read(b.memory[b.end:size])
		b.end += n
	}
	if memory := b.memory; b.end == 0 || !a.seat.held {
		defer chunks.Put(memory)
		if b.end == 0 {
			return err
		}
		at, err := a.crew.spill.put(memory[:b.end])
		if err != nil {
			return err
		}
		b.memory, b.at = nil, at
	}
	a.fetched += int64(b.end)
	a.publish(func() { a.blocks, a.left = append(a.blocks, b), a.left+int64(b.end) })
	return err
}

func (a *ahead) publish(change func()) {
	a.mu.Lock()
	change()
	starved := a.starved
	a.starved = false
	a.mu.Unlock()
	if a.arrived.Raise(); starved {
		a.wake()
	}
}

// Close is for when the crew is not at work on the file: it has ended, or the crew has.
// Only now is the seat free, since it also stands for the text in memory.
func (a *ahead) Close() error {
	a.seat.leave()
	return a.closeStream()
}

func (a *ahead) closeStream() error {
	stream := a.stream
	if a.stream = nil; stream == nil {
		return nil
	}
	return stream.Close()
}

// patient reads an ahead by waiting for it.
type patient struct {
	ctx context.Context
	*ahead
}

func (p patient) Read(into []byte) (int, error) {
	for {
		if n, err := p.ahead.Read(into); !errors.Is(err, errNothingYet) {
			return n, err
		}
		if !p.arrived.Wait(p.ctx) {
			return 0, p.ctx.Err()
		}
	}
}

func (p patient) rewind() error {
	for p.mu.Lock(); p.asked; p.mu.Lock() {
		if p.mu.Unlock(); !p.arrived.Wait(p.ctx) {
			return p.ctx.Err()
		}
	}
	defer p.mu.Unlock()
	for len(p.blocks) > 0 {
		p.drop()
	}
	p.fetched, p.left, p.err = 0, 0, nil
	return p.Close()
}
