package spec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/spec/diag"
)

// A source is the text of a spec. It answers what YAML's nodes have forgotten: how a value was written.
type source struct {
	file, text string
	lineStarts []int
}

func newSource(file string, data []byte) *source {
	s := &source{file: file, text: diag.Normalize(data), lineStarts: []int{0}}
	for i, c := range s.text {
		if c == '\n' {
			s.lineStarts = append(s.lineStarts, i+1)
		}
	}
	return s
}

func (s *source) offset(line, column int) int {
	if line > len(s.lineStarts) {
		return len(s.text)
	}
	at := s.lineStarts[max(line, 1)-1]
	for range column - 1 {
		_, size := utf8.DecodeRuneInString(s.text[at:])
		at += size
	}
	return at
}

func (s *source) pos(offset int) diag.Pos {
	line, _ := slices.BinarySearch(s.lineStarts, offset+1)
	return diag.Pos{File: s.file, Line: line, Column: 1 + utf8.RuneCountInString(s.text[s.lineStarts[line-1]:offset])}
}

func (s *source) restOfLine(offset int) string {
	rest, _, _ := strings.Cut(s.text[offset:], "\n")
	return rest
}

// mistake blames the part of a span that is on its first line.
func (s *source) mistake(at span, path, cause, fix string) diag.Diagnostic {
	blamed, _, _ := strings.Cut(s.text[at.start:at.end], "\n")
	return diag.Diagnostic{Pos: s.pos(at.start), Width: utf8.RuneCountInString(blamed), Path: path, Cause: cause, Fix: fix}
}

// start is where a node begins, with its tag or anchor if it has one.
func (s *source) start(n *yaml.Node) int { return s.offset(n.Line, n.Column) }

var blanksAndComments = regexp.MustCompile(`^(?:\s+|#.*)*`)

// afterAnchor is where a node's tag begins, or else its content.
func (s *source) afterAnchor(n *yaml.Node) int {
	at := s.start(n)
	if anchor := "&" + n.Anchor; n.Anchor != "" && strings.HasPrefix(s.text[at:], anchor) {
		at += len(anchor)
		at += len(blanksAndComments.FindString(s.text[at:]))
	}
	return at
}

func isPlain(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Style&^yaml.TaggedStyle == 0
}

// scalar makes a Text of a scalar with no tag. YAML adds and removes only white space,
// so the other characters of the value pair up, in order, with those of the source.
func (s *source) scalar(n *yaml.Node, value, path string) Text {
	at := s.afterAnchor(n)
	switch {
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at += len(s.restOfLine(at))
	case !isPlain(n):
		at = min(at+1, len(s.text))
	}
	first := at
	spans := make([]span, 0, len(value))
	for _, c := range value {
		written := span{at, at}
		for !unicode.IsSpace(c) && at < len(s.text) {
			next, size := decode(s.text[at:], n.Style)
			written, at = span{at, at + size}, at+size
			if !unicode.IsSpace(next) {
				break
			}
		}
		spans = append(spans, slices.Repeat([]span{written}, utf8.RuneLen(c))...)
	}
	if len(spans) > 0 {
		first = spans[0].start
	}
	return Text{Value: value, Path: path, Pos: s.pos(first), layout: &layout{s, spans}}
}

// end is the offset just after the value.
func (t Text) end() int { return t.layout.locate(len(t.Value), len(t.Value)).end }

var escape = regexp.MustCompile(`(?s)^\\(?:x(\w{2})|u(\w{4})|U(\w{8})|([tnvfrN_LP\s])|.)`)

// decode reads one character of a scalar. For an escape, it is exact only about being white space or not.
func decode(text string, style yaml.Style) (c rune, size int) {
	if style&yaml.SingleQuotedStyle != 0 && strings.HasPrefix(text, "''") {
		return '\'', 2
	}
	if style&yaml.DoubleQuotedStyle != 0 {
		if m := escape.FindStringSubmatch(text); m != nil {
			if m[4] != "" {
				return ' ', len(m[0])
			}
			code, _ := strconv.ParseInt(m[1]+m[2]+m[3], 16, 32) // 0, which is no space, without digits
			return rune(code), len(m[0])
		}
	}
	return utf8.DecodeRuneInString(text)
}
