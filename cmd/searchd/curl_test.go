package main

import (
	"cmp"
	"fmt"
	"io"
	"mime/multipart"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/interp"

	"searchd/api/apitest"
)

// curl does what the manual asks of the real one, on one server, and fails on an HTTP error.
func curl(shell interp.HandlerContext, server string, args []string) error {
	var flags struct {
		URL        string   `arg:""`
		Request    string   `short:"X"`
		Header     []string `short:"H" sep:"none"`
		Data       string   `short:"d"`
		DataBinary string
		Form       []string `short:"F" sep:"none"`
		Output     string   `short:"o"`
		Silent     bool     `short:"s"`
		NoBuffer   bool     `short:"N"`
		Include    bool     `short:"i"`
	}
	if _, err := kong.Must(&flags).Parse(args); err != nil {
		return err
	}
	path, ours := strings.CutPrefix(flags.URL, server)
	if !ours {
		return fmt.Errorf("%s is not on the test's server", flags.URL)
	}
	method, body, headers := "GET", cmp.Or(flags.Data, flags.DataBinary), []string{}
	if body != "" {
		method, headers = "POST", []string{"Content-Type", "application/x-www-form-urlencoded"}
	}
	if name, isFile := strings.CutPrefix(body, "@"); isFile {
		read := func() ([]byte, error) { return os.ReadFile(filepath.Join(shell.Dir, name)) }
		if name == "-" {
			read = func() ([]byte, error) { return io.ReadAll(shell.Stdin) }
		}
		content, err := read()
		if err != nil {
			return err
		}
		if body = string(content); flags.Data != "" {
			body = strings.NewReplacer("\r", "", "\n", "").Replace(body)
		}
	}
	if flags.Form != nil {
		var form strings.Builder
		w := multipart.NewWriter(&form)
		for _, field := range flags.Form {
			if err := addField(w, shell.Dir, field); err != nil {
				return err
			}
		}
		w.Close()
		method, body, headers = "POST", form.String(), []string{"Content-Type", w.FormDataContentType()}
	}
	for _, header := range flags.Header {
		name, value, _ := strings.Cut(header, ":")
		headers = append(headers, name, strings.TrimSpace(value))
	}
	a := apitest.Server{URL: server}.Try(cmp.Or(flags.Request, method)+" "+path, body, headers...)
	if a.Err != nil || a.Status >= 300 {
		return fmt.Errorf("%s answered %d %s: %w", path, a.Status, a.Body, a.Err)
	}
	if flags.Output != "" {
		return os.WriteFile(filepath.Join(shell.Dir, flags.Output), []byte(a.Body), 0o600)
	}
	_, err := io.WriteString(shell.Stdout, a.Body)
	return err
}

// addField writes name=value or name=@file.
func addField(w *multipart.Writer, folder, field string) error {
	name, value, _ := strings.Cut(field, "=")
	file, isFile := strings.CutPrefix(value, "@")
	if !isFile {
		return w.WriteField(name, value)
	}
	content, err := os.ReadFile(filepath.Join(folder, file))
	if err != nil {
		return err
	}
	part, err := w.CreateFormFile(name, file)
	if err == nil {
		_, err = part.Write(content)
	}
	return err
}
