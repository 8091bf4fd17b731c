package directory

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const safeBook = "address,name,chainId\n" + alice + ",\"Zoë, Ltd\",1\n" + stranger + ",Bob,10"

func inUTF16(text string) string {
	saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return saved
}

func TestSavedTablesReadAlike(t *testing.T) {
	want := []Contact{{"Zoë, Ltd", "eip155:1", alice}, {"Bob", "eip155:10", stranger}}
	for name, text := range map[string]string{
		"Safe":        "\ufeff" + strings.ReplaceAll(safeBook, "\n", "\r\n"),
		"UTF-16":      inUTF16(safeBook),
		"old Mac":     strings.ReplaceAll(safeBook, "\n", "\r"),
		"twice":       safeBook + "\n" + safeBook,
		"spreadsheet": "sep=;\nOur payees;;\n;;\nChain ID;Note; Name ;ADDRESS\n1;x;Zoë, Ltd;" + alice + ";\n;;\n10;;Bob;" + stranger,
	} {
		if got, err := ParseCSV([]byte(text)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestATableIsTakenWholeOrNotAtAll(t *testing.T) {
	var crowd strings.Builder
	for i := range MaxContacts {
		fmt.Fprintf(&crowd, "\n0x%040x,A,1", i)
	}
	for want, text := range map[string]string{
		"line 5: \"0x12\"":             "title\n" + safeBook + "\n0x12,Carol,1",
		`line 4: ` + stranger:          safeBook + "\n" + stranger + ",Mallory,10",
		"line 4: a quote":              safeBook + "\n" + dollar + ",\"Carol,1\n" + dollar + ",Dan,2",
		"line 4: the row has more":     safeBook + "\n" + dollar + ",Carol,1,2",
		"line 4: the name":             safeBook + "\n" + dollar + ",a\u202eb,1",
		"no header":                    dollar + ",Carol,1\n" + safeBook,
		"two columns for the chain":    "address,name,chain,chainId",
		"NUL":                          inUTF16(safeBook)[2:],
		"larger than":                  strings.Repeat(" ", MaxCSVSize+1),
		"holds at most 10000 contacts": safeBook + crowd.String(),
	} {
		contacts, err := ParseCSV([]byte(text))
		if wantError(t, err, want); contacts != nil {
			t.Errorf("%s: some were taken", want)
		}
	}
}

// checkExport reads a table as spreadsheets of two locales do, and then as an import does.
func checkExport(t *testing.T, contacts []Contact) {
	t.Helper()
	table := string(FormatCSV(contacts))
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	for _, cell := range append(slices.Concat(rows...), strings.Split(table, ";")...) {
		if cell = strings.TrimLeft(cell, ` "`); strings.IndexAny(cell, "=+-@") == 0 {
			t.Errorf("a spreadsheet would run %q", cell)
		}
	}
	if again, againErr := ParseCSV([]byte(table)); err != nil || againErr != nil || !slices.Equal(again, contacts) {
		t.Errorf("%q came back as %q: %v, %v", contacts, again, err, againErr)
	}
}

func TestAnExportRunsNoFormula(t *testing.T) {
	for _, name := range []string{`=HYPERLINK("x")`, "+1", "-1", "@SUM(A1)", "'=1", "'quoted", "a;=1", `a; "=1`, "a;'=1;;-", "plain"} {
		checkExport(t, []Contact{{name, "eip155", alice}, {name, "bitcoin:mainnet", segwit}, {name, "other:1", "=1+1"}})
	}
}

func FuzzParseCSV(f *testing.F) {
	f.Add([]byte(safeBook))
	f.Add([]byte(inUTF16("name\taddress\n'=a;@b\t" + segwit + "\nb\t" + wallet)))
	f.Add([]byte("address;name;chain\n-x;\"'+;=\";a:b"))
	f.Fuzz(func(t *testing.T, saved []byte) {
		if contacts, err := ParseCSV(saved); err == nil {
			checkExport(t, contacts)
		}
	})
}

// A column that is passed over would give a contract's name to its address on every chain.
func TestAChainsColumnIsNotPassedOver(t *testing.T) {
	want := []Contact{{"Safe", "eip155:10", alice}}
	for columns, cells := range map[string]string{"chainIds": "10", "Networks": "10", "Blockchain": "10", "network_id": "10", "chain name,chainId": "Optimism,10"} {
		if got, err := ParseCSV([]byte("address,name," + columns + "\n" + alice + ",Safe," + cells)); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", columns, got, err)
		}
	}
	_, err := ParseCSV([]byte("address,name,chain name\n" + alice + ",Safe,Optimism"))
	wantError(t, err, "is no chain")
}
