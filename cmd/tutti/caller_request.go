package main

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
	"github.com/tutti/tutti/service/api"
)

const (
	callerKeyLimit = 16 << 10
	callerTimeout  = time.Minute
)

// callerAction adds the flags that name a service and a caller, and prints the answer.
func (a *app) callerAction(cmd *cobra.Command, ask func(ctx context.Context, client *api.Client, argument string) (api.Answer, error)) {
	client := new(api.Client)
	cmd.Flags().StringSliceVar(&client.Nodes, "url", []string{"http://127.0.0.1:8420"}, "the signers' `URLS`, tried in turn")
	cmd.Flags().StringVar(&client.Caller, "as", "", "the caller's `NAME`")
	keyFile := cmd.Flags().String("caller-key", "", "the caller's key, a PEM `FILE`")
	completeFlag(cmd, "url")
	completeFlag(cmd, "as")
	must(cmd.MarkFlagRequired("as"))
	must(cmd.MarkFlagRequired("caller-key"))
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cmd.RunE = a.action(func(ctx context.Context, args []string) error {
		ctx, cancel := context.WithTimeout(ctx, cmp.Or(a.timeout, callerTimeout))
		defer cancel()
		saved, err := a.readText(ctx, "--caller-key", *keyFile, callerKeyLimit)
		if err != nil {
			return err
		}
		if client.Key, err = api.ParseCallerKey([]byte(saved)); err != nil {
			return fail(classUsage, "--caller-key: %w", err)
		}
		answer, err := ask(ctx, client, args[0])
		if answer.State == api.StateSigned || answer.State != "" && a.out.json {
			a.out.result(answerEvent{answer})
		}
		return answerFailure(answer, err)
	})
}

func (a *app) callerSignCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sign KEY --id ID",
		Short: "Ask a service for one signature",
		Long: `Send one request, and print the signature or the finished transaction. The same
--id and content give the same signature. Exit code 4 means that it may yet be
signed, perhaps after a person's approval: run the same command again.`,
		Example: `  tutti caller sign notary --id 1 --message hello --as backend --caller-key backend.pem
  tutti caller sign hot --id 2 --chain eip155:1 --file tx.json --as backend --caller-key backend.pem`,
		Args: oneArgument("KEY"),
	}
	var request api.Request
	message := addMessageFlags(cmd, api.MaxBodySize/2) // leaves room for base64
	cmd.Flags().StringVar(&request.ID, "id", "", "the caller's own `ID` for this request")
	cmd.Flags().StringVar(&request.Chain, "chain", "", "the payload's `CHAIN`, such as eip155:1 or bitcoin:mainnet")
	cmd.Flags().StringVar(&request.Path, "path", "", "sign with the child key at `PATH`, such as 0/7")
	cmd.Flags().StringToStringVar(&request.Params, "param", nil, "a parameter of the payload, as `NAME=VALUE`")
	expires := cmd.Flags().Duration("expires", 15*time.Minute, "it may be signed for this `DURATION`")
	for _, name := range []string{"id", "chain", "path", "param", "expires"} {
		completeFlag(cmd, name)
	}
	must(cmd.MarkFlagRequired("id"))
	a.callerAction(cmd, func(ctx context.Context, client *api.Client, key string) (_ api.Answer, err error) {
		if request.PayloadBase64, err = a.readMessage(ctx, message); err != nil {
			return api.Answer{}, err
		}
		request.Key, client.Lifetime = key, *expires
		return client.Sign(ctx, request)
	})
	return cmd
}

func (a *app) callerStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status ID",
		Short:   "Ask a service what has become of a request",
		Example: "  tutti caller status 1 --as backend --caller-key backend.pem",
		Args:    oneArgument("ID"),
	}
	a.callerAction(cmd, func(ctx context.Context, client *api.Client, id string) (api.Answer, error) {
		return client.Lookup(ctx, id)
	})
	return cmd
}

func answerFailure(answer api.Answer, err error) error {
	const again = "it may yet be signed: ask again with the same id, and do not replace it"
	e, refused := errors.AsType[*api.Error](err)
	switch {
	case err == nil && answer.State == api.StateSigned:
		return nil
	case err == nil && answer.State == api.StatePending:
		f := fail(classDetached, "the request waits for tutti approve at %s", strings.Join(answer.WaitingFor, ", ")).withHint(again)
		f.mayBeSigned = true
		return f
	case err == nil:
		return fail(classDetached, "the request is being signed").withHint(again)
	case !refused && answer.State == "":
		return err
	case !refused:
		e = new(api.Error)
	}
	f := fail(cmp.Or(map[api.Code]class{
		api.CodeBadRequest: classUsage, api.CodeTooLarge: classUsage, api.CodeNotFound: classUsage, api.CodeFault: classLocal,
		api.CodeUnauthenticated: classRefused, api.CodeExpired: classRefused, api.CodeDenied: classRefused, api.CodeConflict: classRefused,
	}[e.Code], classTimeout), "%w", err)
	f.missing, f.culprits = e.Missing, e.Culprits
	switch {
	case !answer.Final && (f.class == classTimeout || e.Code == api.CodeFault || e.Code == api.CodeDenied || e.Code == api.CodeExpired):
		f.hint, f.mayBeSigned = again, true
	case e.Code == api.CodeDenied:
		f.hint = "this id stays denied; once a rule allows the request, send it with a new id"
	case e.Code == api.CodeUnauthenticated:
		f.hint = "--as and --caller-key must match a [[caller]] in the signers' configuration"
	}
	return f
}

type answerEvent struct{ api.Answer }

func (answerEvent) kind() string { return "answer" }

func (e answerEvent) human() string {
	lines := strings.Split(strings.TrimSpace(e.Output), "\n")
	if e.Output == "" {
		lines = nil
		for _, signature := range e.Signatures {
			lines = append(lines, signature.Signature)
		}
	}
	for i := range lines {
		lines[i] = text.Escape(lines[i])
	}
	return strings.Join(lines, "\n")
}
