package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"searchd/api/client"
	"searchd/sources"
	"searchd/sources/store"
)

// findInputs returns the files that paths and URLs stand for.
func findInputs(ctx context.Context, addresses []string) (inputs []client.Input, _ error) {
	for _, address := range addresses {
		if !strings.Contains(address, "://") {
			input, err := client.LocalInput(address)
			if err != nil {
				return nil, store.About(address, err)
			}
			inputs = append(inputs, input)
			continue
		}
		objects, err := sources.Local().Find(ctx, address)
		if err != nil {
			return nil, err
		} else if len(objects) == 0 {
			return nil, store.About(store.Web{}.Show(address), errors.New("no file matches"))
		}
		for _, o := range objects {
			input, err := remoteInput(ctx, o)
			if err != nil {
				return nil, store.About(o, err)
			}
			inputs = append(inputs, input)
		}
	}
	return inputs, nil
}

// remoteInput copies a file that can be read only from its start, since a load looks at it more than once.
func remoteInput(ctx context.Context, o store.Object) (client.Input, error) {
	input := client.Input{Name: o.String(), Size: o.Size, Open: func() (io.ReaderAt, func(), error) {
		ctx, cancel := context.WithCancel(ctx)
		return store.NewRanges(ctx, o, store.Range{Length: o.Size}), cancel, nil
	}}
	if !o.Stream {
		return input, nil
	}
	copied, err := store.Spool("", func(file io.Writer) error {
		body := o.NewReader(ctx, 0, -1)
		defer body.Close()
		_, err := io.Copy(file, body)
		return err
	})
	if err != nil {
		return input, err
	}
	input.Size, input.Open = copied.Size(), func() (io.ReaderAt, func(), error) { return copied, func() {}, nil }
	return input, nil
}
