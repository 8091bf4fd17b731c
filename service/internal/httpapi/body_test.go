package httpapi

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tutti/tutti/service/api"
)

func TestFewLargeBodiesArriveAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slots := make(bodyReader, 1)
		// No length is declared, as with a chunked body.
		expect := func(want api.Code, size int, rest ...io.Reader) {
			parts := append([]io.Reader{strings.NewReader(strings.Repeat("x", size))}, rest...)
			body, err := slots.read(httptest.NewRequest(http.MethodPost, "/", io.MultiReader(parts...)))
			if e, failed := errors.AsType[*api.Error](err); failed && e.Code != want || !failed && (want != "" || len(body) != size) {
				t.Errorf("%d bytes give %d and %v, want %q", size, len(body), err, want)
			}
		}
		stalled, sender := io.Pipe()
		go expect(api.CodeBadRequest, smallBody+1, stalled)
		synctest.Wait()
		expect("", smallBody)
		expect(api.CodeBusy, smallBody+1)
		sender.CloseWithError(io.ErrUnexpectedEOF)
		synctest.Wait()
		expect("", api.MaxBodySize)
		expect(api.CodeTooLarge, api.MaxBodySize+1)
	})
}
