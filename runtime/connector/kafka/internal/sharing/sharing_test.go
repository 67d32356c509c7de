package sharing_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/connector/kafka/internal/sharing"
)

func decide(t *testing.T, bids map[string][]byte, leader string, count func() (int, error)) map[string]sharing.Share {
	t.Helper()
	encoded, err := sharing.Decide(bids, leader, count)
	if err != nil {
		t.Fatal(err)
	}
	shares := map[string]sharing.Share{}
	for id := range bids {
		if shares[id], err = sharing.DecodeShare(encoded[id]); err != nil {
			t.Fatal(err)
		}
	}
	return shares
}

// Instances come and go, and come back with shards that have since been given to others.
func TestSharesAreEvenAndSticky(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		count, bids := 1+random.IntN(40), make([]sharing.Bid, 7)
		for generation := int32(1); generation < 30; generation++ {
			present := map[string][]byte{}
			for i, bid := range bids {
				if i == 0 || random.IntN(4) > 0 {
					present[strconv.Itoa(i)] = bid.Encode()
				}
			}
			var all []int
			for id, share := range decide(t, present, "0", func() (int, error) { return count, nil }) {
				i, _ := strconv.Atoi(id)
				if extra := len(share.Shards) - count/len(present); extra != 0 && extra != 1 {
					t.Fatalf("seed %d: one of %d instances has %d of %d shards", seed, len(present), len(share.Shards), count)
				}
				before := bids[i].Shards
				kept := slices.DeleteFunc(slices.Clone(before), func(s int) bool { return !slices.Contains(share.Shards, s) })
				if bids[i].Given == generation-1 && len(kept) < min(len(before), len(share.Shards)) {
					t.Fatalf("seed %d: an instance went from %v to %v", seed, before, share.Shards)
				}
				all, bids[i].Shards, bids[i].Given = append(all, share.Shards...), share.Shards, generation
			}
			if slices.Sort(all); len(all) != count || len(slices.Compact(all)) != count {
				t.Fatalf("seed %d: of %d shards, %v were given", seed, count, all)
			}
		}
	}
}

func TestFirstTermsWin(t *testing.T) {
	first := sharing.Bid{Name: "first", Terms: map[string]string{"url": "a"}, Standing: sharing.Admitted, Started: 9}
	for cause, late := range map[string][]byte{
		"url differs":  sharing.Bid{Terms: map[string]string{"url": "b"}, Standing: sharing.Expelled}.Encode(),
		"plan differs": sharing.Bid{Terms: map[string]string{"url": "a", "plan": "b"}}.Encode(),
		"release":      []byte(`{"Version": 2, "Terms": []}`),
	} {
		bids := map[string][]byte{"first": first.Encode(), "late": late}
		shares := decide(t, bids, "late", func() (int, error) { return 0, errors.New("a refused leader must not count") })
		if refusal := shares["late"].Refusal; !strings.Contains(refusal, cause) || !strings.Contains(refusal, "instance first") {
			t.Errorf("got the refusal %q, want one for %q", refusal, cause)
		}
		if diff := cmp.Diff(sharing.Share{Version: 1}, shares["first"]); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}
