package joins

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// This file and process_test.go are the rules, written as plainly as possible and with none of the runtime's code. Times are milliseconds.

// A row is an event with the watermark that it meets, and its rank among those that meet the same.
type row struct {
	Event
	w, rank int64
	right   bool
}

const never = 1 << 60

type log struct {
	source string
	events []Event
	bound  int64
	w      int64
}

// readAll always takes the next event from the partition with the lowest watermark. It also returns each source's last watermark.
func readAll(logs []log) (rows map[string][]row, last map[string]int64) {
	rows, last = map[string][]row{}, map[string]int64{"a": -never, "b": -never}
	for rank := int64(0); ; rank++ {
		if logs = slices.DeleteFunc(logs, func(l log) bool { return len(l.events) == 0 }); len(logs) == 0 {
			return rows, last
		}
		next := &logs[0]
		for i := range logs {
			if logs[i].w < next.w {
				next = &logs[i]
			}
		}
		e := next.events[0]
		rows[next.source] = append(rows[next.source], row{Event: e, w: next.w, rank: rank})
		next.events, next.w = next.events[1:], max(next.w, e.T-next.bound)
		last[next.source] = max(last[next.source], next.w)
	}
}

func union(inputs ...[]row) []row {
	rows := slices.Concat(inputs...)
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.w, b.w), cmp.Compare(a.rank, b.rank)) })
	return rows
}

func changed(rows []row, change func(*row)) []row {
	rows = slices.Clone(rows)
	for i := range rows {
		change(&rows[i])
	}
	return rows
}

func delayed(rows []row, by int64) []row { return changed(rows, func(r *row) { r.w -= by }) }

func sides(left, right []row) []row {
	return union(changed(right, func(r *row) { r.right = true }), left)
}

// A keyer gives a row's key, or nothing if it equals no other.
type keyer func(row) []any

func byKey(r row) []any { return []any{r.Key} }

func byN(r row) []any {
	if r.N == nil {
		return nil
	}
	return []any{*r.N}
}

func byBoth(r row) []any {
	if r.N == nil {
		return nil
	}
	return []any{r.Key, *r.N}
}

func groups(rows []row, key keyer) map[string][]row {
	found := map[string][]row{}
	for i, r := range rows {
		name := fmt.Sprint(i)
		if k := key(r); k != nil {
			name = fmt.Sprintf("%#v", k)
		}
		found[name] = append(found[name], r)
	}
	return found
}

// A match is a row of a join, at the place of what made it.
type match struct {
	left, right *Event
	t, w, rank  int64
}

func matchOf(r row, partner *row) match {
	m := match{left: &r.Event, t: r.T, w: r.w, rank: r.rank}
	if partner != nil {
		m.right, m.t = &partner.Event, max(r.T, partner.T)
	}
	if r.right {
		m.left, m.right = m.right, m.left
	}
	return m
}

type reader struct {
	batch bool
	want  map[string][]byte
}

func (m reader) onTime(stream string, rows []row) (kept []row) {
	var late []Event
	for _, r := range rows {
		if r.T < r.w && !m.batch {
			late = append(late, r.Event)
		} else {
			kept = append(kept, r)
		}
	}
	m.want[stream+"_late"] = lines(late)
	return kept
}

func (m reader) interval(stream string, rows []row, key keyer, lo, hi int64, kind string) (matches []match) {
	for _, group := range groups(m.onTime(stream, rows), key) {
		for i, r := range group {
			from, to, outer := r.T+lo, r.T+hi, kind == "left"
			if r.right {
				from, to, outer = r.T-hi, r.T-lo, kind == "right"
			}
			alone, first := true, len(matches)
			for j, other := range group {
				if other.right != r.right && from <= other.T && other.T <= to {
					if alone = false; j < i {
						matches = append(matches, matchOf(r, &other))
					}
				}
			}
			slices.SortStableFunc(matches[first:], func(a, b match) int { return cmp.Compare(a.t, b.t) })
			if alone && (outer || kind == "full") {
				if to >= r.w || m.batch { // it waits until the watermark has passed the last time that a partner can have
					r.w, r.rank = to, never
				}
				matches = append(matches, matchOf(r, nil))
			}
		}
	}
	return matches
}

func expiring(rows []row, key keyer, ttl int64) (matches []match) {
	for _, group := range groups(rows, key) {
		for i, r := range group {
			for _, other := range group[:i] {
				if other.right != r.right && r.w < max(other.T, other.w)+ttl {
					matches = append(matches, matchOf(r, &other))
				}
			}
		}
	}
	return matches
}

