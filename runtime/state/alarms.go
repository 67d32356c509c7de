package state

import "github.com/streamgen/streamgen/runtime/eventtime"

// Alarms hold one time for each entry of a Table, by its index, and find those that are due.
//
// They are a tree of lower bounds rather than a heap. Putting an alarm off, which most events do,
// is one store, and a stale bound costs one look at its few entries when it comes up.
type Alarms struct {
	levels [][]eventtime.Time // the alarms, then the bounds of each fanOut of the level below
}

const fanOut = 16

// Set sets an entry's alarm. The index is at most one past the last.
func (a *Alarms) Set(index int, at eventtime.Time) {
	for level := 0; ; level, index = level+1, index/fanOut {
		if level == len(a.levels) {
			a.levels = append(a.levels, nil)
			if level > 0 { // the tree grows a new root
				at = min(at, a.levels[level-1][0])
			}
		}
		switch times := a.levels[level]; {
		case index == len(times):
			a.levels[level] = append(times, at)
		case level == 0 || at < times[index]: // an alarm is stored without loading it, which would wait for memory
			times[index] = at
		default:
			return
		}
		if level == len(a.levels)-1 && len(a.levels[level]) == 1 {
			return
		}
	}
}

// Delete follows Table.Delete.
func (a *Alarms) Delete(index int) {
	last := len(a.levels[0]) - 1
	a.Set(index, a.levels[0][last])
	for level, n := 0, last; level < len(a.levels); level, n = level+1, (n+fanOut-1)/fanOut {
		if times := a.levels[level][:n]; cap(times) > 1024 && n < cap(times)/8 {
			a.levels[level] = append(make([]eventtime.Time, 0, 2*n), times...)
		} else {
			a.levels[level] = times
		}
	}
}

// Ring calls ring for each entry whose alarm is at w or earlier, from the last to the first, until that returns false.
// ring must put the alarm off or delete the entry. Ring reports whether it got through them all.
func (a *Alarms) Ring(w eventtime.Time, ring func(index int) bool) bool {
	return len(a.levels) == 0 || a.ring(len(a.levels)-1, 0, w, ring)
}

func (a *Alarms) ring(level, block int, w eventtime.Time, ring func(int) bool) bool {
	first := block * fanOut
	for i := min(first+fanOut, len(a.levels[level])) - 1; i >= first; i-- {
		if a.levels[level][i] > w {
			continue
		}
		if level == 0 && !ring(i) || level > 0 && !a.ring(level-1, i, w, ring) {
			return false
		}
	}
	if level+1 < len(a.levels) && block < len(a.levels[level+1]) {
		least := eventtime.Max
		for _, at := range a.levels[level][first:min(first+fanOut, len(a.levels[level]))] {
			least = min(least, at)
		}
		a.levels[level+1][block] = least
	}
	return true
}
