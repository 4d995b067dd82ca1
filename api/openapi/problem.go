package openapi

import (
	"encoding/json"
	"errors"
	"net/http"

	"searchd/api/collection"
	"searchd/api/httpbody"
	"searchd/api/jsonscan"
	"searchd/internal/errcode"
	"searchd/loaders"
)

const problemType = "application/problem+json"

// Problem is an error, as RFC 9457 lays it out.
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	Code   string `json:"code,omitempty" doc:"The class of error, under the name that SQL gives it."`
	Field  string `json:"field,omitempty" doc:"The part of the request, or the field of a document, that is at fault."`
	Row    int64  `json:"row,omitempty" doc:"The document at fault, counted from 1."`
}

// Fail answers with err as a Problem.
func (h *Handler) Fail(w http.ResponseWriter, r *http.Request, err error) {
	p := Problem{Status: statusOf(err), Detail: err.Error(), Code: errcode.Of(err).Name}
	if row, ok := errors.AsType[*loaders.RowError](err); ok {
		p.Row, p.Field = row.Row, row.Column
	} else if field, ok := errors.AsType[*jsonscan.FieldError](err); ok {
		p.Field = field.Path
	}
	if p.Status == http.StatusInternalServerError {
		h.logger.Error("request failed", "method", r.Method, "path", r.URL.Path, "error", err)
	}
	sendProblem(w, r, p)
}

func sendProblem(w http.ResponseWriter, r *http.Request, p Problem) {
	p.Title = http.StatusText(p.Status)
	body, _ := json.Marshal(p) // plain fields always encode
	w.Header().Set("Content-Type", problemType)
	httpbody.SendError(w, r, p.Status, append(body, '\n'))
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, errcode.LimitExceeded) && !errors.Is(err, collection.ErrAnswerTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, collection.ErrNoDocument):
		return http.StatusNotFound
	}
	switch errcode.Of(err) {
	case errcode.UnknownTable, errcode.UnknownDatabase:
		return http.StatusNotFound
	case errcode.TableAlreadyExists:
		return http.StatusConflict
	case errcode.RequiredPassword, errcode.AuthenticationFailed:
		return http.StatusUnauthorized
	case errcode.AccessDenied, errcode.Readonly:
		return http.StatusForbidden
	case errcode.UnknownFormat:
		return http.StatusUnsupportedMediaType
	case errcode.TimeoutExceeded, errcode.QueryWasCancelled:
		return http.StatusRequestTimeout
	case errcode.NotImplemented:
		return http.StatusNotImplemented
	case errcode.MemoryLimitExceeded, errcode.TooManyParts, errcode.TooManySimultaneousQueries, errcode.Aborted:
		return http.StatusServiceUnavailable
	case errcode.NotEnoughSpace:
		return http.StatusInsufficientStorage
	case errcode.Unknown, errcode.LogicalError, errcode.CorruptedData, errcode.ChecksumDoesntMatch,
		errcode.CannotOpenFile, errcode.UnknownFormatVersion:
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}
