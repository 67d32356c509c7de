package spec

import (
	"errors"
	"fmt"
	goparser "go/parser"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/spec/diag"
)

// document returns the file's root node, or nil after reporting why there is none.
func (p *parser) document() *yaml.Node {
	if !p.checkCharacters() {
		return nil
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(p.source.text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			if root == nil {
				p.report(span{}, "", "the file is empty", "a job needs job, sources and sinks")
			}
			return root
		case err != nil:
			p.syntaxError(err)
			return nil
		case len(document.Content) == 0 || isEmpty(document.Content[0]):
		case root == nil:
			root = document.Content[0]
		default:
			at := p.source.start(&document)
			p.report(span{at, at + len(p.source.restOfLine(at))}, "", "a second YAML document begins here",
				"a spec is one document: remove the ---, or give the other job a folder of its own")
		}
	}
}

// checkCharacters refuses what YAML would refuse with no position, or count as a line end that editors do not show.
func (p *parser) checkCharacters() bool {
	for at, c := range p.source.text {
		switch {
		case c == utf8.RuneError && !strings.HasPrefix(p.source.text[at:], "\ufffd"):
			p.report(span{at, at}, "", "the file is not UTF-8", "save it as UTF-8")
		case unicode.IsControl(c) && c != '\n' && c != '\t', strings.ContainsRune("\u2028\u2029\ufeff\ufffe\uffff", c):
			p.report(span{at, at}, "", fmt.Sprintf("the invisible character %U is not allowed", c),
				"remove it, or write it as an escape inside double quotes")
		default:
			continue
		}
		return false
	}
	if found := pastedSpace.FindStringSubmatchIndex(p.source.text); found != nil {
		p.report(span{found[2], found[3]}, "", "this is a no-break or wide space, which YAML takes for text", "type a plain space in its place")
		return false
	}
	return true
}

// pastedSpace finds what web pages and word processors leave in indentation, or after a key.
var pastedSpace = regexp.MustCompile(`(?m)^[ -]*(?:[\w-]+: *)?([\x{a0}\x{202f}\x{3000}])`)

func (p *parser) syntaxError(err error) {
	failure, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		failure = &yaml.LoadError{Message: err.Error()}
	}
	mark := failure.Mark
	if strings.Contains(failure.ContextMsg, "quoted scalar") || strings.Contains(failure.ContextMsg, "simple key") {
		mark = failure.ContextMark // YAML notices these only lines later
	}
	at := p.source.offset(mark.Line, mark.Column)
	line := p.source.pos(at).Line - 1
	written := p.source.restOfLine(p.source.lineStarts[line])
	if strings.Split(diag.Redact(p.source.text), "\n")[line] != written {
		// YAML's own message may quote a part of the secret.
		p.report(span{at, at}, "", "invalid YAML", "check the brackets and indentation, and put the secret in quotes")
		return
	}
	p.report(span{at, at}, "", "invalid YAML: "+failure.Message, syntaxFix(written))
}

var (
	keyAndValue       = regexp.MustCompile(`^[\s-]*(?:(\w+):\s+)?(.*?)\s*$`)
	unquotedReference = regexp.MustCompile(`[{\[].*[\s\[,]\$\{`)
)

// syntaxFix guesses what is wrong with a line that YAML refused.
func syntaxFix(line string) string {
	m := keyAndValue.FindStringSubmatch(line)
	key, value := m[1], m[2]
	var alone yaml.Node
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		return "remove the ``` lines, which belong to Markdown"
	case isGo(value) && yaml.Unmarshal([]byte("key: "+value), &alone) != nil:
		return quoteFix(key, value)
	case unquotedReference.MatchString(line):
		return `inside { } or [ ], quote a value that has a reference: "${VAR}"`
	}
	return `check the brackets and indentation, and quote any expression that begins with one of ! & * " ' or contains ": "`
}

func isGo(text string) bool {
	_, err := goparser.ParseExpr(text)
	return err == nil
}
