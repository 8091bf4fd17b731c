package httpapi

import (
	"io"
	"net/http"

	"github.com/tutti/tutti/service/api"
	"github.com/tutti/tutti/service/internal/refusal"
)

// A body must be held before its signature can be checked, so strangers could fill the memory with large ones.
const (
	smallBody      = 32 << 10
	maxLargeBodies = 64
)

// A bodyReader has a slot for each large body that is arriving.
type bodyReader chan struct{}

func (slots bodyReader) read(r *http.Request) ([]byte, error) {
	tooLarge := func() error {
		return refusal.New(api.CodeTooLarge, "a request may have at most %d MiB", api.MaxBodySize>>20)
	}
	if r.ContentLength > api.MaxBodySize {
		return nil, tooLarge()
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, smallBody+1))
	if len(body) > smallBody {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		default:
			return nil, refusal.New(api.CodeBusy, "too many large requests are arriving at this signer")
		}
		var rest []byte
		rest, err = io.ReadAll(io.LimitReader(r.Body, api.MaxBodySize-smallBody))
		body = append(body, rest...)
	}
	switch {
	case len(body) > api.MaxBodySize:
		return nil, tooLarge()
	case err != nil:
		return nil, refusal.New(api.CodeBadRequest, "the body did not arrive whole")
	}
	return body, nil
}
