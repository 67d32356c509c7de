package model

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
)

// This file is the rule for time, written as plainly as possible and with none of the runtime's code. Times are milliseconds.

// A row is an event in the reading order, with its time and the watermark that it meets.
type row struct {
	Event
	w int64
}

const minusInfinity = math.MinInt64

type log struct {
	events []Event
	bound  int64
	w      int64
}

// readAll always takes the next event from the partition with the lowest watermark.
func readAll(logs []log) (rows []row) {
	for {
		logs = slices.DeleteFunc(logs, func(l log) bool { return len(l.events) == 0 })
		if len(logs) == 0 {
			return rows
		}
		next := &logs[0]
		for i := range logs {
			if logs[i].w < next.w {
				next = &logs[i]
			}
		}
		e := next.events[0]
		rows = append(rows, row{e, next.w})
		next.events, next.w = next.events[1:], max(next.w, e.T-next.bound)
	}
}

func floorTo(t, size int64) int64 { return t - (t%size+size)%size }

type keyWindow struct {
	key string
	end int64
}

// A shape gives the ends of the windows that hold t.
type shape func(t int64) []int64

func sliding(size, every, offset int64) shape {
	return func(t int64) (ends []int64) {
		for start := floorTo(t-offset, every) + offset; start+size > t; start -= every {
			ends = append(ends, start+size)
		}
		return ends
	}
}

func tumbling(size int64) shape { return sliding(size, size, 0) }

func cumulative(size, every int64) shape {
	return func(t int64) (ends []int64) {
		for end := floorTo(t, size) + size; end > t; end -= every {
			ends = append(ends, end)
		}
		return ends
	}
}

func fixed(rows []row, windows shape, lateness int64) (totals []Total, late []row) {
	groups := map[keyWindow][]row{}
	for _, r := range rows {
		open := slices.DeleteFunc(windows(r.T), func(end int64) bool { return r.w >= end+lateness })
		if len(open) == 0 {
			late = append(late, r)
		}
		for _, end := range open {
			groups[keyWindow{r.Key, end}] = append(groups[keyWindow{r.Key, end}], r)
		}
	}
	for at, group := range groups {
		totals = append(totals, total(at, group))
	}
	return totals, late
}

func sessions(rows []row, gap, lateness int64) (totals []Total, late []row) {
	type session struct {
		keyWindow
		start   int64
		members []int
	}
	var all []session
	for i, r := range rows {
		own := session{keyWindow{r.Key, r.T + gap}, r.T, []int{i}}
		merged := own
		rest := slices.DeleteFunc(slices.Clone(all), func(s session) bool {
			joins := s.key == r.Key && r.w < s.end+lateness && s.start <= own.end && own.start <= s.end
			if joins {
				merged = session{keyWindow{r.Key, max(merged.end, s.end)}, min(merged.start, s.start), slices.Concat(merged.members, s.members)}
			}
			return joins
		})
		if r.w >= merged.end+lateness {
			late = append(late, r)
		} else {
			all = slices.Concat(rest, []session{merged})
		}
	}
	for _, s := range all {
		var group []row
		for _, i := range slices.Sorted(slices.Values(s.members)) {
			group = append(group, rows[i])
		}
		totals = append(totals, total(s.keyWindow, group))
	}
	return totals, late
}

func dedup(rows []row, ttl int64) (firsts []row) {
	expiry := map[[2]string]int64{}
	for _, r := range rows {
		if at, ok := expiry[[2]string{r.Key, r.Tag}]; !ok || r.w >= at {
			firsts, expiry[[2]string{r.Key, r.Tag}] = append(firsts, r), max(r.T, r.w)+ttl
		}
	}
	return firsts
}

