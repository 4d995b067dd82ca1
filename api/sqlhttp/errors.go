package sqlhttp

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"searchd/api/httpbody"
	"searchd/internal/errcode"
	"searchd/internal/memory"
	"searchd/sql"
)

// Fail answers with err in the form that ClickHouse's clients parse.
func (*Handler) Fail(w http.ResponseWriter, r *http.Request, err error) {
	(&response{w: w, r: r}).fail(err)
}

func (o *response) fail(err error) {
	o.w.Header().Set("Content-Type", "text/plain; charset=UTF-8")
	o.markFailed(err)
	o.setSummary("")
	httpbody.SendError(o.w, o.r, o.status, o.whole([]byte(exceptionText(err))))
}

// markFailed puts err in the head of the answer, unless that has left.
func (o *response) markFailed(err error) {
	o.status = statusOf(err)
	o.setHeader("X-ClickHouse-Exception-Code", strconv.Itoa(errcode.Of(err).Number))
}

func exceptionText(err error) string {
	code := errcode.Of(err)
	return fmt.Sprintf("Code: %d. DB::Exception: %s. (%s) (version %s)\n", code.Number, strings.TrimSuffix(err.Error(), "."), code.Name, sql.Version)
}

// exceptionBlock is how an error ends an answer that has already begun.
func exceptionBlock(err error, tag string) string {
	text := exceptionText(err)
	return fmt.Sprintf("\r\n__exception__\r\n%s\r\n%s%d %s\r\n__exception__\r\n", tag, text, len(text), tag)
}

func statusOf(err error) int {
	if errors.Is(err, httpbody.ErrTooLarge) {
		return http.StatusRequestEntityTooLarge
	}
	if errors.Is(err, memory.ErrFull) {
		return http.StatusServiceUnavailable
	}
	code := errcode.Of(err)
	switch code {
	case errcode.SyntaxError, errcode.BadArguments, errcode.IncorrectData, errcode.TypeMismatch, errcode.TooDeepAST,
		errcode.DuplicateColumn, errcode.IllegalColumn:
		return http.StatusBadRequest
	case errcode.UnknownTable, errcode.UnknownDatabase, errcode.UnknownIdentifier, errcode.UnknownFunction,
		errcode.UnknownType, errcode.UnknownStorage, errcode.UnknownFormat, errcode.UnknownSetting:
		return http.StatusNotFound
	case errcode.RequiredPassword:
		return http.StatusUnauthorized
	case errcode.AuthenticationFailed, errcode.AccessDenied:
		return http.StatusForbidden
	case errcode.TimeoutExceeded:
		return http.StatusRequestTimeout
	case errcode.TooManySimultaneousQueries, errcode.TooManyParts:
		return http.StatusServiceUnavailable
	case errcode.NotImplemented:
		return http.StatusNotImplemented
	}
	if strings.HasPrefix(code.Name, "CANNOT_PARSE_") {
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}
