package remote

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"searchd/internal/errcode"
	"searchd/sources/store"
)

const maxAddresses = 1000

// httpPorts gives the HTTP port that each of ClickHouse's TCP ports stands for.
var httpPorts = map[string]string{"9000": "8123", "9440": "8443"}

// shardsOf returns the replicas of each shard of a pattern, as host:port.
func shardsOf(pattern string, secure bool) (shards [][]string, _ error) {
	patterns, err := expand(pattern, ',')
	if err != nil {
		return nil, err
	}
	total := 0
	for _, shard := range patterns {
		replicas, err := expand(shard, '|')
		if total += len(replicas); err == nil && total > maxAddresses {
			err = errTooMany
		}
		for i := 0; i < len(replicas) && err == nil; i++ {
			replicas[i], err = httpAddress(replicas[i], secure)
		}
		if err != nil {
			return nil, err
		}
		shards = append(shards, replicas)
	}
	return shards, nil
}

var errTooMany = errcode.LimitExceeded.Errorf("the pattern stands for more than %d addresses", maxAddresses)

// expand cuts a pattern at a separator outside braces, and spells out the braces that hold it, and ranges.
func expand(pattern string, separator rune) (all []string, _ error) {
	depth := 0
	parts := strings.FieldsFunc(pattern, func(r rune) bool {
		depth += strings.Count(string(r), "{") - strings.Count(string(r), "}")
		return r == separator && depth == 0
	})
	for _, part := range parts {
		spelled, err := store.Expand(strings.ReplaceAll(strings.TrimSpace(part), string(separator), ","))
		if all = append(all, spelled...); err != nil || len(all) > maxAddresses {
			return nil, errTooMany
		}
	}
	if all == nil {
		return nil, errcode.BadArguments.Errorf("the first argument must hold an address")
	}
	return all, nil
}

func httpAddress(address string, secure bool) (string, error) {
	parsed, err := url.Parse("//" + address)
	if err != nil || parsed.Host != address || parsed.Hostname() == "" || strings.ContainsAny(address, "{},") {
		// It is not quoted, as it may hold a password.
		return "", errcode.BadArguments.Errorf("an address is host or host:port, without a scheme, a user or a path")
	}
	port := cmp.Or(parsed.Port(), "9000")
	if secure {
		port = cmp.Or(parsed.Port(), "9440")
	}
	return net.JoinHostPort(parsed.Hostname(), cmp.Or(httpPorts[port], port)), nil
}
