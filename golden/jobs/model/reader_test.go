package model

import (
	"cmp"
	"encoding/json"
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

func tumble(rows []row, size int64, batch bool) (totals []Total, late []row) {
	groups := map[keyWindow][]row{}
	for _, r := range rows {
		if end := floorTo(r.T, size) + size; r.w >= end && !batch {
			late = append(late, r)
		} else {
			groups[keyWindow{r.Key, end}] = append(groups[keyWindow{r.Key, end}], r)
		}
	}
	for at, group := range groups {
		totals = append(totals, total(at, group))
	}
	return totals, late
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

func expected(logs []log, batch bool) map[string][]byte {
	rows := slices.DeleteFunc(readAll(logs), func(r row) bool { return r.Skip })
	totals, late := tumble(rows, 100, batch)
	rollup, _ := tumble(asRows(totals), 250, batch)
	stragglers, _ := tumble(late, 1000, batch)
	return map[string][]byte{"totals": lines(totals), "late": lines(late), "rollup": lines(rollup), "stragglers": lines(stragglers)}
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
