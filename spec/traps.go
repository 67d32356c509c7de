package spec

import (
	"go/scanner"
	"go/token"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// expression reads a Go expression, and refuses one of which YAML has silently eaten a part.
func (p *parser) expression(e entry) Text {
	n := e.value
	if n.Anchor != "" && isPlain(n) && !p.aliased[n] && !p.isTagged(n) {
		at := p.source.start(n)
		p.report(span{at, at + 1 + len(n.Anchor)}, e.path,
			"YAML reads &"+n.Anchor+" as an anchor, and leaves it out of the expression", p.quoteFrom(at, e))
		return Text{}
	}
	t := p.scalar(e, "an expression", true)
	if !t.IsSet() {
		return t
	}
	if rest := p.source.restOfLine(t.end()); isPlain(n) && endsInString(t.Value) && strings.HasPrefix(strings.TrimSpace(rest), "#") {
		hash := t.end() + strings.Index(rest, "#")
		p.report(span{hash, hash + 1}, e.path, "YAML reads # as the start of a comment, even inside a Go string",
			p.quoteFrom(p.source.afterAnchor(n), e))
		return Text{}
	}
	for _, tok := range tokens(t.Value) {
		if tok.kind != token.COMMENT || !strings.HasPrefix(tok.text, "//") {
			continue
		}
		at := t.layout.locate(tok.offset, min(tok.offset+len(tok.text), len(t.Value)))
		if strings.Contains(p.source.text[at.start:at.end], "\n") {
			p.report(at, e.path, "YAML joins these lines, so this comment swallows the rest of the expression", "write it as /* ... */")
			return Text{}
		}
	}
	return t
}

// isTagged looks at the source, because the node for `! IsTest` is the same as that for `IsTest`.
func (p *parser) isTagged(n *yaml.Node) bool {
	if n.Style&yaml.TaggedStyle != 0 {
		return true
	}
	// A block mapping begins where its first key does, and an empty value may lie where the next one begins.
	if n.Kind == yaml.MappingNode && len(n.Content) > 0 && p.source.start(n) == p.source.start(n.Content[0]) {
		return false
	}
	return strings.HasPrefix(p.source.text[p.source.afterAnchor(n):], "!")
}

// refuseTag reports whether the entry's value has a tag. No key takes one.
func (p *parser) refuseTag(e entry, isExpression bool) bool {
	if !p.isTagged(e.value) {
		return false
	}
	at := p.source.afterAnchor(e.value)
	tag, _, _ := strings.Cut(strings.ReplaceAll(p.source.restOfLine(at), "\t", " "), " ")
	if e.inFlow {
		tag = strings.TrimRight(tag, ",}]")
	}
	cause, fix := "YAML reads a leading ! as a tag", "remove it, or quote the value"
	if isExpression {
		cause, fix = "YAML reads "+tag+" as a tag, and leaves it out of the expression", p.quoteFrom(at, e)
		if e.value.Kind == yaml.ScalarNode && e.value.Value == "" {
			cause = "YAML reads " + tag + " as a tag, so the expression is empty"
		}
	}
	p.report(span{at, at + len(tag)}, e.path, cause, fix)
	return true
}

// splitByComma reports a value of a { } mapping that a comma has cut short, and returns where it was meant to end.
func (p *parser) splitByComma(e entry) (end int, isSplit bool) {
	if !e.inFlow || !isPlain(e.value) || e.value.Value == "" || p.isTagged(e.value) {
		return 0, false
	}
	start := p.source.afterAnchor(e.value)
	cut := p.source.scalar(e.value, e.value.Value, e.path).end()
	whole := goPrefix(p.source.text[start:], true)
	if !strings.HasPrefix(strings.TrimSpace(p.source.text[cut:]), ",") || start+len(whole) <= cut || !isGo(whole) {
		return 0, false
	}
	p.report(span{start, start + len(whole)}, e.path, "inside { }, a comma ends the value, so YAML splits this expression",
		quoteFix(e.key.Value, whole))
	return start + len(whole), true
}

// quoteFrom shows the expression that begins at an offset, in quotes.
func (p *parser) quoteFrom(at int, e entry) string {
	written := goPrefix(p.source.restOfLine(at), e.inFlow)
	isWhole := e.value.Kind != yaml.ScalarNode || strings.HasSuffix(written, e.value.Value) || endsInString(e.value.Value)
	if !isGo(written) || !isWhole {
		return "put the whole expression in quotes"
	}
	return quoteFix(e.key.Value, written)
}

func quoteFix(key, expression string) string {
	quoted := strconv.Quote(expression)
	if strings.ContainsAny(expression, `"\`) {
		quoted = "'" + strings.ReplaceAll(expression, "'", "''") + "'"
	}
	if key != "" {
		quoted = key + ": " + quoted
	}
	return "quote the expression: " + quoted
}

// goPrefix returns as much of text as Go would take for one value, up to a YAML comment or separator.
func goPrefix(text string, inFlow bool) string {
	depth := 0
	for _, tok := range tokens(text) {
		switch tok.kind {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		}
		if depth < 0 || tok.text == "#" || inFlow && depth == 0 && tok.kind == token.COMMA {
			return strings.TrimSpace(text[:tok.offset])
		}
	}
	return strings.TrimSpace(text)
}

// endsInString reports whether text stops inside a Go string or character literal.
func endsInString(text string) bool {
	all := tokens(text)
	if len(all) == 0 {
		return false
	}
	last := all[len(all)-1]
	_, err := strconv.Unquote(last.text)
	return (last.kind == token.STRING || last.kind == token.CHAR) && err != nil
}

type goToken struct {
	offset int
	kind   token.Token
	text   string
}

func tokens(text string) []goToken {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), nil, scanner.ScanComments)
	var all []goToken
	for {
		pos, kind, literal := s.Scan()
		if kind == token.EOF {
			return all
		}
		if kind != token.SEMICOLON {
			all = append(all, goToken{file.Offset(pos), kind, literal})
		}
	}
}
