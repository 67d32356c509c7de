// Package tlsconfig turns the tls settings of a spec into a client's configuration.
package tlsconfig

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/streamgen/streamgen/runtime/config"
)

// Load reads the files that the settings at a key of the spec name. It returns nil if TLS is not asked for.
func Load(key string, settings *config.TLS) (*tls.Config, error) {
	if settings == nil || !settings.Enabled {
		return nil, nil
	}
	c := &tls.Config{ServerName: settings.ServerName}
	if settings.CA != "" {
		pem, err := os.ReadFile(settings.CA)
		if err != nil {
			return nil, fmt.Errorf("%s.ca must be the path of a PEM file: %w", key, withoutPath(err))
		}
		if c.RootCAs = x509.NewCertPool(); !c.RootCAs.AppendCertsFromPEM(pem) {
			return nil, errors.New(key + ".ca names a file that holds no PEM certificate")
		}
	}
	if settings.Cert != "" || settings.Key != "" {
		pair, err := tls.LoadX509KeyPair(settings.Cert, settings.Key)
		if err != nil {
			return nil, fmt.Errorf("%s.cert and %s.key must be the paths of a PEM certificate and its key: %w", key, key, withoutPath(err))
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
