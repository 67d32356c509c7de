// Command live_sales is an HTTP service with a job inside it.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8090", "the address to serve at")
	flag.Parse()
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Print("serving at http://", listener.Addr())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = newService(time.Now).run(ctx, listener)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// run serves until ctx is done, or the job or the server fails.
func (s *service) run(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second}
	lasting := context.WithoutCancel(ctx)
	ctx, stop := context.WithCancel(ctx)
	jobErr, serverErr := make(chan error, 1), make(chan error, 1)
	go func() { defer stop(); jobErr <- s.job.Run(lasting) }()
	go func() { defer stop(); serverErr <- server.Serve(listener) }()
	<-ctx.Done()

	// The requests under way finish first. Then the input ends, so the open minute fires and Run returns.
	err := server.Shutdown(lasting)
	s.job.Sources.Orders.Close()
	if cause := <-serverErr; !errors.Is(cause, http.ErrServerClosed) {
		err = errors.Join(err, cause)
	}
	return errors.Join(err, <-jobErr)
}
