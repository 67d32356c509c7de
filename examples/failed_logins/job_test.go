package main

import (
	"testing"
	"time"

	"github.com/streamgen/streamgen/examples/internal/exampletest"
	"github.com/streamgen/streamgen/runtime/streamtest"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func at(second int) time.Time { return time.Date(2026, 1, 1, 9, 0, second, 0, time.UTC) }

func TestSample(t *testing.T) {
	exampletest.Want(t, []Alert{{"u1", at(0), at(45)}})
}

func TestAlertComesAtOnceAndAcrossARestart(t *testing.T) {
	j := NewFailedLoginsJob()
	run := streamtest.Start(t, j)
	logins, alerts := streamtest.In(run, j.Sources.Logins), streamtest.Out(run, j.Sinks.Out)

	logins.Send(Login{User: "u1", At: at(10)}, Login{User: "u1", At: at(65)})
	alerts.Want()
	run.Restart()
	logins.Send(Login{User: "u1", At: at(60)})
	alerts.Want(Alert{"u1", at(10), at(65)})
}
