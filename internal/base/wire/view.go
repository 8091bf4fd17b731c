package wire

import "errors"

// A View is a byte string that shares the memory of the data that it was decoded from.
type View []byte

// UnmarshalCBOR gets one whole item of definite length, as the decoder has checked.
func (v *View) UnmarshalCBOR(item []byte) error {
	const byteString, firstLong = 2, 24
	if item[0]>>5 != byteString {
		return errors.New("not a byte string")
	}
	head := 1
	if size := item[0] & 31; size >= firstLong {
		head += 1 << (size - firstLong)
	}
	*v = item[head:len(item):len(item)]
	return nil
}