func (m reader) asOf(stream string, rows []row, key keyer, kind string) (matches []match) {
	for _, group := range groups(m.onTime(stream, rows), key) {
		for _, r := range group {
			var newest *row
			for i, other := range group {
				if other.right && other.T <= r.T && (newest == nil || other.T >= newest.T) {
					newest = &group[i]
				}
			}
			if !r.right && (newest != nil || kind == "left") {
				matches = append(matches, matchOf(r, newest))
			}
		}
	}
	return matches
}

func pairs(matches []match) []byte {
	var rows []Pair
	for _, m := range matches {
		p := Pair{T: m.t}
		if m.left != nil {
			p.Left = &m.left.ID
		}
		if m.right != nil {
			p.Right, p.Pad = &m.right.ID, new(checksum(m.right.Pad))
		}
		rows = append(rows, p)
	}
	return lines(rows)
}

func (m reader) tables(a, b []row, table map[string]Price) {
	var priced []match
	for _, r := range a {
		priced = append(priced, matchOf(r, nil))
		if price, ok := table[r.Key]; ok {
			priced[len(priced)-1].right = &Event{ID: price.ID, Pad: price.Pad}
		}
	}
	var known []Event
	for _, r := range b {
		if _, ok := table[r.Key]; ok {
			known = append(known, r.Event)
		}
	}
	m.want["priced"], m.want["known"] = pairs(priced), lines(known)
}

// asRows turns the rows of an inner or left join into the input of the next step.
func asRows(matches []match) (rows []row) {
	for _, m := range matches {
		e := Event{ID: -m.left.ID - cmp.Or(m.right, &Event{}).ID<<20, Key: m.left.Key, N: m.left.N, T: m.t}
		rows = append(rows, row{Event: e, w: m.w, rank: m.rank})
	}
	return union(rows)
}

func dedup(rows []row, ttl int64) (firsts []Tally) {
	expiry := map[string]int64{}
	for _, r := range rows {
		if at, ok := expiry[r.Key]; !ok || r.w >= at {
			firsts, expiry[r.Key] = append(firsts, Tally{r.Key, r.T, 1}), max(r.T, r.w)+ttl
		}
	}
	return firsts
}

func (m reader) afterOuterJoin(a, b []row) {
	const delay = 25
	outer, windows := asRows(m.interval("outer", sides(a, b), byKey, -10, delay, "left")), map[Tally]int64{}
	for _, r := range outer {
		windows[Tally{Key: r.Key, T: r.T - (r.T%50+50)%50 + 50}]++
	}
	var counts []Tally
	for window, n := range windows {
		counts = append(counts, Tally{window.Key, window.T, n})
	}
	mixed := delayed(union(b, outer), delay) // an event comes before the rows that it makes
	m.want["counts"], m.want["counts_late"], m.want["firsts"] = lines(counts), nil, lines(dedup(mixed, 30))
	m.want["second"] = pairs(m.interval("second", sides(mixed, delayed(a, delay)), byBoth, -15, 10, "full"))
}

func expected(logs []log, table map[string]Price, batch bool) map[string][]byte {
	m := reader{batch, map[string][]byte{}}
	read, last := readAll(logs)
	a, b := read["a"], read["b"]
	both, filtered := sides(a, b), slices.DeleteFunc(slices.Clone(a), func(r row) bool { return r.ID%10 == 0 })
	for stream, matches := range map[string][]match{
		"inner":        m.interval("inner", sides(filtered, b), byKey, -30, 50, "inner"),
		"later":        m.interval("later", both, byKey, 25, 60, "inner"),
		"earlier":      m.interval("earlier", both, byKey, -60, -25, "inner"),
		"left":         m.interval("left", both, byKey, 10, 40, "left"),
		"before":       m.interval("before", both, byKey, -40, -10, "left"),
		"right":        m.interval("right", both, byN, 0, 0, "right"),
		"full":         m.interval("full", both, byBoth, -700, 400, "full"),
		"self":         m.interval("self", sides(a, a), byKey, 0, 15, "full"),
		"expiring":     expiring(both, byKey, 40),
		"forever":      expiring(sides(a, changed(b, func(r *row) { r.N = new(r.ID % 200) })), byBoth, never),
		"newest":       m.asOf("newest", both, byKey, "left"),
		"newest_inner": m.asOf("newest_inner", both, byN, "inner"),
	} {
		m.want[stream] = pairs(matches)
	}
	m.tables(a, b, table)
	m.afterOuterJoin(a, b)
	m.want["earliest"] = lines(dedup(asRows(m.interval("ordered", both, byKey, 10, 40, "inner")), 30))

	end := max(last["a"], last["b"])
	m.want["timed"] = lines(process(inTimeOrder(m.onTime("timed", union(a, b))), 60, end))
	m.want["arrived"] = lines(process(union(a, b), 45, end))
	m.want["lasting"] = lines(slices.DeleteFunc(process(b, never, last["b"]), func(c Call) bool { return c.ID%3 == 1 }))
	return m.want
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
