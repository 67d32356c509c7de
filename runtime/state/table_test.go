package state

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

func randomKey(r *rand.Rand) string {
	key := []byte(strings.Repeat("\x00", r.IntN(40)))
	for range min(len(key), 2) {
		key[r.IntN(len(key))] = byte(r.IntN(4) * 85)
	}
	return string(key)
}

func TestTableAgreesWithAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var table, partial Table[int]
	want := map[string]int{}
	for range 30 {
		for range r.IntN(5000) {
			key := randomKey(r)
			*partial.AtText(key)++
			want[key]++
		}
		table.Merge(&partial, nil, func(into, from *int) { *into += *from })
		partial.Reset()
	}
	got := map[string]int{}
	for i := range table.Len() {
		key, n := table.Entry(i)
		if got[key.Text()] = *n; key.Hash() != KeyOf(key.Text()).Hash() {
			t.Fatalf("the entry for %q has another hash than its text", key.Text())
		}
	}
	if diff := cmp.Diff(want, got); diff != "" || table.Len() != len(want) {
		t.Errorf("%d keys, want %d (-want +got):\n%s", table.Len(), len(want), diff)
	}
}

func TestKeysSpreadOverGroups(t *testing.T) {
	var counts [Groups]int
	for i := range 1000 * Groups {
		counts[KeyOf(string([]byte{'u', byte(i), byte(i >> 8), byte(i >> 16)})).Group()]++
	}
	for group, n := range counts {
		if n < 850 || n > 1150 {
			t.Errorf("group %d has %d keys, want about 1000", group, n)
		}
	}
}

// Stored state is laid out by these.
func TestHashesNeverChange(t *testing.T) {
	for key, want := range map[string]uint64{
		"":                0x9635894954bce615,
		"books":           0xbe09f5c4be4d773a,
		"fifteen-bytes-k": 0x3204b368766b31c2,
		"a key that is too long to be held inline": 0x1eac6db076b190e6,
	} {
		if got := KeyOf(key).Hash(); got != want {
			t.Errorf("%q has the hash %#x, want %#x", key, got, want)
		}
	}
}

func TestAlarmsRingAndMemoryIsGivenBack(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	table, alarms, want := Table[eventtime.Time]{Tracked: true}, Alarms{}, map[string]eventtime.Time{}
	for now := eventtime.Time(0); now < 200; now++ {
		for range max(0, 100-int(now)) * 10 {
			key, at := randomKey(r), now+eventtime.Time(r.IntN(60))
			index := table.Index(KeyOf(key))
			*table.Value(index), want[key] = at, at
			alarms.Set(index, at)
		}
		for !alarms.Ring(now, func(index int) bool {
			if *table.Value(index) > now {
				t.Fatalf("an alarm for %d rang at %d", *table.Value(index), now)
			}
			table.Delete(index)
			alarms.Delete(index)
			return r.IntN(50) > 0
		}) {
		}
		maps.DeleteFunc(want, func(_ string, at eventtime.Time) bool { return at <= now })
		for key, at := range want {
			if got := table.Find(KeyOf(key)); got == nil || *got != at || table.Len() != len(want) {
				t.Fatalf("at %d the table has %d keys and %v for %q, want %d and %d", now, table.Len(), got, key, len(want), at)
			}
		}
		changed := 0
		for range table.Changed {
			changed++
		}
		if now >= 100 && changed > 0 || now == 1 && changed == 0 {
			t.Fatalf("at %d, %d keys count as changed", now, changed)
		}
	}
	if size := 8*len(table.slots) + cap(table.arena); table.Len() > 0 || size > 16<<10 {
		t.Errorf("%d keys and %d bytes are left", table.Len(), size)
	}
}
