package golden

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestTutorial follows the page. An sh block is run, a text block has lines of what that printed,
// and a block with a file's name is written to it.
func TestTutorial(t *testing.T) {
	t.Parallel()
	dir, printed, ran := newModule(t), "", 0
	run := func(script string, fails bool) {
		command := exec.CommandContext(t.Context(), "sh", "-ec", script)
		command.Dir = dir
		output, err := command.CombinedOutput()
		if printed, ran = string(output), ran+1; (err != nil) != fails {
			t.Fatalf("%s\ngave %v:\n%s", script, err, printed)
		}
	}
	run("go tool streamgen init shop", false)
	dir = filepath.Join(dir, "shop")
	page := string(must(os.ReadFile("../docs/tutorial.md")))
	for _, block := range regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		switch kind, option, text := block[1], block[2], block[3]; {
		case kind == "sh":
			run(text, option == "fails")
		case kind == "text":
			for line := range strings.Lines(text) {
				if !strings.Contains(printed, strings.TrimSpace(line)) {
					t.Errorf("the page has %sbut the command printed:\n%s", line, printed)
				}
			}
		case option != "":
			check(os.WriteFile(filepath.Join(dir, option), []byte(text), 0o666))
		}
	}
	if ran < 5 {
		t.Errorf("found only %d commands", ran)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link, heading := regexp.MustCompile(`\]\(([^)#\s]*)(?:#([^)\s]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	code, noAnchor := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`[^\w -]`)
	check(filepath.WalkDir("..", func(page string, _ fs.DirEntry, err error) error {
		if filepath.Ext(page) != ".md" || strings.Contains(page, "node_modules") {
			return err
		}
		for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(string(must(os.ReadFile(page))), "code"), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), found[1]), found[2]
			if found[1] == "" {
				target = page
			}
			if _, err := os.Stat(target); strings.Contains(found[1], "://") {
				continue
			} else if err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(must(os.ReadFile(target))), -1), func(h []string) bool {
				return strings.ReplaceAll(noAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
		return nil
	}))
}
