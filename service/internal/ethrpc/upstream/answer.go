package upstream

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode"

	"github.com/tutti/tutti/service/internal/ethrpc/jsonrpc"
)

const maxMessageLength = 1000

// revertData finds the bytes in an error's data, which nodes give bare, after a word, or in an object.
var revertData = regexp.MustCompile(`(?:^"(?:Reverted )?|"data"\s*:\s*")(0x[0-9a-fA-F]*)"`)

// A refusal is an error that the node has given for a call that it has read.
type refusal struct{ cause *jsonrpc.Error }

func (r refusal) Error() string { return r.cause.Message }
func (r refusal) Unwrap() error { return r.cause }

// IsRefusal tells the node's own no from its silence, nonsense or overload. A no can be a lie.
func IsRefusal(err error) bool {
	_, is := errors.AsType[refusal](err)
	return is
}

func unusable(format string, args ...any) error {
	return jsonrpc.Errorf(jsonrpc.CodeServer, "the upstream node "+format, args...)
}

func readAnswer(status int, body []byte, hidden secrets) (json.RawMessage, error) {
	var answer struct {
		Result json.RawMessage
		Error  *struct {
			Code    int32
			Message string
			Data    json.RawMessage
		}
	}
	switch isJSON := len(body) <= maxAnswerSize && json.Unmarshal(body, &answer) == nil; {
	case status == http.StatusTooManyRequests:
		return nil, jsonrpc.Errorf(jsonrpc.CodeLimit, "the upstream node takes no more calls now (HTTP 429)")
	case status/100 == 3:
		return nil, unusable("redirects (HTTP %d), and no redirect is followed", status)
	case status != http.StatusOK && (!isJSON || answer.Error == nil):
		return nil, unusable("answered with HTTP %d", status)
	case len(body) > maxAnswerSize:
		return nil, unusable("gave an answer of more than %d MiB", maxAnswerSize>>20)
	case !isJSON || answer.Error == nil && answer.Result == nil:
		return nil, unusable("gave an answer that is not JSON-RPC")
	case answer.Error == nil:
		if result := hidden.fromResult(bytes.ToValidUTF8(answer.Result, []byte("?"))); json.Valid(result) {
			return result, nil
		}
		return nil, unusable("gave an answer that quotes its own address")
	}
	failure := &jsonrpc.Error{Code: int(answer.Error.Code), Message: plain(hidden.fromText(answer.Error.Message))}
	if found := revertData.FindSubmatch(answer.Error.Data); found != nil {
		failure.Data = string(hidden.fromResult(found[1]))
	}
	// These are the codes by which viem knows a provider's rate limit.
	isLimit := failure.Code == jsonrpc.CodeLimit || failure.Code == -32007 || failure.Code == http.StatusTooManyRequests
	if isLimit || status != http.StatusOK && status != http.StatusBadRequest {
		return nil, failure
	}
	return nil, refusal{failure}
}

// plain leaves nothing that a terminal or a log would act on.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, fmt.Sprintf("%.*s", maxMessageLength, text))
}
