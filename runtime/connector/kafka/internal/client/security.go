package client

import (
	"context"

	kafkasasl "github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/streamgen/streamgen/runtime/config"
)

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
