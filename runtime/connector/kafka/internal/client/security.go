package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"

	kafkasasl "github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/streamgen/streamgen/runtime/config"
)

// tlsConfig returns nil for plain text.
func tlsConfig(settings *config.TLS) (*tls.Config, error) {
	if settings == nil || !settings.Enabled {
		return nil, nil
	}
	c := &tls.Config{ServerName: settings.ServerName}
	if settings.CA != "" {
		pem, err := os.ReadFile(settings.CA)
		if err != nil {
			return nil, fmt.Errorf("kafka.tls.ca must be the path of a PEM file: %w", withoutPath(err))
		}
		if c.RootCAs = x509.NewCertPool(); !c.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New("kafka.tls.ca names a file that holds no PEM certificate")
		}
	}
	if settings.Cert != "" || settings.Key != "" {
		pair, err := tls.LoadX509KeyPair(settings.Cert, settings.Key)
		if err != nil {
			return nil, fmt.Errorf("kafka.tls.cert and kafka.tls.key must be the paths of a PEM certificate and its key: %w", withoutPath(err))
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}

// withoutPath keeps a private key out of the log, if it was given in place of its path.
func withoutPath(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		return withPath.Err
	}
	return err
}

// mechanism returns nil for no login.
func mechanism(settings *config.SASL) kafkasasl.Mechanism {
	if settings == nil {
		return nil
	}
	auth := scram.Auth{User: settings.Username, Pass: string(settings.Password)}
	switch settings.Mechanism {
	case "scram-sha-256":
		return scramMechanism{auth.AsSha256Mechanism()}
	case "scram-sha-512":
		return scramMechanism{auth.AsSha512Mechanism()}
	}
	return plain.Mechanism{Username: auth.User, Password: auth.Pass}
}

// scramMechanism fits franz-go's SCRAM, which needs only the standard library, to kafka-go's transport.
type scramMechanism struct{ sasl.Mechanism }

func (m scramMechanism) Start(ctx context.Context) (kafkasasl.StateMachine, []byte, error) {
	session, first, err := m.Authenticate(ctx, "")
	return scramSession{session}, first, err
}

type scramSession struct{ sasl.Session }

func (s scramSession) Next(_ context.Context, challenge []byte) (bool, []byte, error) {
	return s.Challenge(challenge)
}
