// Package client loads files into a server through its REST API.
package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"searchd/api/openapi"
)

// Client talks to one server.
type Client struct {
	URL      string // such as http://127.0.0.1:8123
	Password string // of any user; empty if the server has none
}

// Error is a server's refusal.
type Error struct{ openapi.Problem }

func (e *Error) Error() string { return e.Detail }

func collectionPath(name string) string { return "/v1/collections/" + url.PathEscape(name) }

// call sends a request and decodes its answer, if one is wanted. It returns the status of a success.
func (c Client) call(ctx context.Context, method, path, contentType string, body io.Reader, answer any) (int, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, body)
	if err != nil {
		return 0, err
	}
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	if c.Password != "" {
		request.Header.Set("Authorization", "Bearer "+c.Password)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		refusal := &Error{}
		if json.NewDecoder(response.Body).Decode(&refusal.Problem) != nil || refusal.Detail == "" {
			return 0, fmt.Errorf("the server answered %s", response.Status)
		}
		return 0, refusal
	}
	if answer == nil {
		return response.StatusCode, nil
	}
	decoder := json.NewDecoder(response.Body)
	decoder.UseNumber()
	return response.StatusCode, decoder.Decode(answer)
}
