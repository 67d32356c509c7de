package diag

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// secretKey is loose, because a misspelt key is just the kind of line that gets printed.
const secretKey = `\b(?:[a-z_]*(?:pas+w|passphrase|pwd|secret|token|api_?key)[a-z_]*|pass|dsn)["']?[ \t]*:`

// The first group of each pattern is the secret.
var (
	secrets = []*regexp.Regexp{
		regexp.MustCompile(secretKey + `[ \t]*((?:"(?:\\.|[^"\\])*"|'(?:''|[^'])*')?.*?)(?:, +\w+: |$)`),
		regexp.MustCompile(`(?:://|[\s"'])[\w.%-]*:([^\s/]\S*)@`),
		regexp.MustCompile(`(?i)password=('[^']*'|[^\s&"]+)`),
	}
	secretLine = regexp.MustCompile(`^[ \t-]*["']?` + secretKey)
)

// Redact replaces each character of the passwords and connection strings in YAML text with a star,
// so that positions still hold. It works on text that does not parse.
func Redact(text string) string {
	lines := strings.Split(text, "\n")
	secretIndent := -1 // of the key whose value may go on in the next lines
	for i, line := range lines {
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		if secretIndent >= 0 && (indent > secretIndent || content == "") {
			lines[i] = mask(line, indent, len(line))
			continue
		}
		secretIndent = -1
		if secretLine.MatchString(line) {
			secretIndent = indent
		}
		for _, secret := range secrets {
			lines[i] = maskAll(lines[i], secret)
		}
	}
	return strings.Join(lines, "\n")
}

// maskAll searches on from the end of each secret, because the key that ends one may begin another.
func maskAll(line string, secret *regexp.Regexp) string {
	m := secret.FindStringSubmatchIndex(line)
	if m == nil {
		return line
	}
	return mask(line[:m[3]], m[2], m[3]) + maskAll(line[m[3]:], secret)
}

func mask(line string, start, end int) string {
	return line[:start] + strings.Repeat("*", utf8.RuneCountInString(line[start:end])) + line[end:]
}
