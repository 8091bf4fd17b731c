package payload_test

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/payload/solana"
)

func TestEveryChainReadsTheSameEncodings(t *testing.T) {
	const guesswork = "UTF-32, or UTF-16 without a byte-order mark; save text as UTF-8"
	samples := []struct {
		name   string
		decode payload.Decoder
		text   string
	}{
		{"a PSBT", bitcoin.Decode, "cHNidP8BAF4CAAAAARERERERERERERERERERERERERERERERERERERERERERAQAAAAD9////AcKFAQAAAAAAIlEg2kcQlk94Umld4toCUpDiSvbYwoHeWguQK3E1/Z/XTSEAAAAAAAEBK6CGAQAAAAAAIlEg2kcQlk94Umld4toCUpDiSvbYwoHeWguQK3E1/Z/XTSEBFyB5vmZ++dy7rFWgYpXOhwsHApv82y3OKNlZ8oFbFvgXmCEWeb5mfvncu6xVoGKVzocLBwKb/NstzijZWfKBWxb4F5gFAHUedugAAA=="},
		{"Ethereum's JSON", ethereum.Decode, `{"message": "é😀"}`},
		{"Ethereum's hex", ethereum.Decode, "0xdf800182520894" + strings.Repeat("11", 20) + "0180018080"},
		{"a Solana message", solana.Decode, "01000103" + strings.Repeat("01", 32) + strings.Repeat("02", 32) + strings.Repeat("00", 32) +
			strings.Repeat("09", 32) + "01020200010c02000000002f685900000000"},
	}
	for _, c := range []struct {
		name          string
		encoding      encoding.Encoding
		tail, refusal string
	}{
		{"UTF-8", unicode.UTF8, "", ""},
		{"marked UTF-8", unicode.UTF8BOM, "", ""},
		{"marked UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "", ""},
		{"marked UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "", ""},
		{"UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "", guesswork},
		{"UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "", guesswork},
		{"marked UTF-32LE", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "", guesswork},
		{"marked UTF-32BE", utf32.UTF32(utf32.BigEndian, utf32.UseBOM), "", guesswork},
		{"UTF-32LE", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "", guesswork},
		{"UTF-32BE", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), "", guesswork},
		{"UTF-16 with half a character", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\n", "starts as UTF-16 but has a damaged character"},
	} {
		for _, sample := range samples {
			plain, err := sample.decode(payload.Request{Data: []byte(sample.text)}, nil)
			if err != nil {
				t.Fatalf("%s: %v", sample.name, err)
			}
			saved, _ := c.encoding.NewEncoder().String(sample.text + "\r\n")
			got, err := sample.decode(payload.Request{Data: []byte(saved + c.tail)}, nil)
			if c.refusal == "" && (err != nil || !reflect.DeepEqual(got.Describe(), plain.Describe())) {
				t.Errorf("%s in %s is not read as in UTF-8: %v", sample.name, c.name, err)
			}
			if c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)) {
				t.Errorf("%s in %s: got %v, want %s", sample.name, c.name, err, c.refusal)
			}
		}
	}
}
