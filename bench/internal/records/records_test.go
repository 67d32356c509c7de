package records

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = `
seed: 7
rate: 10
disorder: 1s
sources:
  - name: a
    files: 2
    fields:
      - {name: number, kind: serial}
      - {name: time, kind: time}
      - {name: user, kind: int, min: 1, max: 3, uuid: true}
      - {name: note, kind: text, prefix: 'a "b"', min: 2, max: 4}
      - {name: price, kind: cents, min: 150, max: 150}
      - {name: flag, kind: bool}
      - {name: colour, kind: choice, of: [red]}
`

func written(t *testing.T, events int64) string {
	t.Helper()
	dir := t.TempDir()
	if err := Write([]byte(sample), events, dir); err != nil {
		t.Fatal(err)
	}
	var all []byte
	for _, name := range []string{"a-0.jsonl", "a-1.jsonl"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, text...)
	}
	return string(all)
}

func TestRecordsFollowTheirDescription(t *testing.T) {
	const events = 201
	text := written(t, events)
	if diff := cmp.Diff(text, written(t, events)); diff != "" {
		t.Errorf("a second run differs:\n%s", diff)
	}
	uuid, note := regexp.MustCompile(`^\w{8}(-\w{4}){3}-\w{12}$`), regexp.MustCompile(`^a "b"[a-z]{2,4}$`)
	numbers, users := map[int64]bool{}, map[string]bool{}
	for line := range strings.Lines(text) {
		var r struct {
			Number, Time       int64
			User, Note, Colour string
			Price              float64
			Flag               bool
		}
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		delay := start.UnixMilli() + (r.Number-firstSerial)*100 - r.Time
		if delay < 0 || delay > 1000 || !uuid.MatchString(r.User) || !note.MatchString(r.Note) || r.Price != 1.5 || r.Colour != "red" {
			t.Errorf("outside the description: %s", line)
		}
		numbers[r.Number], users[r.User] = true, true
	}
	if len(numbers) != events || len(users) != 3 {
		t.Errorf("%d events of %d users, want %d of 3", len(numbers), len(users), events)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"kind: bool", "kind: flag", `field flag: unknown kind "flag"`},
		{"max: 3", "max: 0", "field user: min is above max"},
		{"[red]", "[]", "field colour: a choice needs values"},
		{"files: 2", "files: 0", "source a needs files"},
		{"rate: 10", "rate: 0", "a positive rate"},
		{"seed:", "sead:", "sead"},
	} {
		err := Write([]byte(strings.Replace(sample, c.old, c.new, 1)), 1, t.TempDir())
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.new, err, c.want)
		}
	}
}
