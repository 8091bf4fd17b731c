package conformance

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// signatureScheme adapts a single-signer algorithm to the runner that BIP-340
// and its draft share.
type signatureScheme struct {
	// sign returns the public key and the signature for a row that has a secret.
	sign        func(row *signatureRow) (hexList, error)
	verify      func(publicKey, message, signature []byte) error
	verifyBatch func(rows []*signatureRow) (invalid []int)
	comments    reasons
}

type signatureRow struct {
	fields
	index                                      int
	secret, aux, publicKey, message, signature hexBytes
	valid                                      bool
	comment                                    string
	// alsoBecause holds reasons that the row gives besides its comment.
	alsoBecause reasons
}

// run checks each row singly, then in a batch of all rows and, since that one
// fails as a whole, in a batch of the valid rows.
func (s signatureScheme) run(rows []*signatureRow, count int) []Case {
	valid := slices.DeleteFunc(slices.Clone(rows), func(row *signatureRow) bool { return !row.valid })
	batchRejects := map[*signatureRow]bool{}
	for _, batch := range [][]*signatureRow{rows, valid} {
		for _, i := range s.verifyBatch(batch) {
			batchRejects[batch[i]] = true
		}
	}
	cases := make([]Case, len(rows))
	for i, row := range rows {
		outcome := s.runRow(row)
		if outcome.OK && batchRejects[row] == row.valid {
			outcome.OK, outcome.Got = false, outcome.Got+", but batch verification disagrees"
		}
		cases[i] = row.settle(outcome)
		cases[i].Index, cases[i].Comment = row.index, row.comment
	}
	return requireCount(cases, "", count)
}

func (s signatureScheme) runRow(row *signatureRow) Case {
	err := s.verify(row.publicKey, row.message, row.signature)
	if !row.valid {
		required := append(s.comments.requiredIn(&row.fields, row.comment), row.alsoBecause...)
		return Case{Expected: "rejected: " + row.comment, Got: rejected(err), OK: required.explain(err)}
	}
	if len(row.secret) == 0 {
		return Case{Expected: "accepted", Got: rejected(err), OK: err == nil}
	}
	got, signErr := s.sign(row)
	outcome := compare(hexList{row.publicKey, row.signature}, got, signErr)
	outcome.Expected += ", accepted"
	outcome.Got += ", " + rejected(err)
	outcome.OK = outcome.OK && err == nil
	return outcome
}

// runCSV runs a table that must have the usual columns and extraColumns.
func (s signatureScheme) runCSV(count int, extraColumns ...string) func([]byte) ([]Case, error) {
	columns := append([]string{"index", "secret key", "public key", "message", "signature", "verification result", "comment"}, extraColumns...)
	return func(data []byte) ([]Case, error) {
		records, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
		if err != nil {
			return nil, err
		}
		for _, column := range columns {
			if len(records) == 0 || !slices.Contains(records[0], column) {
				return nil, fmt.Errorf("the column %q is missing", column)
			}
		}
		var rows []*signatureRow
		for _, record := range records[1:] {
			cells := map[string]string{}
			for i, column := range records[0] {
				cells[column] = strings.TrimSpace(record[i])
			}
			row := parseRow(cells)
			if len(rows) > 0 && row.index <= rows[len(rows)-1].index {
				row.fail("index %d does not follow %d", row.index, rows[len(rows)-1].index)
			}
			rows = append(rows, row)
		}
		return s.run(rows, count), nil
	}
}

func parseRow(cells map[string]string) *signatureRow {
	row := &signatureRow{comment: cells["comment"]}
	var err error
	if row.index, err = strconv.Atoi(cells["index"]); err != nil || row.index < 0 {
		row.index = NoIndex
		row.fail("bad index %.20q", cells["index"])
	}
	if row.valid, err = strconv.ParseBool(cells["verification result"]); err != nil {
		row.fail("bad verification result %.20q", cells["verification result"])
	}
	decode := func(column string) hexBytes { return row.hex(column, cells[column]) }
	row.secret, row.aux = decode("secret key"), decode("aux_rand")
	row.publicKey, row.message, row.signature = decode("public key"), decode("message"), decode("signature")
	return row
}

// entry is the shape of every signature package's batch entry.
type entry = struct{ PublicKey, Message, Signature []byte }

func batchVerifier[E ~entry](verify func([]E, int) []int) func([]*signatureRow) []int {
	return func(rows []*signatureRow) []int {
		entries := make([]E, len(rows))
		for i, row := range rows {
			entries[i] = E(entry{row.publicKey, row.message, row.signature})
		}
		return verify(entries, 1)
	}
}
