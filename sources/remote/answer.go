package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"

	"searchd/engine/column"
	"searchd/engine/types"
	"searchd/internal/errcode"
	"searchd/loaders"
	"searchd/sql/shards"
)

const maxErrorBytes = 16 << 10

var exception = regexp.MustCompile(`(?s)Code: (\d{1,6})\. DB::\w*Exception: (.*)\. \(([A-Z_0-9]+)\)`)

// exceptionIn returns the error that a server has spelled out in text, or nil.
func exceptionIn(text []byte) error {
	found := exception.FindSubmatch(text)
	if found == nil {
		return nil
	}
	number, _ := strconv.Atoi(string(found[1]))
	return errcode.Code{Number: number, Name: string(found[3])}.Errorf("%s", found[2])
}

// answer is the result of one shard. Its connection ends with the context of the request.
type answer struct {
	ctx      context.Context
	address  string
	response *http.Response
	reader   loaders.Reader
	columns  int

	// next is passed on only once what follows it has been read, since the text of an error can complete a block that was cut short.
	next   column.Block
	ended  bool
	tail   []byte // the last bytes of the body
	broken error  // of the connection
}

func readAnswer(ctx context.Context, address string, response *http.Response, header []types.Field) (_ *answer, err error) {
	a := &answer{ctx: ctx, address: address, response: response, columns: len(header)}
	if len(header) == 0 {
		header = []types.Field{shards.Placeholder}
	}
	if a.reader, err = loaders.NewReader("Native", a, loaders.ReadOptions{Columns: header, SkipUnknown: true}); err != nil {
		err = a.explain(err)
	} else {
		err = a.advance()
	}
	if err != nil {
		response.Body.Close()
	}
	return a, err
}

// Read implements io.Reader for the body.
func (a *answer) Read(p []byte) (int, error) {
	n, err := a.response.Body.Read(p)
	if len(a.tail) > 2*maxErrorBytes {
		a.tail = append(a.tail[:0], a.tail[len(a.tail)-maxErrorBytes:]...)
	}
	if a.tail = append(a.tail, p[max(0, n-maxErrorBytes):n]...); err != nil && err != io.EOF {
		a.broken = err
	}
	return n, err
}

func (a *answer) advance() (err error) {
	a.next, err = a.reader.Next()
	if a.ended = err == io.EOF && a.broken == nil; err == nil || a.ended { //nolint:errorlint // a wrapped one is input that was cut short
		return nil
	}
	return a.explain(err)
}

// explain finds out why the body could not be decoded.
func (a *answer) explain(err error) error {
	_, _ = io.CopyN(io.Discard, a, maxErrorBytes) // broken keeps its error
	if a.ctx.Err() != nil {
		return context.Cause(a.ctx)
	}
	if _, text, found := bytes.Cut(a.tail, []byte("\r\n__exception__\r\n")); found && exceptionIn(text) != nil {
		return fmt.Errorf("received from %s: %w", a.address, exceptionIn(text))
	}
	if a.broken != nil {
		return errcode.NetworkError.Errorf("%s: the connection was cut in the middle of the result: %v", a.address, a.broken)
	}
	return fmt.Errorf("the answer of %s: %w", a.address, err)
}

// push is the external.Piece of the answer.
func (a *answer) push(push func(column.Block) error) (err error) {
	defer a.reader.Close()
	defer a.response.Body.Close()
	for !a.ended && err == nil {
		block := a.next
		if err = a.advance(); err == nil {
			block.Columns = block.Columns[:a.columns]
			err = push(block)
		}
	}
	return err
}
