// Package vectors knows where the official test vectors come from, finds them
// on this machine and downloads them. Package conformance runs them.
//
// It is separate so that programs which only run vectors, such as the browser
// lab, do not link net/http.
package vectors

// Upstream is the base address of the original files.
const Upstream = "https://raw.githubusercontent.com"

// File is one entry of the manifest.
type File struct {
	// Name is the slash-separated path within a folder of vectors.
	Name string
	// Source is "owner/repository/commit/path", to be appended to [Upstream].
	Source string
	// SHA256 is the file's sum in lower-case hex.
	SHA256 string
	// Extracted marks a file whose values were lifted out of Source. It exists
	// nowhere upstream, so it is never downloaded and may be absent.
	Extracted bool
}

// The pinned commits.
const (
	bips       = "bitcoin/bips/7fe0b034ec967b52a5a28276419117326df93263/"
	bipsDraft  = "bitcoin/bips/e9ea1710ef735c98a6089f869f84e77fb618b547/"
	bipSchnorr = "guggero/bip-schnorr/124584d85d72898114bbb50ded717343007b9970/"
)

// Manifest lists the files of the suites that package conformance runs.
func Manifest() []File {
	return []File{
		{
			Name:   "bip340/test-vectors.csv",
			Source: bips + "bip-0340/test-vectors.csv",
			SHA256: "34c9d1d9c3a88d524bc80778540dc43f8306ec249a7485293063c376db851c2d",
		},
		{
			Name:   "bip327/det_sign_vectors.json",
			Source: bips + "bip-0327/vectors/det_sign_vectors.json",
			SHA256: "3d4fdb64b24e31762f20830036dc0c59d39fa896649131b54b87906ffdc6e9e8",
		},
		{
			Name:   "bip327/key_agg_vectors.json",
			Source: bips + "bip-0327/vectors/key_agg_vectors.json",
			SHA256: "03c02a97e4ef3f2edfbc8e6013c127496dfcfd5889cfca60ddf009a4e9091cab",
		},
		{
			Name:   "bip327/key_sort_vectors.json",
			Source: bips + "bip-0327/vectors/key_sort_vectors.json",
			SHA256: "2389fa0c146cfd7455c643ca240ec32835dcfc916f430f50dd94d0b49c9ea16c",
		},
		{
			Name:   "bip327/nonce_agg_vectors.json",
			Source: bips + "bip-0327/vectors/nonce_agg_vectors.json",
			SHA256: "8409e87b81ea769759598ad3ce53b277a78afffb3a490a86ce02c4d69984524b",
		},
		{
			Name:   "bip327/nonce_gen_vectors.json",
			Source: bips + "bip-0327/vectors/nonce_gen_vectors.json",
			SHA256: "2e823580fc072427f0db0f000212cc9124ad2b9dca2b58357eb65088aee4358d",
		},
		{
			Name:   "bip327/sig_agg_vectors.json",
			Source: bips + "bip-0327/vectors/sig_agg_vectors.json",
			SHA256: "15f14c034fb2a5739d7ce638be94c5b37ea675a2e01159092dd93b59d69c3439",
		},
		{
			Name:   "bip327/sign_verify_vectors.json",
			Source: bips + "bip-0327/vectors/sign_verify_vectors.json",
			SHA256: "692eecc101f3e515c29137f05031935e1210d2a01bab91e674eb0234f095c15c",
		},
		{
			Name:   "bip327/tweak_vectors.json",
			Source: bips + "bip-0327/vectors/tweak_vectors.json",
			SHA256: "80ce6385ce062644ad1f4edcb9d4797f70ddb0b74769e4099f51b3c9e6ab4aff",
		},
		{
			Name:   "schnorr-2018/test-vectors.csv",
			Source: bipsDraft + "bip-schnorr/test-vectors.csv",
			SHA256: "3d83ce28e0f2a63776e7fc6ae16232cbafe4338f305c392d283fc9b172966041",
		},
		{
			Name:   "schnorr-2018/test-vectors.json",
			Source: bipSchnorr + "test/test-vectors.json",
			SHA256: "ebf3d743504da3db0ab38ebbb70d2fc38546122edffd4984b73af1da1010201f",
		},
		{
			Name:      "schnorr-2018/aggregation.json",
			Source:    bipSchnorr + "test/schnorr-test-vectors.spec.js",
			SHA256:    "c672bf5745acea03f68d1078f1fa9f099bba65efe839fb3dfb0f3f5b46bed1d8",
			Extracted: true,
		},
	}
}
