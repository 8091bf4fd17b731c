package ethrpc

import (
	"bytes"
	"net/http"
	"time"
)

const keepAliveEvery = 200 * time.Millisecond

// keepWaiting runs work, and keeps ethers from timing out on a send meanwhile.
//
// On Node, ethers gives up once its connection has been silent, but leaves it open. The hash would then
// seem to have reached it, and its retry would be a second payment. Interim answers break the silence.
// Node's fetch fails on those, so they go only to a client that has no User-Agent, as ethers has none.
func keepWaiting(w http.ResponseWriter, r *http.Request, body []byte, work func()) {
	if r.UserAgent() != "" || !r.ProtoAtLeast(1, 1) || !bytes.Contains(body, []byte("_sendTransaction")) {
		work()
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		select {
		case <-done:
			return
		case <-time.After(keepAliveEvery):
			w.WriteHeader(http.StatusContinue)
		}
	}
}
