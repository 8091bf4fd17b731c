package foreign

import (
	"bytes"
	"crypto/ecdh"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/curve"
)

// openssl runs a command on one key, which it is given in place of KEY.
func openssl(t *testing.T, key []byte, command string) []byte {
	t.Helper()
	file := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, key, 0o600); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields(command)
	if i := slices.Index(args, "KEY"); i >= 0 {
		args[i] = file
	}
	out, err := exec.Command("openssl", args...).Output()
	if err != nil {
		t.Fatalf("openssl %s: %v", command, err)
	}
	return out
}

func needOpenSSL(t *testing.T) {
	if version, _ := exec.Command("openssl", "version").Output(); !bytes.HasPrefix(version, []byte("OpenSSL 3")) {
		t.Skip("needs OpenSSL 3")
	}
}

func TestOpenSSLKeysKeepTheirPublicKey(t *testing.T) {
	needOpenSSL(t)
	const encrypt = "pkcs8 -topk8 -in KEY -passout pass:horse "
	everywhere := []string{"pkey -in KEY -text", "pkey -in KEY -outform DER", encrypt + "-outform DER"}
	for on, c := range map[curve.Name]struct {
		generate, public string
		forms            []string
	}{
		curve.Secp256k1: {"ecparam -genkey -name secp256k1", "ec -conv_form compressed", []string{
			"ec -in KEY -no_public", "ec -in KEY -conv_form hybrid", "ec -in KEY -conv_form compressed", "ec -in KEY -aes256 -passout pass:horse",
		}},
		curve.P256: {"ecparam -genkey -name prime256v1", "ec -conv_form compressed", []string{encrypt + "-v2 des3", encrypt + "-scrypt -scrypt_N 16"}},
		curve.Ed25519: {"genpkey -algorithm ed25519", "pkey", []string{
			encrypt + "-v2 aes128 -v2prf hmacWithSHA1", encrypt + "-v2 aes192 -v2prf hmacWithSHA512", encrypt + "-v2 aes256 -v2prf hmacWithSHA384",
		}},
		curve.Ed448: {"genpkey -algorithm ed448", "pkey", nil},
	} {
		key := openssl(t, nil, c.generate)
		public, der := openssl(t, key, c.public+" -in KEY -pubout -outform DER"), openssl(t, key, "pkcs8 -topk8 -nocrypt -in KEY -outform DER")
		forms := map[string][]byte{
			"as made":            key,
			"indented":           []byte(asOnWindows(strings.ReplaceAll(string(key), "\n", " \n  "))),
			"with a certificate": slices.Concat(openssl(t, key, "req -x509 -new -subj /CN=test -key KEY"), key),
			"hex":                hex.AppendEncode(nil, der),
			"base64":             base64.StdEncoding.AppendEncode(nil, der),
		}
		for _, command := range slices.Concat(everywhere, c.forms) {
			forms[command] = openssl(t, key, command)
		}
		for name, form := range forms {
			whole, _, err := ParseKey("", form, typing("horse"))
			if err != nil || whole.Public().Curve() != on || !bytes.HasSuffix(public, whole.Public().Key()) {
				t.Errorf("%s, %s: %v", on, name, err)
			}
			if _, _, err := ParseKey("", form, typing("donkey")); errors.Is(err, ErrPassphrase) != strings.Contains(name, "passout") {
				t.Errorf("%s, %s, with a wrong passphrase: %v", on, name, err)
			}
		}
	}
}

func TestUnusableOpenSSLKeysNameTheCause(t *testing.T) {
	needOpenSSL(t)
	key := openssl(t, nil, "ecparam -genkey -noout -name prime256v1")
	stranger := openssl(t, openssl(t, nil, "genpkey -algorithm ed25519"), "pkey -in KEY -pubout")
	block, _ := pem.Decode(key)
	flipped := func(at int) []byte {
		der := bytes.Clone(block.Bytes)
		der[at] ^= 2
		return der
	}
	for _, c := range []struct {
		cause string
		text  []byte
	}{
		{"no secret", stranger},
		{"no secret", openssl(t, key, "req -x509 -new -subj /CN=test -outform DER -key KEY")},
		{"belongs to another key", slices.Concat(key, stranger)},
		{"halves do not match", flipped(20)},
		{"not a point", flipped(len(block.Bytes) - 1)},
		{"damaged", block.Bytes[:50]},
		{"P-384", openssl(t, nil, "ecparam -genkey -name secp384r1")},
		{"X25519", openssl(t, nil, "genpkey -algorithm x25519")},
		{"named_curve", openssl(t, key, "ec -in KEY -param_enc explicit")},
		{"-v2 aes-256-cbc", openssl(t, key, "pkcs8 -topk8 -in KEY -v1 PBE-SHA1-3DES -passout pass:horse")},
		{"PKCS #12", openssl(t, key, "pkcs12 -export -nocerts -inkey KEY -passout pass:horse")},
	} {
		_, _, err := ParseKey("", c.text, neverAsked)
		wantRefusal(t, err, c.cause)
	}
}

func neverAsked() ([]byte, error) { return nil, errors.New("asked for a passphrase") }

func mustHex(text string) []byte {
	decoded, err := hex.DecodeString(text)
	if err != nil {
		panic(err)
	}
	return decoded
}

// pkcs8WithPublic is an Ed25519 key of RFC 5958's second version.
func pkcs8WithPublic(public []byte) []byte {
	return mustHex(fmt.Sprintf("3051020101300506032b657004220420%x812100%x", sshSeed, public))
}

func TestPKCS8PublicHalfMustMatch(t *testing.T) {
	_, public := sshKeyByPackage(t, "")
	mustParse(t, curve.Ed25519, string(pkcs8WithPublic(public)), false)
	_, _, err := ParseKey("", pkcs8WithPublic(sshSeed), nil)
	wantRefusal(t, err, "halves do not match")
}

func FuzzParseDER(f *testing.F) {
	_, public := sshKeyByPackage(f, "")
	f.Add(pkcs8WithPublic(public))
	p256, err := ecdh.P256().NewPrivateKey(sshSeed)
	if err != nil {
		f.Fatal(err)
	}
	der, err := x509.MarshalPKCS8PrivateKey(p256)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(der)
	f.Add(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	f.Add(mustHex("30819a305606092a864886f70d01050d3049302806092a864886f70d01050c301b0408c8f430051a23a593020101300c06082a864886f70d02090500301d060960864801650304012a0410be11efcdd5c988cd8392fd9f7c6a45cf0440a29cbc49416669320f468b3141f01de03a484f018f9e17af7c910b19e971e70619369229e02fbd4a64355b96e1a1c2d4292b4f069fa07004dfe1e6519b90e14d"))
	f.Fuzz(checkParse)
}
