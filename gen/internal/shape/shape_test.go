package shape_test

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/gen/internal/shape"
	"github.com/streamgen/streamgen/spec/diag"
)

// packages imports the standard library and what it has compiled.
type packages struct {
	fset *token.FileSet
	std  types.Importer
	own  map[string]*types.Package
}

func (p *packages) Import(path string) (*types.Package, error) {
	if pkg, ok := p.own[path]; ok {
		return pkg, nil
	}
	return p.std.Import(path)
}

// compile checks source in which ' stands for a back quote.
func (p *packages) compile(t *testing.T, name, source string) *types.Package {
	t.Helper()
	file, err := parser.ParseFile(p.fset, name+".go", "package "+name+";"+strings.ReplaceAll(source, "'", "`"), 0)
	if err != nil {
		t.Fatal(err)
	}
	if p.own[name], err = (&types.Config{Importer: p}).Check(name, p.fset, []*ast.File{file}, nil); err != nil {
		t.Fatal(err)
	}
	return p.own[name]
}

var compiler = &packages{fset: token.NewFileSet(), std: importer.Default(), own: map[string]*types.Package{}}

// shapeOf returns the shape of a struct whose fields start on line 2.
func shapeOf(t *testing.T, fields string) (*shape.Set, *shape.Type, diag.List) {
	t.Helper()
	compiler.compile(t, "other", `
		type hidden struct{ X int }
		type Holder struct{ H hidden }
		type Embedder struct{ *hidden }
		type Promoter struct{ hidden }`)
	pkg := compiler.compile(t, "job", `import ("time"; "other"); type T struct {`+"\n"+fields+`
		}
		var _ time.Time
		var _ other.Holder
		type Meta struct{ K string 'stream:"meta=key"' }
		type Box[V any] struct{ Value V 'stream:"required"' }
		type Loop *Loop
		type Cents int64
		func (*Cents) UnmarshalText([]byte) error { return nil }
		type Opaque struct{ C chan int }
		func (Opaque) MarshalJSON() ([]byte, error) { return nil, nil }
		func (*Opaque) UnmarshalJSON([]byte) error { return nil }`)
	var mistakes diag.List
	set := shape.NewSet(compiler.fset, pkg, &mistakes)
	goType := pkg.Scope().Lookup("T").Type()
	set.Of(types.NewSlice(goType))
	set.CheckRecord(set.Of(goType))
	return set, set.Of(goType), mistakes
}

