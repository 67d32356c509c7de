package jsonwire

const (
	maxWidth    = 16
	missCost    = 4    // hits that make up for a wrong guess
	maxCredit   = 64   // so that a change of width is noticed soon
	restingTime = 2048 // values read without guessing, after guesses have failed
)

// A width guesses the length of a member's values. That of an id or a timestamp seldom changes,
// and a guess lets the processor start on the next member while it is still checking this one.
type width struct {
	bytes  int // 0 while there is no guess
	mask   [maxWidth / 8]uint64
	credit int
}

func (w *width) hit() { w.credit++ }

// miss notes a value of n bytes that was not guessed.
func (w *width) miss(n int) {
	if w.credit++; w.credit > 0 {
		w.reconsider(n)
	}
}

// reconsider stays out of line so that miss, which runs far more often, is inlined.
//
//go:noinline
func (w *width) reconsider(n int) {
	switch {
	case w.bytes == 0 && 0 < n && n <= maxWidth:
		*w = width{bytes: n, mask: [...]uint64{lowBytes(n), lowBytes(n - 8)}, credit: 2 * missCost}
	case w.credit > missCost+1:
		w.credit = min(w.credit, maxCredit) - missCost - 1
	default:
		*w = width{credit: -restingTime}
	}
}

// lowBytes masks the first n bytes of a word.
func lowBytes(n int) uint64 { return 1<<(8*max(n, 0)) - 1 }
