// Package leanjson reads and writes JSON for code that the browser lab links.
// There, encoding/json alone would be a tenth of the download.
//
// It knows booleans, integers, strings, pointers, slices, arrays and structs,
// and it writes floats. It reads what encoding/json reads, and differs in this:
//
//   - An array of bytes is a hex string. Any array must have its exact length.
//   - A nil slice is written as an empty list.
//   - A field without a json tag is written with its first letter in lower
//     case, or all its letters if it has only capitals. Tags have no options.
//   - Embedded structs are ordinary fields.
//   - Reading stops at the first value that does not fit, or at 200 levels deep.
package leanjson
