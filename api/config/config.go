// Package config reads the server's YAML file.
package config

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"go.yaml.in/yaml/v3"

	"searchd/api"
	"searchd/api/access"
	"searchd/sql/udf"
)

// Config is how a server is set up. The tags declare both the file's keys and the flags of serve.
type Config struct {
	Data         string           `yaml:"data" env:"SEARCHD_DATA" placeholder:"DIR" help:"The data folder (default ./data)."`
	Listen       string           `yaml:"listen" env:"SEARCHD_LISTEN" placeholder:"HOST:PORT" help:"The address to serve on (default 127.0.0.1:8123)."`
	FlightListen string           `yaml:"flight_listen" env:"SEARCHD_FLIGHT_LISTEN" placeholder:"HOST:PORT" help:"Also serve Arrow Flight, on this address."`
	Demo         bool             `yaml:"demo" env:"SEARCHD_DEMO" help:"Add the collection demo, and print requests to try."`
	MaxBodySize  int64            `yaml:"max_body_size" env:"SEARCHD_MAX_BODY_SIZE" placeholder:"BYTES" help:"The largest upload, once decompressed (default 64 GiB)."`
	MaxMemory    int64            `yaml:"max_memory" env:"SEARCHD_MAX_MEMORY" placeholder:"BYTES" help:"The most that queries and index builds hold together (default 3/4 of the machine's or container's memory)."`
	MaxQueries   int              `yaml:"max_queries" env:"SEARCHD_MAX_QUERIES" placeholder:"N" help:"The most SQL statements and REST calls at a time (default 1000)."`
	TLSCert      string           `yaml:"tls_cert" name:"tls-cert" env:"SEARCHD_TLS_CERT" placeholder:"FILE" help:"Serve HTTPS with this certificate chain, in PEM."`
	TLSKey       string           `yaml:"tls_key" name:"tls-key" env:"SEARCHD_TLS_KEY" placeholder:"FILE" help:"The certificate's private key, in PEM."`
	LogLevel     string           `yaml:"log_level" env:"SEARCHD_LOG_LEVEL" placeholder:"LEVEL" help:"debug, info, warn or error (default info)."`
	LogFormat    string           `yaml:"log_format" env:"SEARCHD_LOG_FORMAT" placeholder:"FORMAT" help:"text or json (default text)."`
	AllowHosts   []string         `yaml:"allow_hosts" name:"allow-host" env:"SEARCHD_ALLOW_HOSTS" placeholder:"HOST[:PORT]|CIDR" help:"Let queries reach these loopback, private or link-local addresses."`
	Password     string           `yaml:"password" kong:"-"` // no flag, which other users of the machine could see
	Users        []access.Account `yaml:"users" kong:"-"`
	UDF          udf.Config       `yaml:"udf" kong:"-"`
}

// Complete fills in what c leaves out: from the file at path if there is one, and then from the defaults.
func (c Config) Complete(path string) (Config, error) {
	file, err := read(path)
	if err != nil {
		return c, fmt.Errorf("cannot read the configuration %s: %w", path, err)
	}
	c = Config{
		Data:         cmp.Or(c.Data, file.Data, "./data"),
		Listen:       cmp.Or(c.Listen, file.Listen, "127.0.0.1:8123"),
		FlightListen: cmp.Or(c.FlightListen, file.FlightListen),
		Demo:         c.Demo || file.Demo,
		MaxBodySize:  cmp.Or(c.MaxBodySize, file.MaxBodySize, api.DefaultMaxBodySize),
		MaxMemory:    cmp.Or(c.MaxMemory, file.MaxMemory),
		MaxQueries:   cmp.Or(c.MaxQueries, file.MaxQueries),
		TLSCert:      cmp.Or(c.TLSCert, file.TLSCert),
		TLSKey:       cmp.Or(c.TLSKey, file.TLSKey),
		LogLevel:     cmp.Or(c.LogLevel, file.LogLevel, "info"),
		LogFormat:    cmp.Or(c.LogFormat, file.LogFormat, "text"),
		Password:     cmp.Or(c.Password, file.Password),
		AllowHosts:   append(c.AllowHosts, file.AllowHosts...),
		Users:        file.Users,
		UDF:          file.UDF,
	}
	if c.MaxBodySize < 0 || c.MaxMemory < 0 || c.MaxQueries < 0 {
		return c, errors.New("a limit cannot be negative")
	}
	if c.MaxMemory == 0 {
		available, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
		if err != nil {
			return c, fmt.Errorf("cannot tell how much memory there is, so give --max-memory: %w", err)
		}
		c.MaxMemory = int64(available / 4 * 3)
	}
	return c, nil
}

func read(path string) (c Config, err error) {
	if path == "" {
		return c, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return c, err
	}
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	if err = decoder.Decode(&c); errors.Is(err, io.EOF) {
		return c, nil
	}
	return c, err
}

// Logger returns the logger that writes to w as configured.
func (c Config) Logger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(c.LogLevel)) != nil {
		return nil, fmt.Errorf("the log level %q is not debug, info, warn or error", c.LogLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); c.LogFormat {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("the log format %q is not text or json", c.LogFormat)
}

// TLS returns the configuration of HTTPS, or nil for plain HTTP.
func (c Config) TLS() (*tls.Config, error) {
	switch {
	case c.TLSCert == "" && c.TLSKey == "":
		return nil, nil
	case c.TLSCert == "" || c.TLSKey == "":
		return nil, errors.New("TLS needs both a certificate and its key")
	}
	certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("cannot load the TLS certificate: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}

// Accounts returns the configured users, and the default user if Password is set.
func (c Config) Accounts() []access.Account {
	if c.Password == "" {
		return c.Users
	}
	return append([]access.Account{{Name: access.DefaultUser, Password: c.Password}}, c.Users...)
}
