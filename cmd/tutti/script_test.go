package main

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	btcmusig2 "github.com/btcsuite/btcd/btcec/v2/schnorr/musig2"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"

	"github.com/tutti/tutti/internal/base/passcost"
)

func TestMain(m *testing.M) {
	passcost.Lower()
	testscript.Main(m, map[string]func(){"tutti": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup:               setForeignValues,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":           scriptExits,
			"field":           scriptField,
			"save":            scriptSave,
			"btcec-verify":    scriptBtcecVerify,
			"ecdsa-verify":    scriptECDSAVerify,
			"mode":            scriptMode,
			"group":           scriptGroup,
			"await-request":   scriptAwaitRequest,
			"stock-primes":    scriptStockPrimes,
			"runtime-on-disk": scriptRuntimeOnDisk,
			"tree":            scriptTree,
		},
	})
}

// setForeignValues gives scripts keys and signatures that other libraries made.
// SECRETn signed MSGn as SIGn; its public key is KEYn, or PLAINn compressed.
// GROUP and TAPROOT aggregate the three. ED_KEY signed "hello" as ED_SIG, and
// the empty message as ED_EMPTY.
func setForeignValues(env *testscript.Env) error {
	set := func(name string, value []byte) { env.Setenv(name, hex.EncodeToString(value)) }
	var keys []*btcec.PublicKey
	for _, n := range []string{"1", "2", "3"} {
		seed, digest := sha256.Sum256([]byte("key "+n)), sha256.Sum256([]byte("message "+n))
		secret, public := btcec.PrivKeyFromBytes(seed[:])
		signature, err := schnorr.Sign(secret, digest[:])
		if err != nil {
			return err
		}
		keys = append(keys, public)
		set("SECRET"+n, seed[:])
		set("KEY"+n, schnorr.SerializePubKey(public))
		set("PLAIN"+n, public.SerializeCompressed())
		set("MSG"+n, digest[:])
		set("SIG"+n, signature.Serialize())
	}
	for prefix, sorted := range map[string]bool{"": false, "SORTED_": true} {
		group, _, _, err := btcmusig2.AggregateKeys(slices.Clone(keys), sorted, btcmusig2.WithBIP86KeyTweak())
		if err != nil {
			return err
		}
		set(prefix+"GROUP", schnorr.SerializePubKey(group.PreTweakedKey))
		set(prefix+"TAPROOT", schnorr.SerializePubKey(group.FinalKey))
	}
	edwards := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	set("ED_KEY", edwards[ed25519.SeedSize:])
	set("ED_SIG", ed25519.Sign(edwards, []byte("hello")))
	set("ED_EMPTY", ed25519.Sign(edwards, nil))
	env.Setenv("XDG_RUNTIME_DIR", env.Getenv("TMPDIR"))
	env.Setenv("FF", strings.Repeat("ff", 32))
	return setECDSAValues(set)
}

// exits CODE COMMAND... runs a command that must end with that exit code.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// lastEvent returns the last event that has a field.
func lastEvent(ts *testscript.TestScript, field string) (last map[string]any) {
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		var event map[string]any
		ts.Check(json.Unmarshal([]byte(line), &event))
		if _, ok := event[field]; ok {
			last = event
		}
	}
	if last == nil {
		ts.Fatalf("no event has the field %s", field)
	}
	return last
}

// field NAME VARIABLE copies a field of the last event into the environment.
func scriptField(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[1], fmt.Sprint(lastEvent(ts, args[0])[args[0]]))
}

// save FROM TO [utf16] [crlf] copies a file with its $VARIABLES filled in.
func scriptSave(ts *testscript.TestScript, _ bool, args []string) {
	content := os.Expand(ts.ReadFile(args[0]), ts.Getenv)
	if slices.Contains(args, "crlf") {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	if slices.Contains(args, "utf16") {
		var err error
		content, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(content), 0o600))
}

// mode OCTAL FILE checks a file's permissions.
func scriptMode(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[1]))
	ts.Check(err)
	if got := fmt.Sprintf("%#o", info.Mode().Perm()); got != args[0] {
		ts.Fatalf("mode %s, want %s", got, args[0])
	}
}

// btcec-verify checks the last signature event, whose message has 32 bytes.
func scriptBtcecVerify(ts *testscript.TestScript, _ bool, _ []string) {
	event := lastEvent(ts, "signature")
	decode := func(name string) []byte {
		value, err := hex.DecodeString(fmt.Sprint(event[name]))
		ts.Check(err)
		return value
	}
	verify := btcecVerify
	if event["scheme"] == "schnorr2018" {
		verify = btcecVerify2018
	}
	if !verify(decode("public_key"), decode("message"), decode("signature")) {
		ts.Fatalf("btcec rejects the signature")
	}
}

func btcecVerify(publicKey, message, signature []byte) bool {
	key, keyErr := schnorr.ParsePubKey(publicKey)
	parsed, signatureErr := schnorr.ParseSignature(signature)
	return keyErr == nil && signatureErr == nil && parsed.Verify(message, key)
}

// btcecVerify2018 checks the draft's equation with btcec's arithmetic:
// R = sG - eP has the x of the signature and a square y.
func btcecVerify2018(publicKey, message, signature []byte) bool {
	key, err := btcec.ParsePubKey(publicKey)
	if err != nil {
		return false
	}
	challenge := sha256.Sum256(slices.Concat(signature[:32], publicKey, message))
	var e, s btcec.ModNScalar
	e.SetBytes(&challenge)
	s.SetByteSlice(signature[32:])
	var p, sG, eP, r btcec.JacobianPoint
	key.AsJacobian(&p)
	btcec.ScalarBaseMultNonConst(&s, &sG)
	btcec.ScalarMultNonConst(e.Negate(), &p, &eP)
	btcec.AddNonConst(&sG, &eP, &r)
	r.ToAffine()
	return *r.X.Bytes() == [32]byte(signature) && big.Jacobi(new(big.Int).SetBytes(r.Y.Bytes()[:]), btcec.Params().P) == 1
}
