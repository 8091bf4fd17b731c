package kinds

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/messageflag"
	"github.com/tutti/tutti/cmd/tutti/internal/ui"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload/ethereum"
)

func addEthereumFlags(u *ui.UI, cmd *cobra.Command, message *messageflag.Flags) Reader {
	const usage = "the payload is this `FILE`: an unsigned Ethereum transaction or EIP-7702 authorization in JSON or RLP, EIP-712 typed data, or a personal message in JSON"
	readFile := addFileFlag(u, cmd, "ethereum", usage, member.PurposeEthereum, ethereum.MaxSize)
	personal := cmd.Flags().Bool("eip191", false, "the message is an Ethereum personal message, as for personal_sign")
	return func(ctx context.Context) (*member.Payload, error) {
		switch {
		case !*personal:
			return readFile(ctx)
		case cmd.Flags().Changed("ethereum"):
			return nil, ui.Fail(ui.Usage, "both --ethereum and --eip191 were given").WithHint("--eip191 takes its message from --message, --message-hex or --file")
		}
		data, err := messageflag.Read(ctx, u, message)
		return &member.Payload{Kind: member.PurposeEthereum, Data: data, Params: map[string]string{ethereum.ParamForm: ethereum.FormPersonal}}, err
	}
}
