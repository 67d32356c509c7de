//go:build unix

package file

import (
	"os"
	"syscall"
	"testing"
)

func TestNamedPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	read := make(chan string, 1)
	go func() {
		content, _ := os.ReadFile("pipe")
		read <- string(content)
	}()
	appendTo(t, "pipe", stateful, nil, "through\n")
	if got := <-read; got != "through\n" {
		t.Errorf("got %q", got)
	}
}
