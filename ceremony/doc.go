// Package ceremony runs the rounds of a protocol among parties who distrust
// each other and the network between them. It does no I/O: callers carry the
// envelopes.
//
// A [Channel] turns signed letters into envelopes that only holders of its
// secret can read. A [Run] exchanges such letters for one [Protocol], and owns
// what every protocol needs:
//
//   - a session id to which every party adds fresh randomness, and which covers
//     all terms of the run;
//   - size limits, canonical decoding, and messages that come early, twice, or
//     in two versions;
//   - direct messages, encrypted to keys that last for the run only;
//   - the echo that shows whether everyone saw the same broadcasts;
//   - blame, which rests only on what the culprit signed;
//   - whether a failed run may have finished for another party: see [Run.Contributed].
//
// Start with [Start] and [Run.Receive], or with [Rehearse] to try a protocol in one
// process. Most programs want package member instead, which adds storage, a relay and
// deadlines.
package ceremony
