package main

import "github.com/spf13/cobra"

func (a *app) vectorsCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "vectors",
		Short: "Download and run the official test vectors",
		Example: `  tutti vectors fetch
  tutti vectors run`,
	}, a.vectorsFetchCommand(), a.vectorsRunCommand())
}
