package parser

import (
	"slices"
	"strings"
	"testing"
)

func TestMaskSecrets(t *testing.T) {
	check := func(text, want string) {
		t.Helper()
		if got := MaskSecrets(text); got != strings.ReplaceAll(want, "#", Hidden) {
			t.Errorf("%s became %s", text, got)
		}
	}
	for _, text := range []string{"SELECT url, s3 FROM t", "s3('u', 'CSV', 'a Int8', 'gzip')", "s3('u', NOSIGN, Parquet)", "url('http://h:80/a@b?q=1')", "s3("} {
		check(text, text)
	}
	check("FROM s3('u', 'id', 'pw', 'token', 'CSV', 'a Int8') x", "FROM s3('u', 'id', '#', '#', 'CSV', 'a Int8') x")
	check("can't read `S3` /* */ ('u', 'id', concat('p', 'w'))", "can't read `S3` /* */ ('u', 'id', '#')")
	check("s3('u', 'id', 'p", "s3('u', 'id', '#'")
	check("s3('u', 'id' 'pw')", "s3('u', '#')")
	check("url('http://me:p@w@h/a?x=1&X-Amz-Signature=pw&y', CSV, headers('A' = 'pw'))", "url('http://me:#@h/a?x=1&X-Amz-Signature=#&y', CSV, headers('#'))")
	check("AzureBlobStorage('AccountName=a;AccountKey=p/w==;B=c', 'c', 'p')", "AzureBlobStorage('AccountName=a;AccountKey=#;B=c', 'c', 'p')")
	check("azureBlobStorage('u', 'CSV', 'p', 'account', 'pw')", "azureBlobStorage('u', 'CSV', 'p', 'account', '#')")
	check("SETTINGS catalog_credential = 'id:pw', warehouse = 'w'", "SETTINGS catalog_credential = '#', warehouse = 'w'")
}

func TestSecrets(t *testing.T) {
	got := Secrets(`url('http://me:one@h', 'id', 't\'wo', headers('A' = 'three'))`)
	if !slices.Equal(got, []string{"one", "t'wo", "three"}) {
		t.Errorf("got %q", got)
	}
}

func TestSyntaxErrorQuotesNoSecret(t *testing.T) {
	for _, args := range []string{"'id' 'hunter2')", "'id, 'hunter2')", "'id', 'hunter2)"} {
		if _, err := Parse("SELECT * FROM s3('u', " + args); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", args, err)
		}
	}
}
