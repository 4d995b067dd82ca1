package egress

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"searchd/internal/errcode"
)

// These addresses are only judged, never dialled.
func TestPermits(t *testing.T) {
	check := func(allowed, host, addresses string, want bool) {
		t.Helper()
		d, err := Restricted(strings.Fields(allowed))
		if err != nil {
			t.Fatal(err)
		}
		for _, address := range strings.Fields(addresses) {
			if got := d.permits(host, netip.AddrPortFrom(netip.MustParseAddr(address), 9000)); got != want {
				t.Errorf("with %q allowed, %s at %s is permitted: %v", allowed, host, address, got)
			}
		}
	}
	check("", "a", "8.8.8.8 2606:4700::1111 64:ff9b::808:808", true)
	check("", "a", `127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 168.63.129.16
		224.0.0.1 255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::7f00:1 fe80::1%eth0 fd00:ec2::254 64:ff9b::a00:1 2002:a00:1::`, false)
	check("10.0.0.0/8 ::1 127.0.0.1:9000", "a", "10.1.2.3 ::1 127.0.0.1 ::ffff:10.0.0.1", true)
	check("10.0.0.0/8 [::1]:80 127.0.0.1:80 b", "a", "192.168.0.1 ::1 127.0.0.1", false)
	check("Store:9000", "store", "10.1.2.3", true)
	check("10.0.0.1", "", "127.0.0.1", false)
}

func TestBadRules(t *testing.T) {
	for _, text := range []string{"", "http://store", "store:0", "store:x", "10.0.0.0/99", "*"} {
		if _, err := Restricted([]string{text}); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestRedirectIsChecked(t *testing.T) {
	visits := 0
	inner := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits++ }))
	defer inner.Close()
	outer := httptest.NewServer(http.RedirectHandler(inner.URL, http.StatusFound))
	defer outer.Close()
	get := func(d *Dialer) error {
		response, err := (&http.Client{Transport: d.Transport()}).Get(outer.URL)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	onlyOuter, _ := Restricted([]string{outer.Listener.Addr().String()})
	for _, d := range []*Dialer{{}, onlyOuter} {
		if err := get(d); !errors.Is(err, errcode.AccessDenied) || visits > 0 {
			t.Errorf("got %v after %d visits", err, visits)
		}
	}
	both, _ := Restricted([]string{"127.0.0.1"})
	if err := errors.Join(get(both), get(Unrestricted())); err != nil || visits != 2 {
		t.Errorf("got %v after %d visits", err, visits)
	}
}
