package statement

import (
	"reflect"
	"testing"

	"github.com/tutti/tutti/payload"
)

func TestKeyDigestCoversAllButTheWallets(t *testing.T) {
	key := payload.Key{Algorithm: payload.BIP340, PublicKey: []byte{2, 1}, Participants: [][]byte{{3}, {4}}}
	digest := KeyDigest("bitcoin", &key)
	if KeyDigest("message", &key) == digest {
		t.Error("the purpose is not covered")
	}
	changes := map[string]func(*payload.Key){
		"Algorithm":    func(k *payload.Key) { k.Algorithm = payload.ECDSA },
		"PublicKey":    func(k *payload.Key) { k.PublicKey = []byte{3, 1} },
		"ChainCode":    func(k *payload.Key) { k.ChainCode[31] = 1 },
		"Participants": func(k *payload.Key) { k.Participants = [][]byte{{4}, {3}} },
		"Wallets":      func(k *payload.Key) { k.Wallets = []string{"known here"} },
	}
	for field := range reflect.TypeOf(key).Fields() {
		changed := key
		if changes[field.Name] == nil {
			t.Fatalf("%s is new: cover it, unless each reader has it from its own files", field.Name)
		}
		changes[field.Name](&changed)
		if isCovered := KeyDigest("bitcoin", &changed) != digest; isCovered == (field.Name == "Wallets") {
			t.Errorf("%s: covered is %v", field.Name, isCovered)
		}
	}
}
