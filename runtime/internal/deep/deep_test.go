package deep

import (
	"io"
	"math/big"
	"net/netip"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"
)

type tree struct {
	Name     string
	Kids     []tree
	Pair     [2]*int
	Counts   map[string][]byte
	Any      any
	Big      *big.Int
	Address  netip.Addr
	When     time.Time
	Err      error
	Empty    []struct{}
	next     *tree
	emptyNot []int
}

// grow returns a tree, and a function that overwrites all memory that it points to.
func grow() (tree, func()) {
	text, n, data, number := []byte("text"), 1, []byte{1, 2}, new(big.Int).Lsh(big.NewInt(3), 100)
	name := unsafe.String(&text[0], len(text))
	leaf := &tree{Name: name, Pair: [2]*int{nil, &n}}
	t := tree{
		Name: name, Kids: []tree{*leaf}, Counts: map[string][]byte{name: data}, Any: map[string]any{"a": []any{name, data, nil}},
		Big: number, Address: netip.MustParseAddr("fe80::1%zone"), When: time.Unix(1, 0), Err: io.EOF,
		Empty: make([]struct{}, 3), next: leaf, emptyNot: []int{},
	}
	return t, func() {
		clear(t.Counts)
		clear(text)
		clear(data)
		clear(t.Kids)
		n, *leaf = 0, tree{}
		number.Add(number, big.NewInt(1))
	}
}

func TestCopiesShareNothingThatCanChange(t *testing.T) {
	c := New[tree](true)
	copies := make([]tree, 500) // several blocks
	for i := range copies {
		var spoil func()
		copies[i], spoil = grow()
		if err := c.Own(&copies[i]); err != nil {
			t.Fatal(err)
		}
		spoil()
	}
	runtime.GC()
	want, _ := grow()
	for _, got := range copies {
		if !reflect.DeepEqual(want, got) || got.Address != want.Address || got.When.Location() != time.Local {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
}

func TestCyclesAreRefused(t *testing.T) {
	c := New[tree](false)
	loop := &tree{}
	loop.next, loop.Any = loop, loop
	if v := *loop; c.Own(&v) == nil {
		t.Error("a cycle was copied")
	}
	if v, _ := grow(); c.Own(&v) != nil {
		t.Error("the failure has lasted")
	}
}

func TestSmallValuesShareAllocations(t *testing.T) {
	c, n := New[tree](true), 1
	kids, v := []tree{{Name: "kid"}}, new(tree)
	if allocs := testing.AllocsPerRun(1000, func() {
		*v = tree{Name: "name", Kids: kids, Pair: [2]*int{&n}}
		_ = c.Own(v)
	}); allocs != 0 {
		t.Errorf("%v allocations for each value", allocs)
	}
}

func TestWhatHoldsALockIsShared(t *testing.T) {
	type pool struct{ Mutex sync.RWMutex }
	type message struct {
		_ [0]sync.Mutex
		N int
	}
	type event struct {
		Done    *sync.WaitGroup
		Count   *atomic.Int64
		Pool    *pool
		Message *message
	}
	sent := event{new(sync.WaitGroup), new(atomic.Int64), new(pool), new(message)}
	got := sent
	if err := New[event](false).Own(&got); err != nil || got.Message == sent.Message {
		t.Errorf("the message is not copied: %v", err)
	}
	if got.Message = sent.Message; got != sent {
		t.Errorf("got %+v, want the pointers of %+v", got, sent)
	}
}
