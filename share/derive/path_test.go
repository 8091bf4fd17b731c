package derive

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestPathsAsPeopleTypeThem(t *testing.T) {
	for want, spellings := range map[string][]string{
		"m":                             {"", " ", "m", "M", " m\n"},
		"m/0/7":                         {"0/7", "m/0/7", "M/0/7", " m / 0 / 7 ", "0/7\r\n", "00/007", "0\u00a0/\t7"},
		"m/10":                          {"010"},
		"m/2147483647":                  {"2147483647"},
		"m" + strings.Repeat("/1", 255): {"1" + strings.Repeat("/1", 254)},
	} {
		for _, text := range spellings {
			if path, err := ParsePath(text); err != nil || path.String() != want {
				t.Errorf("%q gives %v, %v", text, path, err)
			}
		}
	}
}

func TestRefusedPathsNameTheCause(t *testing.T) {
	for want, texts := range map[error][]string{
		ErrHardened: {"0'", "m/44'/0/1", "0/1h", "0/1H", "1_H", "1p", "1’", "1′", "1 '", "-1", "-0", "2147483648", "4294967296", strings.Repeat("9", 99)},
		errSyntax:   {"/", "m/", "/7", "0/", "0//7", "m/m", "0/m", "m0", "0 7", "1,000", "0.7", "+1", "0x1", "1_0", "*", "<0;1>", `0\7`, "'", "٣", "\xff"},
		errDepth:    {"m" + strings.Repeat("/1", 256)},
	} {
		for _, text := range texts {
			if path, err := ParsePath(text); !errors.Is(err, want) || path != nil {
				t.Errorf("%q gives %v, %v; want %v", text, path, err, want)
			}
		}
	}
	if _, err := ParsePath("m/0/5h"); err == nil || !strings.Contains(err.Error(), `step 2 of the path, "5h"`) {
		t.Errorf("the step is not named: %v", err)
	}
}

func FuzzParsePath(f *testing.F) {
	for _, seed := range []string{"m/0/7", " 1 / 2", "0'", "2147483648"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := ParsePath(text)
		if err != nil {
			return
		}
		if again, err := ParsePath(path.String()); err != nil || !slices.Equal(again, path) || path.check() != nil {
			t.Fatalf("%q gives %v, and that gives %v, %v", text, path, again, err)
		}
	})
}
