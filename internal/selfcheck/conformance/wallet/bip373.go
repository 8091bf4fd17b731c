package wallet

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/bip373"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/internal/selfcheck/conformance"
)

type bip373PSBT struct {
	Case, Stage, Base64 string
	Hex                 hexBytes
}

func runBIP373(data []byte) ([]conformance.Case, error) {
	var file struct {
		Aggregate      hexBytes `json:"aggregate_pubkey"`
		Valid, Invalid []bip373PSBT
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	valid := group("valid", file.Valid, 14, func(v bip373PSBT) conformance.Case {
		stage := strings.TrimSpace(v.Stage)
		return agrees(v.Case, fmt.Sprintf("%x, %x, %s", v.Hex, file.Aggregate, stage), func() (string, error) {
			packet, err := psbt.Parse([]byte(v.Base64))
			if err != nil {
				return "", err
			}
			written := packet.Bytes()
			aggregate, stage, err := stageOf(packet)
			return fmt.Sprintf("%x, %x, %s", written, aggregate, stage), err
		})
	})
	return append(valid, group("invalid", file.Invalid, 10, func(v bip373PSBT) conformance.Case {
		_, err := psbt.Parse(v.Hex)
		return rejects(v.Case, []cause{
			{"input participant", psbt.InMuSig2Participants.String()}, {"output participant", psbt.OutMuSig2Participants.String()},
			{"nonce", psbt.InMuSig2PubNonce.String()}, {"partial sig", psbt.InMuSig2PartialSig.String()},
		}, err)
	})...), nil
}

// stageOf names how far the signing has come, in the file's words. The last stage
// counts only if the partials alone give a witness that the script engine accepts.
func stageOf(packet *psbt.Packet) (aggregate []byte, stage string, err error) {
	for _, output := range packet.Outputs {
		if claims := output.Aggregates(psbt.OutMuSig2Participants); len(claims) > 0 {
			aggregate = claims[0].Key
		}
	}
	for i := range packet.Inputs {
		packet.Inputs[i].Delete(psbt.InTapKeySig, psbt.InTapScriptSig)
	}
	tx, err := bip373.Open(packet)
	if err != nil || len(tx.Sessions) == 0 {
		return aggregate, "", err
	}
	session := tx.Sessions[0]
	_, withoutNonce := session.Nonces()
	output, err := tx.Finish()
	if err != nil {
		return nil, "", err
	}
	stage = "With all pubnonces"
	if output.Fields["transaction"] != "" {
		stage = "With all partial signatures"
	} else if len(withoutNonce) > 0 {
		stage = "With participant pubkeys only"
	}
	return session.Aggregate[:], stage, nil
}
