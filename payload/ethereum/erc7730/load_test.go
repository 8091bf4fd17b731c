package erc7730_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/tutti/tutti/payload/ethereum/erc7730"
)

func withField(field string) string { return descriptorOf("f(uint8 a,uint8[] b)", field) }

func withContext(constraints string) string {
	return `{"context": {"contract": {` + constraints + `}},` + formats("0x12345678", "") + `}`
}

var brokenCases = [][2]string{
	{"", "it is empty"},
	{"{\n\"context\": {,}}", "not valid JSON: line 2"},
	{withField("")[:200], "not valid JSON"},
	{withField("") + "{}", "more follows its end"},
	{withField(`{"path": "a", "path": "b"}`), "duplicate"},
	{withField(strings.Repeat("[", 100)), "nested more than 64 deep"},
	{"{\x00}\x00", "NUL bytes"},
	{withField("") + strings.Repeat(" ", 4<<20), "more than 4 MiB"},
	{`{"$schema": "../erc7730-v3.0.0-next.schema.json"}`, "version 3"},
	{`{"includes": "calldata-x.json"}`, "circle"},
	{`{"includes": "gone.json"}`, "it includes sub/gone.json: the folder has no such"},
	{`{"includes": "../../good.json"}`, "outside the folder"},
	{`{"includes": "/good.json"}`, "outside the folder"},
	{`{"includes": "https://example.com/good.json"}`, "nothing is fetched"},
	{"{" + context + "}", "no display.formats"},
	{withContext(`"factory": {` + deployments + `}`), "only the network can tell"},
	{withContext(deployments + `, "codeHash": "0x00"`), `the constraint "codeHash"`},
	{withContext(`"deployments": [{"address": "` + contract + `"}]`), "chainId must be"},
	{withContext(`"deployments": [{"chainId": 1, "address": "0x12"}]`), "is no address"},
	{withContext(deployments + `, "abi": "https://example.com/abi"`), "not in the context's abi"},
	{mailDescriptor(`"domain": {"name": "Ether Mail"}`, mailType), "not bound to a chain and an address"},
	{mailDescriptor(`"domain": {"verifyingContract": "`+contract+`"}`, mailType), "not bound to a chain and an address"},
	{mailDescriptor(`"domainSeparator": "0x12"`, mailType), "must be a hash"},
	{mailDescriptor(deployments, "Mail"), "not in the context's schemas"},
	{"{" + context + `, "display": {"formats": {"f(uint8 a)": {}, "f(uint8 b)": {}}}}`, "describe the same call"},
	{strings.Replace(withField(""), `"decimals": 2`, `"decimals": 1e9`, 1), "decimals from 0 to 255"},
	{withField(`{"path": "c"}`), `the field "c": the path "c": (uint8,uint8[]) has no member named "c"`},
	{withField(`{"path": "b.[0:4:2]"}`), "is no selector"},
	{withField(`{"path": "a", "value": 1}`), "either a path or a value"},
	{withField(`{"path": "a", "label": 1}`), "label must be a string"},
	{withField(`{"path": "a", "format": "percent"}`), `"percent" is no format`},
	{withField(`{"path": "a", "format": "unit"}`), "needs the parameter base"},
	{withField(`{"path": "a", "visible": {"mustBe": [0]}}`), "visible must be"},
	{withField(`{"path": "a", "$ref": "$.display.definitions.gone"}`), "has no $.display.definitions.gone"},
	{withField(`{"$ref": "$.display.formats.f(uint8 a,uint8[] b)"}`), "must be a field by itself"},
	{withField(`{"path": "a", "format": "tokenAmount", "params": {"token": "USDC"}}`), "token: \"usdc\" is no address"},
	{withField(`{"path": "a", "format": "tokenAmount", "params": {"tokenPath": "b.[]"}}`), "several values"},
	{withField(strings.Repeat(`{"path": "a"},`, 50_000) + "{}"), "more than 50000 fields"},
}

func TestABrokenDescriptorIsReportedAndStopsNoOther(t *testing.T) {
	for _, c := range brokenCases {
		registry := load(t, folderOf("good.json", descriptorOf("g()", ""), "sub/calldata-x.json", c[0]))
		if problems := registry.Problems(); len(problems) != 1 || !strings.HasPrefix(problems[0].Error(), "sub/calldata-x.json: ") || !strings.Contains(problems[0].Error(), c[1]) {
			t.Errorf("got %v, want %s", problems, c[1])
		}
		_, showsGood := describe(registry, mainnet, callOf(t, "g()"))
		if _, showsBroken := describe(registry, mainnet, callOf(t, "f(uint8,uint8[])", 1, list{})); !showsGood || showsBroken {
			t.Errorf("%s: the good one is shown: %t, and the broken one: %t", c[1], showsGood, showsBroken)
		}
	}
}

