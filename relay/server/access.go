package server

import (
	"crypto/subtle"

	nats "github.com/nats-io/nats-server/v2/server"
)

const streamName = "TUTTI"

// access gives members what package relay needs, which removes nothing. Only the operator may do more.
type access struct{ memberToken, operatorToken string }

func (a access) Check(client nats.ClientAuthentication) bool {
	switch token := client.GetOpts().Token; {
	case sameSecret(token, a.operatorToken):
		client.RegisterUser(&nats.User{})
	case a.memberToken == "" || sameSecret(token, a.memberToken):
		client.RegisterUser(&nats.User{Permissions: &nats.Permissions{
			Publish: &nats.SubjectPermission{Allow: []string{
				"tutti.>", "$JS.API.STREAM.CREATE." + streamName, "$JS.API.STREAM.INFO." + streamName, "$JS.API.STREAM.MSG.GET." + streamName,
			}},
			Subscribe: &nats.SubjectPermission{Allow: []string{"tutti.live.*", "tutti.news.*", "_INBOX.>"}},
		}})
	default:
		return false
	}
	return true
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
