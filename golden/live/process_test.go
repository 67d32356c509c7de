package live

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience is how long anything may take on a busy machine. A test that passes never waits for it.
const patience = 90 * time.Second

// A process is one run of a job. Its methods fail the test.
type process struct {
	t       testing.TB
	command *exec.Cmd
	logPath string
	exited  chan struct{}
}

func spawn(t testing.TB, command *exec.Cmd) *process {
	log := must(os.CreateTemp(module, "log"))
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	check(command.Start())
	p := &process{t, command, log.Name(), make(chan struct{})}
	go func() {
		_ = command.Wait() // status reports it
		close(p.exited)
	}()
	t.Cleanup(func() { p.kill() })
	return p
}

func (p *process) log() string { return string(must(os.ReadFile(p.logPath))) }

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// kill reports whether the process lived until then.
func (p *process) kill() bool {
	_ = p.command.Process.Kill() // it may have exited
	<-p.exited
	return !p.command.ProcessState.Exited()
}

func (p *process) status() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		_ = p.command.Process.Signal(syscall.SIGQUIT) // for the stacks
		<-p.exited
		p.t.Fatalf("%v did not exit:\n%s", p.command.Args[1:], p.log())
	}
	return p.command.ProcessState.ExitCode()
}

func (p *process) succeeds() *process {
	p.t.Helper()
	if status := p.status(); status != 0 {
		p.t.Fatalf("%v exited with %d:\n%s", p.command.Args[1:], status, p.log())
	}
	return p
}

// stop sends SIGTERM, which must end the job with status 0.
func (p *process) stop() *process {
	p.t.Helper()
	if err := p.command.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatalf("the job had stopped by itself:\n%s", p.log())
	}
	return p.succeeds()
}

// refuses waits for the job to fail, saying all of the words.
func (p *process) refuses(words ...string) *process {
	p.t.Helper()
	if status := p.status(); status != 1 {
		p.t.Fatalf("%v exited with %d, want 1:\n%s", p.command.Args[1:], status, p.log())
	}
	p.said(words...)
	return p
}

func (p *process) said(words ...string) {
	p.t.Helper()
	for _, word := range words {
		if !strings.Contains(p.log(), word) {
			p.t.Errorf("the job did not say %q:\n%s", word, p.log())
		}
	}
}

// until waits, with the job running, for pending to return nothing.
func (p *process) until(pending func() string) {
	p.t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 2 * time.Millisecond; ; pause += pause / 8 {
		running, problem := p.running(), pending()
		if problem == "" {
			return
		}
		if !running || time.Now().After(deadline) {
			p.t.Fatalf("%s\nThe job (running: %v) said:\n%s", problem, running, p.log())
		}
		time.Sleep(pause)
	}
}
