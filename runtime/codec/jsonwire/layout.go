package jsonwire

import (
	"math"
	"math/bits"
	"strings"
)

// Values of Member.Field that are not the index of a field.
const (
	End     = -1 // the object is over, or the record has failed
	unknown = -2
)

const (
	headBytes    = 24      // of a member, compared by words
	maxMembers   = 512     // that a Layout learns
	maxLearned   = 256     // bytes in a member that is learned
	relearnAfter = 1 << 18 // members that a full Layout could not learn
	promoteEvery = 128     // wrong predictions
	bucketBits   = 7
)

// A Member is the text between two values of an object, such as `, "name": `.
// The first includes the opening brace, and the last is the closing one.
type Member struct {
	head, mask [headBytes / 8]uint64
	size       int     // len(text); huge if head is not all of it
	next       *Member // what is expected after this member's value; never nil
	Field      int     // an index into the fields given to Start, End, or another negative number
	floor      byte    // the least byte that may follow text, which rules out more white space
	op         op
	offset     uintptr // of a plain field
	bit        uint64  // of a plain field

	opens   bool
	misses  uint32
	text    string
	name    string
	sibling *Member // in its bucket
	layout  *Layout
}

// nothing matches no text, and ends any object.
var nothing = Member{size: math.MaxInt32, Field: End}

// A Layout learns how producers write the objects of one struct. Once it has, reading a member's
// name, punctuation and spacing is one comparison. Its zero value is ready to use.
type Layout struct {
	start     *Member // stands before the first member
	fields    Fields
	buckets   [1 << bucketBits]*Member
	learned   int
	unlearned int
	spare     Member // stands for a member that is not learned
}

// Start returns what to pass to Next for the first member of an object with the given fields.
func (l *Layout) Start(fields Fields) *Member {
	if l.start == nil {
		l.start, l.fields = &Member{next: &nothing, layout: l}, fields
	}
	return l.start
}

func (r *Reader) unpredicted(prev *Member, i int) (*Member, int) {
	if i > len(r.text) {
		return &nothing, r.failIn(prev.name)
	}
	l := prev.layout
	opens := prev.text == ""
	bucket := &l.buckets[r.hash(i)]
	m := *bucket
	for m != nil && (m.opens != opens || !r.matches(m, i)) {
		m = m.sibling
	}
	if m == nil {
		name, field, end := r.member(i, opens)
		if end > len(r.text) {
			return &nothing, end
		}
		if field != End {
			if r.at(end) < ' ' { // it would never match, and so be learned again each time
				return &nothing, r.unexpected(end, "a value")
			}
			field = l.fields.find(name)
		}
		if m = l.learn(bucket, r.text[i:end], name, field, opens); m == &l.spare {
			return m, end
		}
	}
	// Predictions change seldom, so that the processor can learn where interleaved layouts part.
	if prev.misses%promoteEvery == 0 {
		prev.next = m
	}
	prev.misses++
	return m, i + len(m.text)
}

func (r *Reader) matches(m *Member, i int) bool {
	end := i + len(m.text)
	return end <= len(r.text) && m.differs(r.address(i)) == 0 && r.peek(end) >= m.floor &&
		(len(m.text) <= headBytes || r.text[i+headBytes:end] == m.text[headBytes:])
}

// hash picks a bucket by the member's first 16 bytes, as far as a colon or closing brace.
func (r *Reader) hash(i int) uint64 {
	first, second := r.word(i), r.word(i+8)
	stop1, stop2 := equal(first, ':')|equal(first, '}'), equal(second, ':')|equal(second, '}')
	first &= stop1 ^ (stop1 - 1)
	second &= stop2 ^ (stop2 - 1)
	if stop1 != 0 {
		second = 0
	}
	return (first ^ bits.RotateLeft64(second, 29)) * 0x9e3779b97f4a7c15 >> (64 - bucketBits)
}

func (l *Layout) learn(bucket **Member, text, name string, field int, opens bool) *Member {
	if l.learned == maxMembers {
		if l.unlearned++; l.unlearned == relearnAfter {
			// Producers change, so make room for the names in use now.
			*l = Layout{fields: l.fields}
			return l.useSpare(text, name, field)
		}
	}
	if l.learned == maxMembers || len(text) > maxLearned {
		return l.useSpare(text, name, field)
	}
	l.learned++
	m := &Member{
		size: len(text), next: &nothing, Field: field, opens: opens,
		text: strings.Clone(text), name: strings.Clone(name), sibling: *bucket, layout: l,
	}
	for at, c := range []byte(text[:min(len(text), headBytes)]) {
		m.head[at/8] |= uint64(c) << (at % 8 * 8)
	}
	m.mask = [...]uint64{lowBytes(len(text)), lowBytes(len(text) - 8), lowBytes(len(text) - 16)}
	if len(text) > headBytes {
		m.size = nothing.size
	}
	if field != End {
		m.floor = ' ' + 1
	}
	if field >= 0 {
		m.op, m.offset, m.bit = l.fields[field].op, l.fields[field].offset, 1<<field
	} else if field == unknown {
		m.op = opSkip
	}
	*bucket = m
	return m
}

func (l *Layout) useSpare(text, name string, field int) *Member {
	l.spare = Member{next: &nothing, Field: field, text: text, name: name, layout: l}
	return &l.spare
}

// lowBytes masks the first n bytes of a word.
func lowBytes(n int) uint64 { return 1<<(8*max(n, 0)) - 1 }
