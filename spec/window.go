package spec

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
	_ "time/tzdata" // zones are checked on machines without a zone database too

	"github.com/streamgen/streamgen/runtime/config"
)

// A Window groups events by time.
type Window struct {
	At       Text // the window key
	Kind     WindowKind
	Size     time.Duration // or a session's gap; for Months, the least that they can last
	Months   int
	Every    time.Duration
	Offset   time.Duration // with that of Monday for weeks
	Zone     string
	Lateness time.Duration
	Early    time.Duration
}

// A WindowKind is the key that gives a window's size.
type WindowKind string

// The kinds of window.
const (
	Tumbling   WindowKind = "tumbling"
	Sliding    WindowKind = "sliding"
	Cumulative WindowKind = "cumulative"
	Session    WindowKind = "session"
)

const day = 24 * time.Hour

// Step returns the least time between the ends of two windows of one key.
func (w *Window) Step() time.Duration {
	if w.Every > 0 {
		return w.Every
	}
	return w.Size
}

// FollowsWallClock reports whether the window stretches with its zone's daylight saving: days and what divides them do.
// Short and sliding ones keep their length.
func (w *Window) FollowsWallClock() bool {
	return w.Zone != "" && w.Kind != Session && (w.Size%day == 0 || w.Kind != Sliding && w.Size > time.Hour && day%w.Size == 0)
}

// SharesStarts reports whether two windows of one key may start together. Sliding ones do where a clock leaps forward.
func (w *Window) SharesStarts() bool {
	return w.Kind == Cumulative || w.Kind == Session || w.Kind == Sliding && w.FollowsWallClock() && w.Every < day
}

// windowKeys is a window as written.
type windowKeys struct {
	kind                                       Text
	size, every, offset, zone, lateness, early Text
}

var windowRules = []rule[windowKeys]{
	{string(Tumbling), "", (*parser).windowKind},
	{string(Sliding), "", (*parser).windowKind},
	{string(Cumulative), "", (*parser).windowKind},
	{string(Session), "", (*parser).windowKind},
	{"every", "", func(p *parser, k *windowKeys, e entry) { k.every = p.word(e, "a duration") }},
	{"offset", "", func(p *parser, k *windowKeys, e entry) { k.offset = p.word(e, "a duration") }},
	{"zone", "", func(p *parser, k *windowKeys, e entry) { k.zone = p.word(e, "a time zone") }},
	{"lateness", "", func(p *parser, k *windowKeys, e entry) { k.lateness = p.word(e, "a duration") }},
	{"early", "", func(p *parser, k *windowKeys, e entry) { k.early = p.word(e, "a duration") }},
}

func (p *parser) windowKind(k *windowKeys, e entry) {
	if k.kind.IsSet() {
		p.blameKey(e, "the window is already "+k.kind.Value, "keep one kind")
		return
	}
	k.kind, k.size = e.key, p.word(e, "a duration")
}

var (
	calendarSize      = regexp.MustCompile(`^([1-9]\d{0,2})(w|mo)$`)
	otherCalendarSize = regexp.MustCompile(`^\d+ ?(M|y|years?|months?)$`)
)

func (p *parser) window(e entry) *Window {
	var k windowKeys
	w, before := &Window{At: e.key}, len(p.mistakes)
	if readGroup(p, e, &k, windowRules, noSettings).broken {
		return w
	}
	if w.Kind = WindowKind(k.kind.Value); !k.kind.IsSet() {
		p.blameKey(e, "the window has no kind", "add tumbling: 1m, or sliding, cumulative or session")
		return w
	}
	w.Every, w.Offset, w.Early, w.Zone = p.length(k.every), p.duration(k.offset), p.length(k.early), k.zone.Value
	if w.Lateness = p.duration(k.lateness); w.Lateness < 0 {
		p.mistakes.Add(k.lateness.Mistake("lateness cannot be negative", "write "+config.DurationExample))
	}
	if _, err := time.LoadLocation(w.Zone); err != nil || w.Zone == "Local" {
		p.mistakes.Add(k.zone.Mistake(fmt.Sprintf("%q is not a known time zone", w.Zone), "name one of the IANA database, such as Europe/Berlin"))
	}
	calendar := calendarSize.FindStringSubmatch(k.size.Value)
	switch {
	case otherCalendarSize.MatchString(k.size.Value):
		p.mistakes.Add(k.size.Mistake(fmt.Sprintf("%q is not a window's size", k.size.Value), "for calendar months write 1mo, and for a year 12mo"))
	case calendar == nil:
		w.Size = p.length(k.size)
	case w.Kind != Tumbling:
		p.mistakes.Add(k.size.Mistake("only tumbling windows take calendar weeks and months", "write the length in days, as in 7d"))
	case calendar[2] == "mo":
		w.Months, _ = strconv.Atoi(calendar[1])
		w.Size = time.Duration(w.Months) * 28 * day
	default:
		weeks, _ := strconv.Atoi(calendar[1])
		w.Size = time.Duration(weeks) * 7 * day
	}
	if len(p.mistakes) == before {
		p.checkWindow(w, k)
	}
	if calendar != nil && calendar[2] == "w" {
		w.Offset += 4 * day // 1970 began on a Thursday
	}
	return w
}

// maxWindowsPerEvent bounds the rows that one event can make.
const maxWindowsPerEvent = 1_000_000

func (p *parser) checkWindow(w *Window, k windowKeys) {
	blame := func(t Text, cause, fix string) { p.mistakes.Add(t.Mistake(cause, fix)) }
	switch stepped := w.Kind == Sliding || w.Kind == Cumulative; {
	case stepped && w.Every == 0:
		blame(k.kind, fmt.Sprintf("a %s window needs every, the time between its ends", w.Kind), "add one, as in every: 1m")
	case !stepped && w.Every > 0:
		blame(k.every, fmt.Sprintf("a %s window has no every", w.Kind), "remove it, or make the window sliding or cumulative")
	case w.Every > w.Size:
		blame(k.every, "every is above the window's size, so some events would be in no window", "make it at most "+k.size.Value)
	case w.Kind == Cumulative && w.Size%w.Every != 0:
		blame(k.every, "every does not divide the window's size, so its last step would not end with it", "choose one that divides "+k.size.Value)
	case stepped && w.Size/w.Every > maxWindowsPerEvent:
		blame(k.every, "each event would be in over a million windows", "make every longer")
	case w.Kind == Session && k.offset.IsSet():
		blame(k.offset, "a session starts with its first event, so it has no offset", "remove it")
	case w.Offset.Abs() >= w.Size:
		blame(k.offset, "the offset is not below the window's size", "give what is left after whole windows")
	}
}