func running(rows []row, ttl int64) (totals []Total) {
	expiry, groups := map[string]int64{}, map[string][]row{}
	for _, r := range rows {
		if at, ok := expiry[r.Key]; !ok || r.w >= at {
			groups[r.Key], expiry[r.Key] = nil, minusInfinity
		}
		groups[r.Key], expiry[r.Key] = append(groups[r.Key], r), max(expiry[r.Key], max(r.T, r.w)+ttl)
		totals = append(totals, total(keyWindow{r.Key, r.T}, groups[r.Key]))
	}
	return totals
}

func top(totals []Total, n int) (ranked []Ranked) {
	sum := func(t Total) int64 { return *cmp.Or(t.N, new(int64(minusInfinity))) }
	slices.SortFunc(totals, func(a, b Total) int { return cmp.Or(cmp.Compare(sum(b), sum(a)), cmp.Compare(a.Key, b.Key)) })
	places := map[keyWindow]int{}
	for _, t := range totals {
		if places[keyWindow{t.First, t.End}]++; places[keyWindow{t.First, t.End}] <= n {
			ranked = append(ranked, Ranked{t, places[keyWindow{t.First, t.End}]})
		}
	}
	return ranked
}

func total(at keyWindow, group []row) Total {
	group = slices.Clone(group)
	slices.SortStableFunc(group, func(a, b row) int { return cmp.Compare(a.T, b.T) })
	t := Total{Key: at.key, End: at.end, Count: int64(len(group)), First: group[0].Tag, Tag: group[len(group)-1].Tag}
	tags := map[string]bool{}
	for _, r := range group {
		tags[r.Tag] = true
		if r.N != nil {
			t.N = new(*cmp.Or(t.N, new(int64)) + *r.N)
		}
	}
	t.Tags = int64(len(tags))
	return t
}

// asRows turns a window's rows into the input of the next, to which they are never late.
func asRows(totals []Total) (rows []row) {
	for _, t := range totals {
		rows = append(rows, row{Event{Key: t.Key, Tag: t.Tag, N: t.N, T: t.End - 1}, minusInfinity})
	}
	return rows
}

// keys are those of the updating streams that go to files.
var keys = map[string][]string{"steps": {"key", "end"}, "best": {"first", "rank", "end"}}

func expected(logs []log, batch bool) map[string][]byte {
	var grace int64
	if batch {
		grace = 1 << 40
	}
	rows := slices.DeleteFunc(readAll(logs), func(r row) bool { return r.Skip })
	want := map[string][]byte{"running": lines(running(rows, 50)), "firsts": lines(dedup(rows, 150))}
	latest := map[string]Latest{}
	for _, r := range rows {
		latest[r.Key] = Latest{r.Key, r.ID}
	}
	want["latest"] = lines(slices.Collect(maps.Values(latest)))
	into := func(sink string) func([]Total, []row) []Total {
		return func(totals []Total, late []row) []Total {
			want[sink], want[sink+"_late"] = lines(totals), lines(late)
			return totals
		}
	}
	totals, late := fixed(rows, tumbling(100), grace)
	want["totals"], want["late"] = lines(totals), lines(late)
	into("rollup")(fixed(asRows(totals), tumbling(250), grace))
	into("stragglers")(fixed(late, tumbling(1000), grace))
	into("slides")(fixed(rows, sliding(450, 100, 30), grace))
	into("steps")(fixed(rows, cumulative(400, 50), grace))
	into("visits")(sessions(rows, 40, grace))
	into("merged")(sessions(rows, 40, 60+grace))
	into("recount")(sessions(dedup(rows, 150), 90, grace))
	revised := into("revised")(fixed(rows, sliding(300, 50, 0), 70+grace))
	want["revised"] = lines(slices.DeleteFunc(revised, func(t Total) bool { return t.Count%3 == 0 }))
	best := into("best")(fixed(rows, tumbling(200), 100+grace))
	want["best"] = lines(top(best, 2))
	return want
}

func lines[T any](rows []T) (text []byte) {
	for _, r := range rows {
		line, err := json.Marshal(r)
		if err != nil {
			panic(err)
		}
		text = append(append(text, line...), '\n')
	}
	return text
}
