package diag

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func TestRender(t *testing.T) {
	files := fstest.MapFS{
		"job.yaml": {Data: []byte("\ufeffjob: é!\r\nx: y\r\n")},
		"types.go": {Data: []byte("\tAt int\n")},
	}
	twice := Diagnostic{Pos: Pos{"job.yaml", 1, 7}, Width: 9, Path: "job", Cause: "bad name", Fix: "rename it"}
	list := List{
		{Pos: Pos{"types.go", 1, 2}, Width: 2, Cause: "no unit"},
		{Pos: Pos{"job.yaml", 2, 5}, Cause: "cut short"},
		twice, twice,
		{Pos: Pos{"gone.go", 3, 1}, Cause: "unreadable"},
		{Cause: "nowhere"},
	}
	want := `nowhere
gone.go:3:1: unreadable
job.yaml:1:7: job: bad name
    1 | job: é!
      |       ^
  rename it
job.yaml:2:5: cut short
    2 | x: y
      |     ^
types.go:1:2: no unit
    1 | 	At int
      | 	^^`
	if diff := cmp.Diff(want, list.Render(func(name string) ([]byte, error) { return fs.ReadFile(files, name) })); diff != "" {
		t.Error(diff)
	}
}

func TestErr(t *testing.T) {
	if err := (List{}).Err(); err != nil {
		t.Errorf("an empty list gave %v", err)
	}
	if err := (List{{Path: "a", Cause: "b"}}).Err(); err == nil || err.Error() != "a: b" {
		t.Errorf("got %v, want a: b", err)
	}
}

func TestRedact(t *testing.T) {
	for _, text := range []string{
		`mysql: {dsn: "root:SECRET@tcp(db)/x", shown: t}`,
		`mysql: {dns: "root:SECRET@tcp(db)/x", shown: t}`,
		`sasl: {password: "é\", a: SECRET", shown: u}`,
		`sasl: {password: a,SECRET, token: SECRET, shown: u}`,
		`sasl: {shown: u, "pasword": 'SECRET}`,
		"  password: >\n    SECRET\n\n    SECRET\n  shown: u",
		`url: redis://:SECRET@shown`,
		`url: postgres://u:a@SECRET@shown`,
		`conn: "host=shown password=SECRET"`,
	} {
		got := Redact(text)
		if strings.Contains(got, "SECRET") || !strings.Contains(got, "shown") || utf8.RuneCountInString(got) != utf8.RuneCountInString(text) {
			t.Errorf("Redact(%q) = %q", text, got)
		}
	}
	for _, text := range []string{"Password: len(Token)", "\tToken string `json:\"token\"`", `where: Email == "a@b"`} {
		if got := Redact(text); got != text {
			t.Errorf("Redact(%q) = %q", text, got)
		}
	}
}
