package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	nats "github.com/nats-io/nats-server/v2/server"
	client "github.com/nats-io/nats.go"
)

const (
	// An election swallows requests, so each is repeated. None does more for that.
	askAgainAfter = 2 * time.Second
	electionWait  = 30 * time.Second
)

// ErrSmaller is the answer to a size below the present one, at which NATS could drop messages.
var ErrSmaller = errors.New("a relay cannot be made smaller")

// Space is the room for stored messages, in bytes.
type Space struct{ Used, Limit int64 }

// Enlarge raises the limit of the server that is running in dir, and of its cluster. The limit lasts across restarts.
func Enlarge(ctx context.Context, dir string, limit int64) (Space, error) {
	return operate(ctx, dir, func(s stream, info *nats.StreamInfo) error {
		if present := info.Config.MaxBytes; present < 0 {
			return fmt.Errorf("%w: it has no limit", ErrSmaller)
		} else if limit < present {
			return fmt.Errorf("%w: it has room for %d bytes", ErrSmaller, present)
		}
		info.Config.MaxBytes = limit
		err := s.ask(ctx, nats.JSApiStreamUpdateT, info.Config, new(nats.JSApiStreamUpdateResponse))
		if nats.IsNatsErr(err, nats.JSStorageResourcesExceededErr) {
			return errors.New("the relay's disk is too small for that: it takes at most three quarters of what was free when it started")
		}
		return err
	})
}

// Purge deletes the messages that were stored before a time, from the server that is running in dir and from its cluster.
func Purge(ctx context.Context, dir string, before time.Time) (Space, error) {
	return operate(ctx, dir, func(s stream, info *nats.StreamInfo) error {
		var oldestKept nats.JSApiMsgGetResponse
		end := info.State.LastSeq + 1
		if err := s.ask(ctx, nats.JSApiMsgGetT, nats.JSApiMsgGetRequest{StartTime: &before, NextFor: ">"}, &oldestKept); err == nil && oldestKept.Message != nil {
			end = oldestKept.Message.Sequence
		} else if !nats.IsNatsErr(err, nats.JSNoMessageFoundErr) {
			return err
		}
		if end <= max(info.State.FirstSeq, 1) {
			return nil // to NATS, the lowest numbers mean everything
		}
		return s.ask(ctx, nats.JSApiStreamPurgeT, nats.JSApiStreamPurgeRequest{Sequence: end}, new(nats.JSApiStreamPurgeResponse))
	})
}

func operate(ctx context.Context, dir string, change func(stream, *nats.StreamInfo) error) (Space, error) {
	conn, err := connectAsOperator(dir)
	if err != nil {
		return Space{}, err
	}
	defer conn.Close()
	s := stream{conn}
	info, err := s.info(ctx)
	if err == nil {
		err = change(s, info)
	}
	if err == nil {
		info, err = s.info(ctx)
	}
	if err != nil {
		return Space{}, err
	}
	return Space{int64(info.State.Bytes), info.Config.MaxBytes}, nil
}

type stream struct{ conn *client.Conn }

func (s stream) info(ctx context.Context) (*nats.StreamInfo, error) {
	response := nats.JSApiStreamInfoResponse{StreamInfo: new(nats.StreamInfo)}
	err := s.ask(ctx, nats.JSApiStreamInfoT, struct{}{}, &response)
	if nats.IsNatsErr(err, nats.JSStreamNotFoundErr) {
		err = errors.New("no member has used this relay yet, so it has no stream")
	}
	return response.StreamInfo, err
}

func (s stream) ask(ctx context.Context, subjectFormat string, request, response any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	for began := time.Now(); time.Since(began) < electionWait && ctx.Err() == nil; {
		turn, cancel := context.WithTimeout(ctx, askAgainAfter)
		reply, err := s.conn.RequestWithContext(turn, fmt.Sprintf(subjectFormat, streamName), body)
		var status nats.ApiResponse
		if err == nil && json.Unmarshal(reply.Data, &status) == nil && !nats.IsNatsErr(status.ToError(), nats.JSClusterNotAvailErr) {
			cancel()
			return cmp.Or(status.ToError(), json.Unmarshal(reply.Data, response))
		}
		<-turn.Done()
		cancel()
	}
	return cmp.Or(ctx.Err(), errors.New("the relay gives no answer; in a cluster, most of its servers must be up"))
}
