package state

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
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
