package lab_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"testing/fstest"

	"github.com/tutti/tutti/lab"
)

// Serve the lab on loopback until an interrupt.
func ExampleLoad() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	site, err := lab.Load(ctx, os.Stderr)
	if err != nil {
		log.Panic(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("http://%s/\n", listener.Addr())
	if err := site.Serve(ctx, listener); err != nil {
		log.Panic(err)
	}
}

// Mount a built lab under a path of another server. A one-page site stands in
// for os.DirFS of an export.
func Example() {
	site, err := lab.FromFS(fstest.MapFS{
		"index.html": {Data: []byte(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`)},
	})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/lab/", http.StripPrefix("/lab", site))

	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/lab/", nil))
	fmt.Println(response.Code, response.Header().Get("Content-Security-Policy"))
	// Output: 200 default-src 'none'; frame-ancestors 'none'
}
