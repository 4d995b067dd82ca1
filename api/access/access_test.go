package access

import "testing"

func TestListeningBeyondLoopbackNeedsAPassword(t *testing.T) {
	open, _ := NewGuard(nil)
	locked, _ := NewGuard([]Account{{Name: "a", Password: "p"}})
	for address, isLocal := range map[string]bool{
		"127.0.0.1:1": true, "localhost:1": true, "[::1]:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "example.com:1": false, "": false,
	} {
		if err := open.CheckListen(address); (err == nil) != isLocal {
			t.Errorf("%q without a password: %v", address, err)
		}
		if err := locked.CheckListen(address); err != nil {
			t.Errorf("%q with a password: %v", address, err)
		}
	}
}

func TestAmbiguousAccountsAreRefused(t *testing.T) {
	for _, accounts := range [][]Account{
		{{Name: "a"}},
		{{Password: "p"}},
		{{Name: "a", Password: "p"}, {Name: "a", Password: "q"}},
		{{Name: "a", Password: "p"}, {Name: "b", Password: "p"}},
	} {
		if _, err := NewGuard(accounts); err == nil {
			t.Errorf("%v was accepted", accounts)
		}
	}
}
