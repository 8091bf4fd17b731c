package attempt

import (
	"context"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/service/internal/call"
)

// stepPatience is how long a request's first attempt waits for the next message.
const stepPatience = 2 * time.Second

// A Job is this signer's part in an attempt that the log has ordered.
type Job struct {
	Name    Name
	Request *call.Decoded
	Number  uint32
	// Signers are places in the key's roster.
	Signers []int
	// Presignature is empty, or the id of one that was made for the signer By.
	By           ceremony.ID
	Presignature []byte
}

// Patience grows with each of the first attempts, for a machine that is busy.
func Patience(scheme *schemes.Scheme, number uint32, signers int, isPresigned bool) time.Duration {
	patience := stepPatience << min(number-1, 2)
	if isPresigned {
		return patience
	}
	return scheme.Patience(patience, signers)
}

// An Outcome is how a job has ended.
type Outcome struct {
	Job        *Job
	Signatures []byte
	Err        error
	// HasContributed says that others may have the signatures. Missing are the places that the run still waited for.
	HasContributed bool
	Missing        []int
}

// Sign does a job, and spends the presignature if there is one.
func (c *Carrier) Sign(ctx context.Context, job *Job, presignature *schemes.Presignature) Outcome {
	key := job.Request.Key
	run := key.Sign(Setting(ctx, key, job.Name), job.Signers, job.Request.Work, presignature)
	o := Outcome{Job: job, Err: c.Carry(ctx, key, job.Name, run, Patience(key.Scheme, job.Number, len(job.Signers), presignature != nil))}
	if o.HasContributed = run.Begun() && (run.Done() || run.Contributed()); o.Err == nil {
		o.Signatures = run.Signatures()
	} else if run.Begun() {
		o.Missing = run.Missing()
	}
	run.Drop()
	presignature.Discard()
	return o
}
