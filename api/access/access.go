// Package access decides who a request comes from, and whether it may be served.
package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"searchd/internal/errcode"
)

// DefaultUser is the user of a request that names none.
const DefaultUser = "default"

// Account is a configured user.
type Account struct {
	Name     string `yaml:"name"`
	Password string `yaml:"password"`
	ReadOnly bool   `yaml:"read_only"`
}

// User is who a request comes from.
type User struct {
	Name     string
	ReadOnly bool
}

// Readonly returns the value of the readonly setting that the user's sessions start with.
func (u User) Readonly() int {
	if u.ReadOnly {
		return 2
	}
	return 0
}

// Guard checks requests against a list of accounts. With none, it admits only this machine.
type Guard struct{ accounts []account }

// account holds digests, so that comparing takes the same time whatever the lengths.
type account struct {
	user           User
	name, password [sha256.Size]byte
}

// NewGuard returns the guard for these accounts.
func NewGuard(accounts []Account) (*Guard, error) {
	g := &Guard{}
	for i, a := range accounts {
		if a.Name == "" || a.Password == "" {
			return nil, errcode.BadArguments.Errorf("user %d (%q) needs both a name and a password", i+1, a.Name)
		}
		for _, earlier := range accounts[:i] {
			if earlier.Name == a.Name {
				return nil, errcode.BadArguments.Errorf("user %q is configured twice", a.Name)
			}
			if earlier.Password == a.Password {
				return nil, errcode.BadArguments.Errorf("users %q and %q share a password, so a bearer token could mean either", earlier.Name, a.Name)
			}
		}
		g.accounts = append(g.accounts, account{User{a.Name, a.ReadOnly}, digest(a.Name), digest(a.Password)})
	}
	return g, nil
}

func digest(s string) [sha256.Size]byte { return sha256.Sum256([]byte(s)) }

func (g *Guard) isOpen() bool { return len(g.accounts) == 0 }

// CheckListen refuses to expose a server that has no password.
func (g *Guard) CheckListen(address string) error {
	if g.isOpen() && !isLoopback(address) {
		return errcode.AccessDenied.Errorf("listening on %s needs a password: set SEARCHD_PASSWORD, or listen on 127.0.0.1", address)
	}
	return nil
}

func isLoopback(address string) bool {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		host = strings.Trim(address, "[]")
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback()
	}
	return strings.EqualFold(host, "localhost")
}

// CheckOrigin refuses what a web page of another site makes a browser send. A password does not
// lift this, since a browser remembers it. A foreign host name is how DNS rebinding shows.
func (g *Guard) CheckOrigin(r *http.Request) error {
	if g.isOpen() && r.Host != "" && !isLoopback(r.Host) {
		return errcode.AccessDenied.Errorf("without a password, only localhost is served, not the host %q", r.Host)
	}
	if !isSameOrigin(r) {
		return errcode.AccessDenied.Errorf("requests from other web origins are refused")
	}
	return nil
}

func isSameOrigin(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site == "same-origin" || site == "none"
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true
	}
	parsed, err := url.Parse(origin)
	return err == nil && parsed.Host == r.Host
}

// Authenticate returns the user whose credentials r carries; query is its parsed URL query.
func (g *Guard) Authenticate(r *http.Request, query url.Values) (User, error) {
	c, err := credentialsOf(r, query)
	switch {
	case err != nil:
		return User{}, err
	case g.isOpen() && c.password == "" && c.name == DefaultUser:
		return User{Name: DefaultUser}, nil
	case g.isOpen():
		return User{}, errcode.AuthenticationFailed.Errorf("authentication failed: this server has no password, and only the user default")
	case c.password == "":
		return User{}, errcode.RequiredPassword.Errorf("a password is required")
	}
	name, password := digest(c.name), digest(c.password)
	found := -1
	for i, a := range g.accounts {
		matches := subtle.ConstantTimeCompare(a.password[:], password[:])
		if !c.isToken {
			matches &= subtle.ConstantTimeCompare(a.name[:], name[:])
		}
		found = subtle.ConstantTimeSelect(matches, i, found)
	}
	if found < 0 {
		return User{}, errcode.AuthenticationFailed.Errorf("authentication failed: the password is incorrect, or there is no such user")
	}
	return g.accounts[found].user, nil
}

type credentials struct {
	name, password string
	isToken        bool // the password alone picks the user
}

func credentialsOf(r *http.Request, query url.Values) (c credentials, err error) {
	ways := 0
	if authorization := r.Header.Get("Authorization"); authorization != "" {
		ways++
		var isBasic bool
		if scheme, token, _ := strings.Cut(authorization, " "); strings.EqualFold(scheme, "Bearer") {
			c = credentials{password: token, isToken: true}
		} else if c.name, c.password, isBasic = r.BasicAuth(); !isBasic {
			return c, errcode.AuthenticationFailed.Errorf("the Authorization header is neither Basic nor Bearer")
		}
	}
	for _, way := range [...]credentials{
		{name: r.Header.Get("X-Clickhouse-User"), password: r.Header.Get("X-Clickhouse-Key")},
		{name: query.Get("user"), password: query.Get("password")},
	} {
		if way != (credentials{}) {
			c = way
			ways++
		}
	}
	if ways > 1 {
		return c, errcode.AuthenticationFailed.Errorf("credentials may be sent in only one way: the Authorization header, X-ClickHouse headers or URL parameters")
	}
	if c.name == "" {
		c.name = DefaultUser
	}
	return c, nil
}