func TestMistakes(t *testing.T) {
	for field, want := range map[string]string{
		`A int64 'stream:"unit=min"'`:                     `bad stream option "unit=min"`,
		`A int64 'stream:"units=ms"'`:                     `bad stream option "units=ms"`,
		`A int64 'stream:"decimal=19"'`:                   `bad stream option "decimal=19"`,
		`A string 'stream:"meta=header"'`:                 `bad stream option "meta=header"`,
		`A string 'stream:"required=false"'`:              `bad stream option "required=false"`,
		`A time.Time 'stream:"zone=Local"'`:               `bad stream option "zone=Local"`,
		`A time.Time 'stream:"zone=Mars/Base"'`:           `bad stream option "zone=Mars/Base"`,
		`A time.Time 'stream:"layout=yyyy-MM-dd"'`:        `bad stream option "layout=yyyy-MM-dd"`,
		`A time.Time 'stream:"layout=2006,zone=UTC"'`:     `bad stream option "layout=2006,zone=UTC"`,
		`A int64 'stream:"unit=s,unit=ms"'`:               `the stream option unit is given twice`,
		`A int64 'json:"a",stream:"unit=s"'`:              `the struct tag is malformed, so its stream options would be ignored`,
		`A string 'stream:"unit=s"'`:                      `unit does not apply to string`,
		`A int64 'stream:"zone=UTC"'`:                     `zone does not apply to int64`,
		`A []string 'stream:"layout=2006"'`:               `layout does not apply to []string`,
		`A float64 'stream:"decimal=2"'`:                  `decimal does not apply to float64`,
		`A int64 'stream:"decimal=2,unit=s"'`:             `decimal and unit cannot be combined`,
		`A time.Time 'stream:"unit=s,zone=UTC"'`:          `unit is for an epoch number, but zone and layout are for text`,
		`A *Cents 'stream:"decimal=2"'`:                   `Cents has its own JSON or text methods, which would ignore the stream tag`,
		`A int32 'stream:"meta=offset"'`:                  `meta=offset cannot fill int32`,
		`A int 'json:"-" stream:"meta=header:x"'`:         `meta=header cannot fill int`,
		`A int 'json:"-" stream:"required"'`:              `a field tagged json:"-" is never read, so it cannot be required`,
		`a int 'stream:"required"'`:                       `an unexported field is never read or written, so its stream tag has no effect`,
		`Meta 'stream:"required"'`:                        `a stream tag on an embedded struct has no effect`,
		`A []Meta`:                                        `a meta field cannot be filled inside the field A`,
		`*Meta`:                                           `a meta field cannot be filled through an embedded pointer`,
		`A []chan int`:                                    `chan int cannot be read or written`,
		`A map[float64]int`:                               `map[float64]int cannot be read or written`,
		`A Loop`:                                          `Loop cannot be read or written`,
		`A other.Holder`:                                  `generated code cannot name other.hidden, which its package does not export`,
		`other.Embedder`:                                  `generated code cannot set hidden, which its package does not export`,
		`A other.Promoter; B Opaque; C func() 'json:"-"'`: ``,
	} {
		_, _, mistakes := shapeOf(t, field)
		var causes []string
		for _, m := range mistakes {
			if causes = append(causes, m.Cause); m.Fix == "" {
				t.Errorf("%s: no fix", field)
			}
		}
		if got := strings.Join(causes, "\n"); got != want {
			t.Errorf("%s:\n got %s\nwant %s", field, got, want)
		}
	}
}

func TestMistakeIsAtItsField(t *testing.T) {
	_, _, got := shapeOf(t, "  Price float64 'stream:\"decimal=2\"'")
	want := diag.List{{
		Pos: diag.Pos{File: "job.go", Line: 2, Column: 3}, Width: 5, Path: "Price",
		Cause: "decimal does not apply to float64", Fix: "make the field an int64, or remove decimal",
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFields(t *testing.T) {
	set, of, mistakes := shapeOf(t, `
		Meta
		UserIDs []int 'json:"users,omitempty"'
		URLPath Box[int]
		P99Time time.Time 'db:"p99" stream:"required, zone=Asia/Tokyo,layout=Jan 2, 2006"'
		SentAt  int64 'json:"-" stream:"meta=timestamp"'
		Trace   *string 'stream:"meta=header:trace-id"'
		Off     int 'json:"-"'`)
	if len(mistakes) > 0 {
		t.Fatal(mistakes)
	}
	var names []string
	var tags []shape.Tag
	for _, f := range of.Fields {
		names = append(names, fmt.Sprint(f.Name, " ", f.Column, " ", len(f.Path), f.OmitEmpty, f.Hidden))
		tags = append(tags, set.TagOf(f.Var()))
	}
	if diff := cmp.Diff([]string{
		"K k 2 false false", "users user_ids 1 true false", "URLPath url_path 1 false false",
		"P99Time p99 1 false false", "SentAt sent_at 1 false true", "Trace trace 1 false false",
	}, names); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]shape.Tag{
		{Decimal: -1, Meta: "key"}, shape.NoTag, shape.NoTag,
		{Decimal: -1, Required: true, Zone: "Asia/Tokyo", Layout: "Jan 2, 2006"},
		{Decimal: -1, Meta: "timestamp", Unit: time.Millisecond},
		{Decimal: -1, Meta: "header", Header: "trace-id"},
	}, tags); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	declared := of.Go.Underlying().(*types.Struct)
	nested := declared.Field(2).Type().Underlying().(*types.Struct).Field(0)
	if f := set.FieldOf(nested); f == nil || !f.Tag.Required || f.Type.Kind != shape.Int {
		t.Errorf("FieldOf(URLPath.Value) = %+v", f)
	}
	if f := set.FieldOf(declared.Field(6)); f != nil {
		t.Errorf("FieldOf(Off) = %+v, want nil", f)
	}
}
