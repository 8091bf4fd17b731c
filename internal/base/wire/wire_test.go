package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"testing"
)

type sample struct {
	Count uint64   `cbor:"1,keyasint"`
	Fixed [2]byte  `cbor:"2,keyasint"`
	List  [][]byte `cbor:"3,keyasint"`
}

func TestOneEncodingPerValue(t *testing.T) {
	const canonical = "a3" + "0105" + "02420102" + "0380"
	if got := hex.EncodeToString(Marshal(sample{Count: 5, Fixed: [2]byte{1, 2}})); got != canonical {
		t.Fatalf("encoded as %s", got)
	}
	for name, text := range map[string]string{
		"empty":             "",
		"wide integer":      "a3" + "011805" + "02420102" + "0380",
		"short array":       "a3" + "0105" + "024101" + "0380",
		"long array":        "a3" + "0105" + "0243010203" + "0380",
		"null for empty":    "a3" + "0105" + "02420102" + "03f6",
		"missing field":     "a2" + "0105" + "02420102",
		"unknown field":     "a4" + "0105" + "02420102" + "0380" + "0400",
		"repeated field":    "a4" + "0105" + "0105" + "02420102" + "0380",
		"unsorted fields":   "a3" + "02420102" + "0105" + "0380",
		"indefinite length": "a3" + "0105" + "02420102" + "039fff",
		"tag":               "a3" + "01c24105" + "02420102" + "0380",
		"huge length":       "a3" + "0105" + "02420102" + "039b7fffffffffffffff",
		"trailing byte":     canonical + "00",
	} {
		data, _ := hex.DecodeString(text)
		if err := Unmarshal(data, new(sample)); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestVersion(t *testing.T) {
	var got sample
	if err := UnmarshalVersion(1, MarshalVersion(1, sample{Count: 7}), &got); err != nil || got.Count != 7 {
		t.Fatalf("got %v, %v", got, err)
	}
	if err := UnmarshalVersion(1, MarshalVersion(2, "another layout"), new(sample)); !errors.Is(err, ErrVersion) {
		t.Fatalf("got %v", err)
	}
}

func FuzzUnmarshalVersion(f *testing.F) {
	f.Add(MarshalVersion(1, sample{Count: 300, List: [][]byte{{1}, {}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		var v sample
		if UnmarshalVersion(1, data, &v) == nil && !bytes.Equal(MarshalVersion(1, v), data) {
			t.Fatalf("%x has a second encoding", data)
		}
	})
}
