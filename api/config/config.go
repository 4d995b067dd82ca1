// Package config reads the server's YAML file.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"go.yaml.in/yaml/v3"

	"searchd/api"
	"searchd/api/access"
)

// Config is how a server is set up. The tags declare both the file's keys and the flags of serve.
type Config struct {
	Data        string           `yaml:"data" env:"SEARCHD_DATA" placeholder:"DIR" help:"The data folder (default ./data)."`
	Listen      string           `yaml:"listen" env:"SEARCHD_LISTEN" placeholder:"HOST:PORT" help:"The address to serve on (default 127.0.0.1:8123)."`
	Demo        bool             `yaml:"demo" env:"SEARCHD_DEMO" help:"Add the collection demo, and print requests to try."`
	MaxBodySize int64            `yaml:"max_body_size" env:"SEARCHD_MAX_BODY_SIZE" placeholder:"BYTES" help:"The largest upload, once decompressed (default 64 GiB)."`
	Password    string           `yaml:"password" kong:"-"` // no flag, which other users of the machine could see
	Users       []access.Account `yaml:"users" kong:"-"`
}

// Complete fills in what c leaves out: from the file at path if there is one, and then from the defaults.
func (c Config) Complete(path string) (Config, error) {
	file, err := read(path)
	if err != nil {
		return c, fmt.Errorf("cannot read the configuration %s: %w", path, err)
	}
	c = Config{
		Data:        cmp.Or(c.Data, file.Data, "./data"),
		Listen:      cmp.Or(c.Listen, file.Listen, "127.0.0.1:8123"),
		Demo:        c.Demo || file.Demo,
		MaxBodySize: cmp.Or(c.MaxBodySize, file.MaxBodySize, api.DefaultMaxBodySize),
		Password:    cmp.Or(c.Password, file.Password),
		Users:       file.Users,
	}
	if c.MaxBodySize < 0 {
		return c, errors.New("the largest body size cannot be negative")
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

// Accounts returns the configured users, and the default user if Password is set.
func (c Config) Accounts() []access.Account {
	if c.Password == "" {
		return c.Users
	}
	return append([]access.Account{{Name: access.DefaultUser, Password: c.Password}}, c.Users...)
}
