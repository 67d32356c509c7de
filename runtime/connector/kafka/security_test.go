package kafka_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

const password = "right-secret"

var mechanisms = []string{"plain", "scram-sha-256", "scram-sha-512"}

// secured starts a cluster with the topic t that wants a client certificate and a login, and returns TLS settings for it.
func secured(t *testing.T) (*kfake.Cluster, config.TLS) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{"kafka.test"}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	save := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		must(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	server := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}}, ClientAuth: tls.RequireAnyClientCert}
	options := []kfake.Opt{kfake.NumBrokers(1), kfake.SeedTopics(1, "t"), kfake.TLS(server), kfake.EnableSASL()}
	for _, mechanism := range mechanisms {
		options = append(options, kfake.Superuser(strings.ToUpper(mechanism), "job", password))
	}
	fake, err := kfake.NewCluster(options...)
	must(t, err)
	t.Cleanup(fake.Close)
	path := save("CERTIFICATE", cert)
	return fake, config.TLS{Enabled: true, CA: path, Cert: path, Key: save("PRIVATE KEY", key), ServerName: "kafka.test"}
}

func login(t *testing.T, brokers []string, encryption config.TLS, mechanism string, password config.Secret) (origin, *target) {
	security := config.KafkaSecurity{TLS: &encryption, SASL: &config.SASL{Mechanism: mechanism, Username: "job", Password: password}}
	return origin{t, config.KafkaSource{Brokers: brokers, Topics: []string{"t"}, KafkaSecurity: security}, testEnv(t, "orders")},
		&target{t: t, settings: config.KafkaSink{Brokers: brokers, Topic: "t", KafkaSecurity: security}, env: connector.SinkEnv{Env: testEnv(t, "out")}}
}

func TestLogin(t *testing.T) {
	t.Parallel()
	for _, mechanism := range mechanisms {
		fake, encryption := secured(t)
		in, out := login(t, fake.ListenAddrs(), encryption, mechanism, password)
		r, w := read(t, in.open(), 0, nil), out.open()
		// A broker hangs up when a login expires, and also if it stops during one.
		for _, key := range []kmsg.Key{kmsg.Produce, kmsg.Fetch, kmsg.EndTxn, kmsg.SASLAuthenticate} {
			fake.ControlKey(int16(key), func(kmsg.Request) (kmsg.Response, error, bool) { return nil, io.EOF, true })
		}
		must(t, w.Write(t.Context(), 1, keyed("", "1")))
		r.expect("1")

	}
}

func TestWrongPassword(t *testing.T) {
	t.Parallel()
	fake, encryption := secured(t)
	in, out := login(t, fake.ListenAddrs(), encryption, "plain", "wrong-secret")
	_, hungUp := in.tryOpen()
	mentions(t, hungUp, "kafka.sasl")

	// Apache Kafka gives a reason before it hangs up.
	fake.ControlKey(int16(kmsg.SASLAuthenticate), func(req kmsg.Request) (kmsg.Response, error, bool) {
		fake.KeepControl()
		return &kmsg.SASLAuthenticateResponse{Version: req.GetVersion(), ErrorCode: kerr.SaslAuthenticationFailed.Code}, nil, true
	})
	_, refused := out.tryOpen()
	mentions(t, refused, "cannot log in", "kafka.sasl")
	out.env.State.Checkpoint = 1 // it waits out an outage, but not this
	_, restored := out.tryOpen()
	mentions(t, restored, "cannot log in")
	equal(t, false, strings.Contains(hungUp.Error()+refused.Error(), "-secret"))
}

func TestBadTLS(t *testing.T) {
	t.Parallel()
	fake, good := secured(t)
	for want, spoil := range map[string]func(*config.TLS){
		"unknown authority": func(c *config.TLS) { c.CA = "" },
		"not other.test":    func(c *config.TLS) { c.ServerName = "other.test" },
		"no PEM":            func(c *config.TLS) { c.CA = c.Key },
		"kafka.tls.key":     func(c *config.TLS) { c.Key = "pasted-secret" },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			encryption := good
			spoil(&encryption)
			in, _ := login(t, fake.ListenAddrs(), encryption, "plain", password)
			_, err := in.tryOpen()
			mentions(t, err, want)
			equal(t, false, strings.Contains(err.Error(), "-secret"))
		})
	}
}
