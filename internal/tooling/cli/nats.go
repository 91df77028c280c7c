package cli

import (
	"errors"

	"github.com/nats-io/nats.go"
)

// NATS is the flags that say where NATS is, and how to get in.
type NATS struct {
	URL   string `name:"nats" env:"DUNLIN_NATS" placeholder:"URL" help:"The NATS of a cluster, such as nats://localhost:4222 or tls://USER:PASSWORD@HOST."`
	Token string `name:"nats-token" env:"DUNLIN_NATS_TOKEN" placeholder:"TEXT" help:"The token that NATS asks for."`
	Creds string `name:"nats-creds" placeholder:"FILE" help:"A NATS credentials file."`
	CA    string `name:"nats-ca" placeholder:"FILE" help:"The PEM certificates to trust NATS by, in place of the system's."`
	Cert  string `name:"nats-cert" and:"nats-tls" placeholder:"FILE" help:"A PEM certificate to show to NATS."`
	Key   string `name:"nats-key" and:"nats-tls" placeholder:"FILE" help:"The PEM key of --nats-cert."`
}

// Check refuses files that would go unused.
func (f *NATS) Check() error {
	if f.URL == "" && f.Creds+f.CA+f.Cert != "" {
		return errors.New("--nats-creds, --nats-ca and --nats-cert need --nats")
	}
	return nil
}

// Options returns those of the connection.
func (f *NATS) Options() (options []nats.Option) {
	if f.Token != "" {
		options = append(options, nats.Token(f.Token))
	}
	if f.Creds != "" {
		options = append(options, nats.UserCredentials(f.Creds))
	}
	if f.CA != "" {
		options = append(options, nats.RootCAs(f.CA))
	}
	if f.Cert != "" {
		options = append(options, nats.ClientCert(f.Cert, f.Key))
	}
	return options
}
