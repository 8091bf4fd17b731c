package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/crypto/secnonce"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/signature/schnorr2018"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// generatedFiles returns small files in the official layouts, made with this
// module's own code. They exercise the runners where no official file is at hand.
func generatedFiles() map[string]string {
	secret, message := slices.Repeat([]byte{7}, 32), slices.Repeat([]byte{9}, 32)
	row := &signatureRow{secret: secret, aux: message, message: message}
	modern, draft := must(signBIP340(row)), must(signDraft(row))
	signature, sum, err := schnorr2018.NaiveAggregate([]*schnorr2018.PrivateKey{must(schnorr2018.NewPrivateKey(secret))}, message)
	const columns = "index,secret key,public key,message,signature,verification result,comment"

	files := generatedMusigFiles(secret, message)
	files["bip340/test-vectors.csv"] = fmt.Sprintf(columns+",aux_rand\n0,%x,%v,%x,%v,TRUE,,%[3]x\n1,,%[2]v,%[1]x,%[4]v,FALSE,negated,\n",
		secret, modern[0], message, modern[1])
	files["schnorr-2018/test-vectors.csv"] = fmt.Sprintf(columns+"\n1,%x,%v,%x, %v,TRUE,\n", secret, draft[0], message, draft[1])
	files["schnorr-2018/test-vectors.json"] = fmt.Sprintf(`[{"d":"%x","pk":"%v","m":"%x","sig":"%v","result":true},
		{"pk":"%[2]v","m":"%[1]x","sig":"%[4]v","result":false,"comment":"negated","expectedError":"verification failed"}]`,
		secret, draft[0], message, draft[1])
	files[aggregationFile] = fmt.Sprintf(`{"cases":[{"scheme":"naive","secret_keys":["%x"],"public_keys":["%v"],
		"message":"%x","aggregate_public_key":"%x","signature":"%x"}]}`, secret, draft[0], message, must(sum, err).Bytes(), signature)
	return files
}

// generatedMusigFiles describes one run of a single signer.
func generatedMusigFiles(secretBytes, message []byte) map[string]string {
	secret := must(musig2.NewSecretKey(secretBytes))
	key := must(must(musig2.AggregateKeys([]musig2.PublicKey{secret.PublicKey()})).TweakXOnly([32]byte(message)))
	var random [32]byte
	must(rand.NewChaCha8(random).Read(random[:]))
	handle, nonce, err := musig2.GenerateNonce(strings.NewReader(string(random[:])), secret.PublicKey(), musig2.NonceInputs{})
	stored, _ := secnonce.Export((*secnonce.Handle)(must(handle, err)))
	session := must(musig2.NewSession(key, []musig2.PublicNonce{nonce}, message))
	partial := must(session.Sign((*musig2.SecretNonce)(secnonce.Import(stored)), secret))
	lastNonce, lastPartial, err := musig2.SignDeterministic(nil, secret, key, musig2.AggregateNonce(nonce), message)

	shared := fmt.Sprintf(`"sk":"%x","pubkeys":["%x","%066x"],"secnonces":["%x"],"pnonces":["%x"],"aggnonces":["%[5]x"],
		"msgs":["%[6]x"],"tweaks":["%[6]x"],"psigs":["%[7]x"]`, secretBytes, secret.PublicKey(), 0, stored, nonce, message, partial)
	inputs := fmt.Sprintf(`"nonce_indices":[0],"pnonce_indices":[0],"tweak_indices":[0],"is_xonly":[true],"psig_indices":[0],
		"aggnonce_index":0,"msg_index":0,"signer_index":0,"aggothernonce":"%x","sig":"%x"`, nonce, message)
	badKey := fmt.Sprintf(`[{%s,"key_indices":[0,1],"error":{"type":"invalid_contribution","signer":1,"contrib":"pubkey"}}]`, inputs)
	file := func(expected, otherGroups string) string {
		return fmt.Sprintf(`{%s,"valid_test_cases":[{%s,"key_indices":[0],"expected":%s}]%s}`, shared, inputs, expected, otherGroups)
	}
	quoted := func(value any) string { return fmt.Sprintf(`"%x"`, value) }
	errorGroup := `,"error_test_cases":` + badKey
	return map[string]string{
		"bip327/key_sort_vectors.json": fmt.Sprintf(`{"pubkeys":["%066x","%066x"],"sorted_pubkeys":["%066[2]x","%066[1]x"]}`, 2, 1),
		"bip327/nonce_gen_vectors.json": fmt.Sprintf(`{"test_cases":[{"rand_":"%x","pk":"%x","expected_secnonce":"%x","expected_pubnonce":"%x"}]}`,
			random, secret.PublicKey(), stored, nonce),
		"bip327/key_agg_vectors.json":   file(quoted(key.XOnly()), errorGroup),
		"bip327/nonce_agg_vectors.json": file(quoted(nonce), ""),
		"bip327/tweak_vectors.json":     file(quoted(partial), errorGroup),
		"bip327/det_sign_vectors.json":  file("["+quoted(must(lastNonce, err))+","+quoted(lastPartial)+"]", errorGroup),
		"bip327/sig_agg_vectors.json":   file(quoted(must(session.Aggregate([]musig2.Partial{partial}))), errorGroup),
		"bip327/sign_verify_vectors.json": file(quoted(partial), `,"sign_error_test_cases":`+badKey+`,"verify_error_test_cases":`+badKey+
			`,"verify_fail_test_cases":[{`+inputs+`,"key_indices":[0],"comment":"Wrong signature"}]`),
	}
}

func TestGeneratedCasesPassButAreTooFew(t *testing.T) {
	for name, content := range generatedFiles() {
		cases := runFile(t, name, []byte(content))
		failed := failures(cases)
		for _, c := range failed {
			if c.Index != NoIndex || !strings.HasPrefix(c.Got, "only ") {
				t.Errorf("%+v", c)
			}
		}
		if len(failed) == len(cases) || len(failed) == 0 && !strings.Contains(name, "key_sort") {
			t.Errorf("%s: %d of %d cases fail", name, len(failed), len(cases))
		}
		wantSameWhenResaved(t, name, []byte(content))
	}
}

func FuzzVectorFile(f *testing.F) {
	files := generatedFiles()
	for name, content := range files {
		f.Add(name, []byte(content))
	}
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		if _, known := files[name]; !known {
			return
		}
		cases := runFile(t, name, data)
		if len(cases) == 0 {
			t.Fatal("the file gives no verdict")
		}
		for _, c := range cases {
			if c.OK && (c.Index == NoIndex || c.Expected == "" || c.Got == "") {
				t.Fatalf("vacuous pass: %+v", c)
			}
		}
	})
}