func TestAnEmptyFileIsReportedWhateverItsName(t *testing.T) {
	if got := fmt.Sprint(load(t, folderOf("mine.json", "")).Problems()); got != "[mine.json: it is empty]" {
		t.Error(got)
	}
}

func TestOtherFilesArePassedOver(t *testing.T) {
	registry := sound(t,
		"README.md", `"context"`, "tokens.json", `{"tokens": [`, "list.json", `["context"]`, "app.json", `{"context": "web", "display": 1}`,
		"huge.json", strings.Repeat(" ", 5<<20), "tests/calldata-x.tests.json", "{", "._calldata-x.json", "\x00", "node_modules/calldata-x.json", "{",
		"interface.json", `{"context": {"contract": {}},`+formats("f()", "")+`}`,
		"template.json", strings.ReplaceAll(descriptorOf("f()", ""), contract, "{address}"))
	if got, shown := describe(registry, mainnet, callOf(t, "f()")); shown {
		t.Errorf("a descriptor without an address is shown: %s", got)
	}
}

func TestIncludesAreMerged(t *testing.T) {
	const key = "f(uint256 a,uint8 b,uint8 c)"
	registry := sound(t,
		"ercs/base.json", "{"+formats(key, `{"path": "a", "label": "A", "format": "tokenAmount", "params": {"token": "`+token+`", "message": "All"}}, {"path": "b"}`)+"}",
		"x/common.json", `{"includes": "../ercs/base.json",`+metadata+"}",
		"x/own.json", `{"includes": "./common.json",`+context+","+formats(key, `{"path": "c"}, {"path": "#.a", "params": {"tokenPath": "@.to", "threshold": "0x05"}}`)+"}")
	if got, _ := describe(registry, mainnet, callOf(t, key, 5, 6, 7)); got != "A=All SHR ("+contract+")|b=6|c=7" {
		t.Error(got)
	}
}

func TestCirclesAndLongChainsOfIncludesAreReported(t *testing.T) {
	pairs := []string{"a.json", `{"includes": "b.json"}`, "b.json", `{"includes": "a.json"}`, "9.json", withField("")}
	for i := range 9 {
		pairs = append(pairs, fmt.Sprintf("%d.json", i), fmt.Sprintf(`{"includes": "%d.json"}`, i+1))
	}
	got := fmt.Sprint(load(t, folderOf(pairs...)).Problems())
	for _, want := range []string{"0.json: its includes go more than 8 deep", "a.json: its includes go round", "b.json: its includes go round"} {
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLinksAreNotFollowed(t *testing.T) {
	folder := folderOf(".hidden/d.json", descriptorOf("f()", ""))
	folder["d.json"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(".hidden/d.json")}
	folder["more"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(".hidden")}
	registry := load(t, folder)
	if _, shown := describe(registry, mainnet, callOf(t, "f()")); shown || strings.Count(fmt.Sprint(registry.Problems()), "it is a link") != 2 {
		t.Error(shown, registry.Problems())
	}
}

func TestSavedEncodingsReadAlike(t *testing.T) {
	text := strings.ReplaceAll(descriptorOf("f(uint8 a)", `{"path": "a", "label": "Dépôt"}`), "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{"\ufeff" + text, little, big} {
		if got, _ := describe(sound(t, "D.JSON", saved), mainnet, callOf(t, "f(uint8)", 1)); got != "Dépôt=1" {
			t.Errorf("%.8q: %s", saved, got)
		}
	}
}

func TestFoldersThatAreRefused(t *testing.T) {
	crowded, heavy := fstest.MapFS{}, folderOf("base.json", `{"metadata": {}}`+strings.Repeat(" ", 1<<20))
	for i := range 65 {
		crowded[fmt.Sprint(i, ".json")] = &fstest.MapFile{Data: []byte(withField(""))}
		heavy[fmt.Sprint(i, ".json")] = &fstest.MapFile{Data: []byte(`{"includes": "base.json"}`)}
	}
	for want, folder := range map[string]fs.FS{"more than 64 descriptors": crowded, "64 MiB": heavy, "reading the descriptors": os.DirFS(t.TempDir() + "/gone")} {
		if _, err := erc7730.Load(folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
