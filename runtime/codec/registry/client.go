package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/internal/backoff"
	"github.com/streamgen/streamgen/runtime/internal/tlsconfig"
)

const (
	// patience is how long a request may take, and how long a first start waits for the registry.
	patience = 5 * time.Second
	// latest stands for a subject's newest version.
	latest = -1
)

var errUnknownID = errors.New("unknown schema id")

type client struct {
	*sr.Client
	http *http.Client
	env  connector.Env
}

func connect(settings *config.Registry, env connector.Env) (*client, error) {
	var urls []string
	for address := range strings.SplitSeq(settings.URL, ",") {
		u, err := url.Parse(strings.TrimSpace(address))
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || strings.Contains(address, "@") {
			return nil, errors.New("kafka.registry.url must be like http://localhost:8081, with any login in username and password")
		}
		urls = append(urls, u.String())
	}
	secure, err := tlsconfig.Load("kafka.registry.tls", settings.TLS)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: secure}
	c := &client{http: &http.Client{Transport: transport, Timeout: patience}, env: env}
	options := []sr.ClientOpt{sr.URLs(urls...), sr.HTTPClient(c.http), sr.UserAgent("streamgen")}
	if settings.Username != "" {
		options = append(options, sr.BasicAuth(settings.Username, string(settings.Password)))
	}
	c.Client, err = sr.NewClient(options...)
	return c, err
}

// isPatient reports whether the job has run before. On a first start a wrong address is likelier than an outage.
func (c *client) isPatient() bool { return c.env.State.Checkpoint > 0 && !c.env.DryRun }

// persist repeats a request while its failure may pass, and tells note of each outcome.
func (c *client) persist(ctx context.Context, forever bool, note func(error), try func(context.Context) error) error {
	began := time.Now()
	defer note(nil)
	for failures := 1; ; failures++ {
		err := try(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		status, _ := answer(err)
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		switch {
		case untrusted:
			return fmt.Errorf("the schema registry is not trusted; check kafka.registry.tls.ca: %w", err)
		case status == http.StatusUnauthorized || status == http.StatusForbidden:
			return fmt.Errorf("the schema registry refuses the job (HTTP %d); check kafka.registry.username and password, and that user's rights", status)
		case status != 0 && status < 500 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests:
			return fmt.Errorf("the schema registry answers HTTP %d: %.2000w", status, err)
		}
		err = fmt.Errorf("the schema registry is unavailable: %.300w", err)
		if !forever && time.Since(began) > patience {
			return fmt.Errorf("%w; check kafka.registry.url, and that it is running", err)
		}
		if note(err); failures%30 == 1 {
			c.env.Log.Warn("waiting for the schema registry", "for", c.env.Name, "error", err)
		}
		if !backoff.Wait(ctx, failures) {
			return ctx.Err()
		}
	}
}

// answer returns the HTTP status and the registry's own code, or zeros if it gave no answer.
func answer(err error) (status, code int) {
	if refusal, ok := errors.AsType[*sr.ResponseError](err); ok {
		return refusal.StatusCode, refusal.ErrorCode
	}
	return 0, 0
}

// probe finds a wrong address or login before any record needs the registry.
func (c *client) probe(ctx context.Context) error {
	return c.persist(ctx, false, func(error) {}, func(ctx context.Context) error {
		_, err := c.SchemaByID(ctx, math.MaxInt32)
		if status, code := answer(err); code == sr.ErrSchemaNotFound.Code {
			return nil
		} else if status == http.StatusForbidden {
			// A user who may read only some subjects can be forbidden an id that none of them has.
			_, err = c.Subjects(ctx)
		}
		return err
	})
}

// fetch returns a schema, after all that it refers to.
func (c *client) fetch(ctx context.Context, id uint32) (schemas []Schema, kind sr.SchemaType, err error) {
	if id > math.MaxInt32 {
		return nil, 0, errUnknownID
	}
	root, err := c.SchemaByID(ctx, int(id))
	// A 404 without this code comes from something that is no registry, and says nothing about the record.
	if _, code := answer(err); code == sr.ErrSchemaNotFound.Code {
		return nil, 0, errUnknownID
	} else if err != nil {
		return nil, 0, err
	}
	seen := map[string]bool{}
	var add func(name string, s sr.Schema) error
	add = func(name string, s sr.Schema) error {
		for _, ref := range s.References {
			if seen[ref.Name] {
				continue
			}
			seen[ref.Name] = true
			// Old records may need a version that has since been soft-deleted.
			found, err := c.SchemaByVersion(sr.WithParams(ctx, sr.ShowDeleted), ref.Subject, ref.Version)
			if err == nil {
				err = add(ref.Name, found.Schema)
			}
			if err != nil {
				return err
			}
		}
		schemas = append(schemas, Schema{name, s.Schema})
		return nil
	}
	err = add(fmt.Sprint("schema ", id), root)
	return schemas, root.Type, err
}

// register returns the id of a schema in a subject. A run that only checks asks whether it would be taken.
func (c *client) register(ctx context.Context, subject string, schema sr.Schema) (id int, err error) {
	var conflict string
	err = c.persist(ctx, c.isPatient(), func(error) {}, func(ctx context.Context) error {
		// A schema that is there already needs no right to write.
		known, err := c.LookupSchema(ctx, subject, schema)
		_, code := answer(err)
		switch {
		case code != sr.ErrSubjectNotFound.Code && code != sr.ErrSchemaNotFound.Code:
			id = known.ID
		case !c.env.DryRun:
			id, err = c.RegisterSchema(ctx, subject, schema, -1, -1)
			if status, _ := answer(err); status == http.StatusConflict {
				conflict, err = err.Error(), nil
			}
		case code == sr.ErrSubjectNotFound.Code:
			return nil
		default:
			var result sr.CheckCompatibilityResult
			if result, err = c.CheckCompatibility(sr.WithParams(ctx, sr.Verbose), subject, latest, schema); err == nil && !result.Is {
				conflict = strings.Join(append([]string{"it is incompatible with the latest version"}, result.Messages...), "; ")
			}
		}
		return err
	})
	if conflict != "" {
		return 0, fmt.Errorf("subject %s does not take the struct's schema: %s.\nUndo the change to the struct, write to another topic, or relax the subject's compatibility", subject, conflict)
	}
	return id, err
}
