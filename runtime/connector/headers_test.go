package connector_test

import (
	"encoding/binary"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/connector"
)

func TestHeadersGet(t *testing.T) {
	h := connector.Headers(binary.AppendVarint(nil, 4))
	for _, text := range []string{"a", "first", "empty", "", "a", "last", "null"} {
		h = append(binary.AppendVarint(h, int64(len(text))), text...)
	}
	h = binary.AppendVarint(h, -1)

	for name, want := range map[string][]byte{"a": []byte("last"), "empty": {}, "null": nil} {
		if got, ok := h.Get(name); !ok || !cmp.Equal(want, got) {
			t.Errorf("Get(%q) = %#v, %v, want %#v", name, got, ok, want)
		}
	}
	if _, ok := h.Get("A"); ok {
		t.Error("found a header that is not there")
	}
	for cut := range len(h) {
		if _, ok := h[:cut].Get("null"); ok {
			t.Errorf("found the last header in the first %d bytes", cut)
		}
	}
	if allocs := testing.AllocsPerRun(10, func() { h.Get("a") }); allocs != 0 {
		t.Errorf("Get allocates %v times", allocs)
	}
}
