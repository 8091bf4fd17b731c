package api_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tutti/tutti/service/api"
)

// This needs running signers. The example of package service starts one.
func ExampleClient_Sign() {
	file, err := os.ReadFile("backend.pem")
	if err != nil {
		log.Panic(err)
	}
	key, err := api.ParseCallerKey(file)
	if err != nil {
		log.Panic(err)
	}
	client := &api.Client{Nodes: []string{"https://signer1:8420", "https://signer2:8420"}, Caller: "backend", Key: key}
	answer, err := client.Sign(context.Background(), api.Request{ID: "note-17", Key: "notary", Payload: "hello"})
	switch {
	case answer.State == api.StateSigned:
		fmt.Println(answer.Signatures[0].Signature)
	case answer.Final:
		fmt.Println("never:", err)
	default:
		fmt.Println("ask again with the same id:", answer.State, err)
	}
}

func ExampleCall_Authorization() {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		log.Panic(err)
	}
	call := api.Call{Method: "POST", Target: "/v1/sign", Body: []byte(`{"id":"1","key":"notary","payload":"hello"}`)}
	header, err := call.Authorization("backend", key, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	if err != nil {
		log.Panic(err)
	}
	fmt.Printf("%.25s and then a nonce and a signature", header)
	// Output: Tutti backend:1893456000: and then a nonce and a signature
}
