package attempt

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home/work"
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
	// MayShare lets it run together with others. It is the same at all signers, and never set with a presignature.
	MayShare bool
}

func (j *Job) patience(isPresigned bool) time.Duration {
	return Patience(j.Request.Key.Scheme, j.Number, len(j.Signers), isPresigned)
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

func failed(jobs []*Job, err error) (outcomes []Outcome) {
	for _, job := range jobs {
		outcomes = append(outcomes, Outcome{Job: job, Err: err})
	}
	return outcomes
}

// sign does jobs in one run, and spends the presignature if there is one.
func (c *Carrier) sign(ctx context.Context, name Name, jobs []*Job, presignature *schemes.Presignature) []Outcome {
	key, all := jobs[0].Request.Key, new(work.Work)
	for _, job := range jobs {
		all.Jobs = append(all.Jobs, job.Request.Work.Jobs...)
	}
	run := key.Sign(Setting(ctx, key, name), jobs[0].Signers, all, presignature)
	defer presignature.Discard()
	defer run.Drop()
	err := c.Carry(ctx, key, name, run, jobs[0].patience(presignature != nil))
	if len(jobs) > 1 && errors.Is(err, context.Canceled) {
		err = fmt.Errorf("a request in its run was stopped: %w", err)
	}
	var signatures []byte
	if err == nil {
		signatures = run.Signatures()
	}
	outcomes, size := failed(jobs, err), len(signatures)/len(all.Jobs)
	for i := range outcomes {
		o := &outcomes[i]
		if o.HasContributed = run.Begun() && (run.Done() || run.Contributed()); err == nil {
			own := size * len(o.Job.Request.Work.Jobs)
			o.Signatures, signatures = signatures[:own:own], signatures[own:]
		} else if run.Begun() {
			o.Missing = run.Missing()
		}
	}
	return outcomes
}
