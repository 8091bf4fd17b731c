package kinds

import (
	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload/solana"
)

func addSolanaFlag(u *ui.UI, cmd *cobra.Command) Reader {
	const usage = "the payload is the Solana transaction, its message or an off-chain message in this `FILE`: base64, base58, hex or binary"
	return addFileFlag(u, cmd, "solana", usage, member.PurposeSolana, solana.MaxSize)
}
