package kernel

import (
	"crypto/aes"
	"crypto/cipher"
)

// expandGeneric avoids crypto/aes wherever that would look secrets up in tables.
func expandGeneric(dst []byte, keys [][32]byte) {
	if standardUsesInstructions() {
		expandStandard(dst, keys)
	} else {
		expandBitsliced(dst, keys)
	}
}

// expandStandard allocates key schedules, which crypto/aes gives no way to erase.
func expandStandard(dst []byte, keys [][32]byte) {
	size := len(dst) / len(keys)
	var counter [blockSize]byte
	clear(dst)
	for i := range keys {
		block, err := aes.NewCipher(keys[i][:])
		if err != nil {
			panic("kernel: AES refuses a 32-byte key: " + err.Error())
		}
		part := dst[i*size:][:size]
		cipher.NewCTR(block, counter[:]).XORKeyStream(part, part)
	}
}
