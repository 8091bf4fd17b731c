package batchfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

var (
	key       = strings.Repeat("a1", 32)
	signature = strings.Repeat("b2", 64)
	// expand fills in the placeholders that keep the cases below readable.
	expand = strings.NewReplacer(
		"HEAD", "public_key,message,signature",
		"OBJ", `{"public_key":"`+key+`","message":"0c","signature":"`+signature+`"}`,
		"$K", key, "$S", signature,
	).Replace
)

// readAll returns each row as "number key message signature".
func readAll(r io.Reader) (rows []string, err error) {
	reader, err := NewReader(r, Messages)
	for err == nil {
		var row Row
		if row, err = reader.Read(); err == nil {
			rows = append(rows, fmt.Sprintf("%d %x %x %x", row.Number, row.PublicKey, row.Message, row.Signature))
		}
	}
	if errors.Is(err, io.EOF) {
		return rows, nil
	}
	return rows, err
}

// Each file holds the same two rows: the message 0c, then the empty message.
var sameRows = map[string]string{
	"clean":             "HEAD\n$K,0c,$S\n$K,,$S\n",
	"no last newline":   "HEAD\n$K,0c,$S\n$K,,$S",
	"semicolons":        "public_key;message;signature\r\n$K;0c;$S\r\n;;\r\n$K;;$S\r\n;;\r\n",
	"tabs":              "public_key\tmessage\tsignature\r$K\t0c\t$S\r\"$K\"\t\t\"$S\"\r",
	"sep line":          "\ufeffsep=:\npublic_key:message:signature\n$K:0c:$S\n$K::$S\n",
	"titles":            "Pr\xfcfung, \"Q3\n\nSignature;;\nexported,$K\n,,\nHEAD\n\n$K,0c,$S\n \n$K,,$S\n",
	"names and order":   " Signature ,PUBLIC KEY,Message (hex)\n$S,$K,0c\n$S,$K\n",
	"wrapped name":      "\"Public\nkey\",message,signature\n$K,0c,$S\n$K,,$S\n",
	"extra columns":     ",note,HEAD,\n1,\"caf\xe9, \"\"x\"\"\ny\",$K,0c,$S,z\n2,,$K,,$S,,,\n",
	"quotes and spaces": "\"public_key\" , \"message\" , \"signature\" \n \"$K\" , \"0 C\" , 0x$S \n$K,\" \",$S\xa0\n",
	"kept as text":      "HEAD\n'$K,=\"0c\",\"=\"\"$S\"\"\"\n=\"$K\",=\"\",'$S\n",
	"joined files":      "HEAD\n$K,0c,$S\n\ufeffHEAD\n$K,,$S\n",
	"fenced":            "```csv\nHEAD\n$K,0c,$S\n# note\n$K,,$S\n```\n",
	"json": "```json\n// note\n OBJ\r\n\r\n" +
		`{"note":{"message":[1e999]},"Signature":"0x$S","message":"","publicKey":"$K"}`,
}

