package sources_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"searchd/internal/errcode"
)

func TestDictionariesOverFilesAndURLs(t *testing.T) {
	s := newServer(t, "127.0.0.1")
	web := serve(t, http.FileServer(http.Dir(s.files)).ServeHTTP)
	for _, source := range []string{"FILE(PATH 'c.csv' FORMAT 'CSVWithNames')", "FILE(PATH 'c.csv')", "HTTP(URL '" + web + "/c.csv' FORMAT 'CSV')"} {
		for _, layout := range []string{"HASHED()", "CACHE(SIZE_IN_CELLS 9)"} {
			const lookup = "SELECT dictGet(city, 'name', number) FROM numbers(1, 2)"
			s.run(fmt.Sprintf("CREATE OR REPLACE DICTIONARY city (id UInt64, name String DEFAULT '?') PRIMARY KEY id SOURCE(%s) LAYOUT(%s)", source, layout))
			s.refuse(lookup, errcode.FileDoesntExist, "c.csv")
			s.save("c.csv", "name,id\nOslo,1\n")
			s.expect(lookup, "Oslo; ?")
			s.save("c.csv", "name,id\nBergen,2\n")
			s.expect(lookup, "Oslo; ?")
			s.run("SYSTEM RELOAD DICTIONARY city")
			s.expect(lookup, "?; Bergen")
			if err := os.Remove(filepath.Join(s.files, "c.csv")); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestDictionariesReachNoFurtherThanQueries(t *testing.T) {
	s := newServer(t)
	s.save("../outside.csv", "1\n")
	web := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a host that is not allowed was asked") })
	for _, source := range []string{"FILE(PATH '../outside.csv')", "HTTP(URL '" + web + "/c.csv')"} {
		s.run(fmt.Sprintf("CREATE OR REPLACE DICTIONARY d (id UInt64) PRIMARY KEY id SOURCE(%s) LAYOUT(HASHED())", source))
		s.refuse("SELECT dictHas(d, 1)", errcode.AccessDenied, "dictionary default.d")
	}
}
