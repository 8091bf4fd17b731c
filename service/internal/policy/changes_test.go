package policy

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"
)

func TestChangesAreToldExactly(t *testing.T) {
	const coin = `In asset "coin" of rule "payouts", `
	for _, c := range []struct {
		change func(Policy) Policy
		want   []string
	}{
		{func(p Policy) Policy { p[0].To = []string{}; p[1].MaxFee = amount(10); return p }, nil},
		{func(p Policy) Policy { return p[1:] }, []string{`Rule "elsewhere" was removed.`}},
		{func(p Policy) Policy { return slices.Insert(p, 0, Rule{Name: "new", Keys: []string{"a", "b"}}) }, []string{
			`Rule "new" was added in place 1.`, `In rule "new", keys changed from [] to ["a", "b"].`,
		}},
		{func(p Policy) Policy { return Policy{p[1], p[0]} }, []string{
			`Rule "payouts" moved from place 2 to place 1.`, `Rule "elsewhere" moved from place 1 to place 2.`,
		}},
		{func(p Policy) Policy { p[1].MaxFee, p[1].MaxSize, p[1].Approve = nil, new(9), true; return p }, []string{
			`In rule "payouts", max_fee changed from 10 to nothing.`, `In rule "payouts", max_size changed from nothing to 9.`,
			`In rule "payouts", approve changed from false to true.`,
		}},
		{func(p Policy) Policy {
			p[1].Assets[0].Max, p[1].Assets[0].Limits[0].Per.Duration = amount(0), time.Minute
			return p
		}, []string{
			coin + `max changed from 100 to 0.`,
			coin + `limits changed from [{amount = 1000, per = "1h0m0s"}] to [{amount = 1000, per = "1m0s"}].`,
		}},
		{func(p Policy) Policy { p[1].Assets = []Asset{{Name: "t", Max: amount(1)}}; return p }, []string{
			`Asset "coin" of rule "payouts" was removed.`, `Asset "t" of rule "payouts" was added in place 1.`,
			`In asset "t" of rule "payouts", max changed from nothing to 1.`,
		}},
	} {
		if got := Changes(payouts(), c.change(payouts())); !slices.Equal(got, c.want) {
			t.Errorf("got  %q\nwant %q", got, c.want)
		}
	}
}

func TestEverySettingOfARuleIsCompared(t *testing.T) {
	for field := range reflect.TypeFor[Rule]().Fields() {
		if !field.IsExported() {
			continue
		}
		after := Policy{{}}
		switch v := reflect.ValueOf(&after[0]).Elem().FieldByIndex(field.Index); v.Kind() {
		case reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		case reflect.Pointer:
			v.Set(reflect.New(v.Type().Elem()))
		case reflect.Bool:
			v.SetBool(true)
		case reflect.String:
			v.SetString("x")
		default:
			v.Set(reflect.ValueOf(1).Convert(v.Type()))
		}
		if len(Changes(Policy{{}}, after)) == 0 {
			t.Errorf("a change of %s is not told", field.Name)
		}
	}
}

func TestSettingsOfOtherTypesAreTold(t *testing.T) {
	type person struct {
		Name   string          `toml:"name"`
		Key    [2]byte         `toml:"key,omitempty"`
		Votes  map[string]uint `toml:"votes"`
		Cached int             `toml:"-"`
		hidden int
	}
	var got sentences
	got.compare("x", "person", reflect.ValueOf([]person{{Name: "a"}}), reflect.ValueOf([]person{{"a", [2]byte{1, 2}, map[string]uint{"c": 2, "b": 1}, 1, 1}}))
	want := sentences{`In person "a" of x, key changed from "0000" to "0102".`, `In person "a" of x, votes changed from {} to {"b" = 1, "c" = 2}.`}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestLongListsAreToldInParts(t *testing.T) {
	var many []string
	for i := range 5000 {
		many = append(many, fmt.Sprintf("0x%040x", i))
	}
	with := func(to ...string) Policy { return Policy{{Name: "r", To: to}} }
	got := Changes(with(), with(many...))
	if all := strings.Join(got, ""); strings.Count(all, "0x") != len(many) || !strings.Contains(all, many[4999]) || len(got[0]) > 16<<10 {
		t.Errorf("%d sentences name %d addresses", len(got), strings.Count(all, "0x"))
	}
	got = Changes(with(many...), with(slices.Concat(many[2:], []string{"*", many[1]})...))
	want := []string{`In rule "r", to lost ["` + many[0] + `"].`, `In rule "r", to gained ["*"].`, `In rule "r", the order of to changed.`}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func FuzzChangesAreShortAndPlain(f *testing.F) {
	f.Add("a", "b\x1b[2J\n\xff", uint16(1))
	f.Add("é\x00", "é\x01", uint16(60_000))
	f.Fuzz(func(t *testing.T, a, b string, times uint16) {
		long := strings.Repeat(a[:min(len(a), 8)], int(times))
		with := func(text string) Policy {
			return Policy{{Name: long, To: []string{long + text}, Assets: []Asset{{Name: long, Max: amount(int64(len(text)))}, {Name: long + "." + text}}}}
		}
		got := Changes(with(a), with(b))
		if (len(got) == 0) != (a == b) {
			t.Errorf("%d sentences", len(got))
		}
		for _, sentence := range got {
			if len(sentence) > 16<<10 || !utf8.ValidString(sentence) || strings.ContainsFunc(sentence, unicode.IsControl) {
				t.Errorf("%d bytes: %.200q", len(sentence), sentence)
			}
		}
	})
}