func TestSavedFormsGiveTheSameRows(t *testing.T) {
	want := []string{expand("1 $K 0c $S"), expand("2 $K  $S")}
	for name, file := range sameRows {
		file = expand(file)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(strings.TrimPrefix(file, "\ufeff"), "\xa0", "\u00a0"))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := readAll(strings.NewReader(wide[2:])); err == nil || !strings.Contains(err.Error(), "UTF-16 without a byte-order mark") {
			t.Errorf("%s without its mark: %v", name, err)
		}
		for _, saved := range []string{file, wide} {
			if got, err := readAll(strings.NewReader(saved)); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
}

var faults = []struct{ file, want string }{
	{"", "no rows"},
	{"HEAD\n,,\n\n", "no rows"},
	{"PK\x03\x04...\x00", ".xlsx"},
	{"\xd0\xcf\x11\xe0...\x00", ".xls"},
	{"\x1f\x8b...\x00", "gzip"},
	{"hello\nworld\n", "no header in the first 2 lines"},
	{"$K,0c,$S\n", "line 1: this line holds data"},
	{"title\n$K,0c,$S\nHEAD\n$K,0c,$S\n", "line 2: this line holds data"},
	{"Signature\n$K,0c,$S\nHEAD\n$K,0c,$S\n", "line 1: the header has no column"},
	{"title\npublic_key;signature\n$K;$S\n", "line 2: the header has no column message"},
	{"HEAD,Message\n$K,0c,$S,0d\n", "line 1, column message: the header names it twice, in cells 2 and 4"},
	{"title\nHEAD\n\n$K,0c,$S\n$K,1.23E+45,$S\n", `row 2, line 5, column message: "1.23E+45" is not whole hex: it looks as if a spreadsheet`},
	{"HEAD\n$K,123,$S\n", "spreadsheet"},
	{"HEAD\n$K,####,$S\n", "spreadsheet"},
	{"HEAD\n$K,abc,$S\n", "odd number"},
	{"HEAD\n$K,\x1b[0m,$S\n", `"\x1b[0m" is not hex`},
	{"HEAD\n$K,0c\n", "row 1, line 2, column signature: the cell is empty"},
	{"HEAD,note\n,,,total\n", "column public_key: the cell is empty"},
	{"public_key,signature,message\n$K,$S,12,34\n", "the row has 4 cells but the header has 3"},
	{"HEAD,note\n$K,0c,$S,\"oops\n$K,0c,$S,x\n", "row 1, line 2: cell 4 has a stray or unclosed quote"},
	{"[\nOBJ\n]", "JSON array"},
	{"{\n\"message\": \"\"\n}", "row 1, line 1: the line is not one JSON object"},
	{"OBJ\n\nOBJOBJ\n", "row 2, line 3: the line is not one JSON object: more follows"},
	{"OBJ\n// OBJ\n", "row 2, line 2: the line is not one JSON object"},
	{"OBJ\nnull\n", "does not start with {"},
	{`{"public_key":"$K","signature":"$S"}`, "column message: the object has no such field"},
	{`{"message":"00","Message":"01"}`, "column message: the object has this field twice"},
	{`{"message":null}`, "column message: the value is not a string"},
	{`{"message":12}`, "column message: the value is not a string"},
}

func TestFaultsNameTheirPlaceAndFix(t *testing.T) {
	for _, c := range append(faults, []struct{ file, want string }{
		{"HEAD\n$K," + strings.Repeat("0", MaxRowBytes) + ",$S\n", "row 1, line 2: the line is longer"},
		{"HEAD\n" + strings.Repeat("$K,0c,$S\n", 5000) + "$K,0c\x00,$S\n", "row 5001, line 5002: it has NUL bytes"},
		{"OBJ\n" + strings.Repeat("0", MaxRowBytes+1), "row 2, line 2: the line is longer"},
		{"HEAD\n$K,\"" + strings.Repeat("\n", MaxRowBytes), "row 1, line 2: the row is beyond the limit"},
		{"HEAD\n" + strings.Repeat(",", maxMarks+1), "row 1, line 2: the row is beyond the limit"},
	}...) {
		_, err := readAll(strings.NewReader(expand(c.file)))
		fault, ok := errors.AsType[*Error](err)
		if !ok || !strings.Contains(fault.Error(), c.want) || fault.Fix == "" {
			t.Errorf("%.60q: got %v, want %s and a fix", c.file, err, c.want)
		}
	}
}

func TestLongFilesAreReadWhole(t *testing.T) {
	const count = 2 * headBytes / 200
	blanks := strings.Repeat("\n", MaxRowBytes+1)
	rows, err := readAll(strings.NewReader(expand("HEAD\n" + strings.Repeat("$K,0c,$S\n", count) + blanks + "$K,,$S")))
	if err != nil || len(rows) != count+1 {
		t.Fatalf("got %d rows, %v; want %d", len(rows), err, count+1)
	}
}

func TestAFailedReadIsNotTheEnd(t *testing.T) {
	broken := errors.New("broken disk")
	for _, file := range []string{"HEAD\n$K,0c,$S\n", "HEAD\n" + strings.Repeat("$K,0c,$S\n", 2000), strings.Repeat("OBJ\n", 2000)} {
		if _, err := readAll(io.MultiReader(strings.NewReader(expand(file)), iotest.ErrReader(broken))); !errors.Is(err, broken) {
			t.Errorf("%.20q: got %v", file, err)
		}
	}
}

// Whatever is read must be a fault with a fix, or rows that survive a clean copy.
func FuzzReader(f *testing.F) {
	for _, file := range sameRows {
		f.Add(expand(file))
	}
	for _, c := range faults {
		f.Add(expand(c.file))
	}
	f.Fuzz(func(t *testing.T, file string) {
		rows, err := readAll(strings.NewReader(file))
		if err != nil {
			if fault, ok := errors.AsType[*Error](err); !ok || fault.Fix == "" {
				t.Fatalf("not a fault with a fix: %v", err)
			}
			return
		}
		clean := "row public_key message signature\n" + strings.Join(rows, "\n")
		again, err := readAll(strings.NewReader(strings.ReplaceAll(clean, " ", ",")))
		if err != nil || !slices.Equal(rows, again) {
			t.Fatalf("read %q, then %q, %v", rows, again, err)
		}
	})
}
