// Package vectors knows where the official test vectors come from, finds them
// on this machine and downloads them. Package conformance runs them.
//
// It is separate so that programs which only run vectors, such as the browser
// lab, do not link net/http.
package vectors

import "slices"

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
	cfrg       = "cfrg/draft-irtf-cfrg-frost/127452b93acb3094a6f659d059550df5618c2714/"
	zcash      = "ZcashFoundation/frost/0966bd1529aa062ad3b621af99e277f976b1c0f0/"
	bip445     = "bitcoin/bips/f7de4568f2497b40bd85bb8fb40da32c05b68d72/"
	bipSchnorr = "guggero/bip-schnorr/124584d85d72898114bbb50ded717343007b9970/"
)

// Manifest lists the files of the suites that package conformance runs.
func Manifest() []File {
	return slices.Concat(
		copied("bip340", bips+"bip-0340", []pin{
			{"test-vectors.csv", "34c9d1d9c3a88d524bc80778540dc43f8306ec249a7485293063c376db851c2d"},
		}),
		copied("bip327", bips+"bip-0327/vectors", []pin{
			{"det_sign_vectors.json", "3d4fdb64b24e31762f20830036dc0c59d39fa896649131b54b87906ffdc6e9e8"},
			{"key_agg_vectors.json", "03c02a97e4ef3f2edfbc8e6013c127496dfcfd5889cfca60ddf009a4e9091cab"},
			{"key_sort_vectors.json", "2389fa0c146cfd7455c643ca240ec32835dcfc916f430f50dd94d0b49c9ea16c"},
			{"nonce_agg_vectors.json", "8409e87b81ea769759598ad3ce53b277a78afffb3a490a86ce02c4d69984524b"},
			{"nonce_gen_vectors.json", "2e823580fc072427f0db0f000212cc9124ad2b9dca2b58357eb65088aee4358d"},
			{"sig_agg_vectors.json", "15f14c034fb2a5739d7ce638be94c5b37ea675a2e01159092dd93b59d69c3439"},
			{"sign_verify_vectors.json", "692eecc101f3e515c29137f05031935e1210d2a01bab91e674eb0234f095c15c"},
			{"tweak_vectors.json", "80ce6385ce062644ad1f4edcb9d4797f70ddb0b74769e4099f51b3c9e6ab4aff"},
		}),
		copied("schnorr-2018", bipsDraft+"bip-schnorr", []pin{
			{"test-vectors.csv", "3d83ce28e0f2a63776e7fc6ae16232cbafe4338f305c392d283fc9b172966041"},
		}),
		copied("schnorr-2018", bipSchnorr+"test", []pin{
			{"test-vectors.json", "ebf3d743504da3db0ab38ebbb70d2fc38546122edffd4984b73af1da1010201f"},
		}),
		extracted("schnorr-2018/aggregation.json", bipSchnorr+"test/schnorr-test-vectors.spec.js", "c672bf5745acea03f68d1078f1fa9f099bba65efe839fb3dfb0f3f5b46bed1d8"),
		copied("rfc9591", cfrg+"poc", []pin{
			{"frost-ed25519-sha512.json", "1aa27908efa7f9388c4145059021fe71db971613bfd1f27467b1bb2da5d95c9c"},
			{"frost-ed448-shake256.json", "0b0832710a5f7f407188cd9afee62581a99cd0f5957627e16c2d3f23ff86a6ad"},
			{"frost-p256-sha256.json", "0e4cf4e20bc44edbf0247e8cb5155e1a371564c97018203f4473d5f14e9bec59"},
			{"frost-ristretto255-sha512.json", "e0683b603b430d99226fb91ebca3ae3fa57b306033b64e2927aad926a12565d3"},
			{"frost-secp256k1-sha256.json", "5bda3e29f8e7a0883ceaa0e4bc2f71582bbb4f04058a4657dd5aa276f32372bd"},
		}),
		copied("rfc9591/zf-ed25519", zcash+"frost-ed25519/tests/helpers", []pin{
			{"vectors-big-identifier.json", "a7861e00487f42dc079e8f0d65a38699ae8a71e2de8e1fb74854b4cfe73aaa05"},
		}),
		copied("rfc9591/zf-secp256k1", zcash+"frost-secp256k1/tests/helpers", []pin{
			{"vectors-big-identifier.json", "b54aac546025eca2953f6f2c1aa45fca61295e4f942b149e442a9e38fb69aaeb"},
		}),
		copied("bip445/v0.8.0", bip445+"bip-0445/python/vectors", []pin{
			{"det_sign_vectors.json", "304c28254252ce302307c2631ddf7ceebdf65a12f84e1f3c87cd8ab58876e7d1"},
			{"nonce_agg_vectors.json", "b2f470b9ae6aed57bab3336c915d8e23e3db4c0e51b7dd181cf93216e09b7c7a"},
			{"nonce_gen_vectors.json", "b9a2256b923784adec9183290454001857e2becbe50bb6956adfaa63147048c3"},
			{"sig_agg_vectors.json", "7fd0138c31f444d4ab5a7dcae8052e1c4e5d3deb2184b2d937ec073d4ebe3be6"},
			{"sign_verify_vectors.json", "86062c8f9579834c5a87f6734876fa9d3076de4af5adc27666f56e97aa2530c1"},
			{"tweak_vectors.json", "b329915f2d9eae0ab82242859c7b9211d321247c9adfcc1b3654c80fbe0b7007"},
		}),
	)
}

// WalletManifest lists the files of the suites that package wallet adds.
func WalletManifest() []File {
	return slices.Concat(
		extracted("bip32/vectors.json", bips+"bip-0032.mediawiki", "e0b1fbf335a58e04a6c2aa086259743626d7306ae0489dbf64138ad3cf6a0975"),
		extracted("bip86/vectors.json", bips+"bip-0086.mediawiki", "443f588d4a19e847248b526b481cf3e36f6a9e41be06cde3020ea2f6950a897c"),
		copied("bip328", bips+"bip-0328", []pin{
			{"vectors.json", "cc66e0dd648a9d71b9b846e4e7d6a76a7e9455aca66675bffe70e87068c49676"},
		}),
		copied("bip341", bips+"bip-0341", []pin{
			{"wallet-test-vectors.json", "403e19fb81dd1f31e745699216308f61fb403774b2aafa87b631b8f7c042d37f"},
		}),
		extracted("bip373/vectors.json", bips+"bip-0373.mediawiki", "8e9f8559768f31ae8d0608a7cb4b9c65470e03f8beab31fdd50ccdde4a75a22f"),
		extracted("bip390/vectors.json", bips+"bip-0390.mediawiki", "fd58e082a67313d85f4437f17b7e217c333e696ac036fb6ae60ee340fa7995b8"),
	)
}

type pin struct{ name, sha256 string }

// copied lists files of one upstream folder, which keep their names here.
func copied(folder, source string, pins []pin) (files []File) {
	for _, p := range pins {
		files = append(files, File{Name: folder + "/" + p.name, Source: source + "/" + p.name, SHA256: p.sha256})
	}
	return files
}

func extracted(name, source, sha256 string) []File {
	return []File{{Name: name, Source: source, SHA256: sha256, Extracted: true}}
}
