package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/streamgen/streamgen/runtime/codec/binwire"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/eventtime"
)

// letterVersion is a letter's first byte. Envelopes follow, of which the last holds the sender's news.
const letterVersion = 1

// An envelope holds a parcel for a step, or with no step the news.
type envelope struct {
	step    storedName
	layout  string
	content string
}

func (e *envelope) code(c *binwire.Coder) {
	binwire.String(c, &e.step)
	binwire.String(c, &e.layout)
	binwire.String(c, &e.content)
}

// mail is what a shard exchanges with the others. Its letters go out with its checkpoints, so none can be taken back.
type mail struct {
	savedMail
	box      connector.Mailbox
	letters  []binwire.Coder // for the next checkpoint, by shard
	bytes    int64           // of those
	scratch  binwire.Coder
	lastNews string
	greeting greeting
	closed   map[string]eventtime.Time // see closure
}

type savedMail struct {
	Position *connector.Position
	Sent     uint64   // the last checkpoint that had letters
	Received []uint64 // the same of each shard, as far as they have been read
	Closed   []map[string]eventtime.Time
}

func (r *Run) openMail(ctx context.Context, saved *savedMail) (err error) {
	n := r.Shard.Count
	m := &mail{letters: make([]binwire.Coder, n), savedMail: savedMail{Received: make([]uint64, n), Closed: make([]map[string]eventtime.Time, n)}}
	if saved != nil {
		m.savedMail = *saved
	}
	r.mail = m
	if r.greet(); !r.DryRun {
		m.box, err = r.Shard.Post.Mailbox(ctx, m.Position, r.workers[0].wakeup.Raise)
	}
	return err
}

func (m *mail) enclose(shard int, e envelope) {
	letter := &m.letters[shard]
	before := len(letter.Bytes)
	if before == 0 {
		letter.Bytes = append(letter.Bytes, letterVersion)
	}
	e.code(letter)
	m.bytes += int64(len(letter.Bytes) - before)
}

// export moves the parcels for other shards into their letters. It returns the mark to send, which a restart does not move back.
func (p *Port) export(mark Progress) Progress {
	r, own := p.worker.run, p.worker.seat()
	m := r.mail
	for shard := range p.outgoing {
		if shard == own {
			continue
		}
		q := &p.outgoing[shard]
		for _, parcel := range q.parcels {
			m.scratch.Bytes = m.scratch.Bytes[:0]
			p.operator.Export(parcel, shard, &m.scratch)
			fail(m.scratch.Err())
			m.enclose(shard, envelope{r.storedStep(p.link.Name), p.link.Layout, Text(m.scratch.Bytes)})
		}
		clear(q.parcels)
		*q = queue{parcels: q.parcels[:0]}
	}
	if sent := p.link.marks[own].Mark; mark.Mark.Before(sent) {
		mark.Mark = sent
	}
	if m.bytes > 0 || mark != p.link.marks[own] {
		r.haveRowsWait()
	}
	if m.bytes > r.outboxLimit && r.concurrent && !r.mustSave.Swap(true) {
		r.attention.Raise()
	}
	return mark
}

// seal adds the news to the letters, and returns them. If that is old and there are no parcels, there are none.
func (r *Run) seal() ([][]byte, error) {
	m := r.mail
	news, err := json.Marshal(r.news())
	if err != nil || m.bytes == 0 && string(news) == m.lastNews {
		return nil, err
	}
	letters := make([][]byte, len(m.letters))
	for shard := range letters {
		if shard != r.Shard.Number {
			m.enclose(shard, envelope{content: Text(news)})
			letters[shard], m.letters[shard].Bytes = m.letters[shard].Bytes, make([]byte, 0, len(m.letters[shard].Bytes))
		}
	}
	m.bytes, m.lastNews, m.Sent = 0, string(news), r.checkpoints
	return letters, nil
}

// readMail opens one letter, and reports whether there was one. While a step can take no more, letters wait in Kafka.
func (w *Worker) readMail() bool {
	r := w.run
	m := r.mail
	if m == nil || m.box == nil || r.fullQueues.Load() > 0 || slices.ContainsFunc(r.links, func(l *link) bool { return l.backlog.isFull() }) {
		return false
	}
	letter, err := m.box.Poll()
	if fail(err); letter == nil {
		return false
	}
	if letter.Checkpoint > m.Received[letter.From] {
		if err := w.open(letter); err != nil {
			fail(fmt.Errorf("a letter of shard %d in the internal topic: %w", letter.From, err))
		}
		m.Received[letter.From] = letter.Checkpoint
		r.changed.Store(true)
	}
	return true
}

func (w *Worker) open(letter *connector.Letter) error {
	if len(letter.Bytes) == 0 || letter.Bytes[0] != letterVersion {
		return fmt.Errorf("its format is not %d; run the release that wrote it", letterVersion)
	}
	c := binwire.Borrow(letter.Bytes[1:])
	for len(c.Bytes) > 0 {
		var e envelope
		if e.code(&c); c.Err() != nil {
			break
		} else if e.step == "" {
			var n news
			if err := json.Unmarshal([]byte(e.content), &n); err != nil {
				return err
			}
			w.run.hear(letter.From, &n)
		} else if l := w.run.addressee(e.step, e.layout); l != nil {
			p, content := w.ports[l.index], binwire.Read(bytesOf(e.content))
			p.enter()
			p.operator.Import(&content)
			c.Fail(content.Err())
		}
	}
	return c.Err()
}

// addressee returns the step that a letter means, or nil if that has since been removed or reset.
func (r *Run) addressee(step storedName, layout string) *link {
	for _, l := range r.links {
		if r.storedStep(l.Name) == step && (l.Layout == layout || slices.Contains(l.formerLayouts, layout)) {
			return l
		}
	}
	return nil
}
