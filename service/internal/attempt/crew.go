package attempt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/schemes"
)

const (
	// maxOffers is how many a peer may have made for jobs that have not begun here. It is above that of the early frames.
	maxOffers = 4096
	// offerLasts outlasts the patience of those who have made it.
	offerLasts = 2 * stepPatience
	// linger is how long a goroutine waits for another run.
	linger = 5 * time.Second
)

// A Crew does a signer's jobs, each in one run at most. Jobs that may share a run wait until the first of
// their signers has offered one. An offer only groups what the signer itself has started.
type Crew struct {
	carrier *Carrier
	ctx     context.Context
	claim   func(*Job) (*schemes.Presignature, error)
	end     func([]Outcome)
	// idle reaches the goroutines whose run has ended, since growing a stack for signing is costly.
	idle chan func()
	busy sync.WaitGroup

	mu      sync.Mutex
	waiting map[Name]waitingJob
	// fresh has those that have begun to wait since the last [Crew.Flush], and nil for each that is passed.
	fresh  []*Job
	offers map[ceremony.ID][]offer
	stops  map[*Job]context.CancelFunc
}

type offer struct {
	names []Name
	at    time.Time
}

var errLeftOut = errors.New("it has not joined another request of the run")

// A waitingJob has no job for an attempt that this signer has passed.
type waitingJob struct {
	*Job
	timer *time.Timer
}

// NewCrew has claim find each job's presignature, and gives end one outcome for each job, on another goroutine.
func NewCrew(ctx context.Context, carrier *Carrier, claim func(*Job) (*schemes.Presignature, error), end func([]Outcome)) *Crew {
	return &Crew{
		carrier: carrier, ctx: ctx, claim: claim, end: end, idle: make(chan func()),
		waiting: map[Name]waitingJob{}, offers: map[ceremony.ID][]offer{}, stops: map[*Job]context.CancelFunc{},
	}
}

// Start needs [Crew.Flush] next.
func (c *Crew) Start(job *Job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting[job.Name].Job != nil || !job.MayShare {
		c.launch(job.Name, []*Job{job})
		return
	}
	lead := job.Signers[:1]
	timer := time.AfterFunc(job.patience(false), func() {
		c.abandon(Outcome{Job: job, Missing: lead, Err: fmt.Errorf("%w on %s", ErrStalled, job.Request.Key.Members[lead[0]].Name)})
	})
	c.waiting[job.Name], c.fresh = waitingJob{job, timer}, append(c.fresh, job)
}

// Pass says that an attempt which may share a run gets no job, unless it has one. Others then do not wait for it.
func (c *Crew) Pass(name Name) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, isTaken := c.waiting[name]; isTaken {
		return
	}
	c.fresh = append(c.fresh, nil)
	c.waiting[name] = waitingJob{timer: time.AfterFunc(offerLasts, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.waiting[name].Job == nil {
			delete(c.waiting, name)
		}
	})}
}

// Flush offers runs for the jobs that this signer leads, and begins those that it has been offered.
func (c *Crew) Flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.fresh) == 0 {
		return
	}
	led := slices.DeleteFunc(c.fresh, func(job *Job) bool {
		return job == nil || c.waiting[job.Name].Job != job || job.Signers[0] != job.Request.Key.Place
	})
	c.fresh = nil
	for _, jobs := range partition(led) {
		key, names := jobs[0].Request.Key, namesOf(jobs)
		for _, to := range key.Identities(jobs[0].Signers[1:]) {
			c.carrier.send(to, &Frame{Offer: names})
		}
		c.launchShared(jobs)
	}
	for from, offers := range c.offers {
		c.offers[from] = slices.DeleteFunc(offers, func(o offer) bool { return time.Since(o.at) > offerLasts || c.take(from, o.names) })
	}
}

// Offer takes a member's word that it runs these jobs together.
func (c *Crew) Offer(from ceremony.ID, names []Name) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if offers := c.offers[from]; len(names) > 0 && len(names) <= maxSharedSignatures && !c.take(from, names) {
		c.offers[from] = append(offers[max(len(offers)-maxOffers+1, 0):], offer{names, time.Now()})
	}
}

// take begins an offered run once all its jobs wait here, if they belong together under that lead. It ends them if one is passed.
func (c *Crew) take(from ceremony.ID, names []Name) (isDone bool) {
	var jobs []*Job
	for _, name := range names {
		switch w, isKnown := c.waiting[name]; {
		case !isKnown:
			return false
		case w.Job == nil:
		case w.Request.Key.Members[w.Signers[0]].Identity != from || slices.Contains(jobs, w.Job) || !fits(jobs, w.Job):
			return true
		default:
			jobs = append(jobs, w.Job)
		}
	}
	if len(jobs) == len(names) {
		c.launchShared(jobs)
		return true
	}
	c.remove(jobs...)
	c.spawn(func() { c.end(failed(jobs, errLeftOut)) })
	return true
}

func (c *Crew) remove(jobs ...*Job) {
	for _, job := range jobs {
		c.waiting[job.Name].timer.Stop()
		delete(c.waiting, job.Name)
	}
}

func (c *Crew) launchShared(jobs []*Job) {
	c.remove(jobs...)
	c.launch(sharedName(jobs), jobs)
}

func (c *Crew) launch(name Name, jobs []*Job) {
	ctx, stop := context.WithCancel(c.ctx)
	for _, job := range jobs {
		c.stops[job] = stop
	}
	c.spawn(func() {
		presignature, err := c.claim(jobs[0])
		outcomes := failed(jobs, err)
		if err == nil {
			outcomes = c.carrier.sign(ctx, name, jobs, presignature)
		}
		stop()
		c.mu.Lock()
		for _, job := range jobs {
			delete(c.stops, job)
		}
		c.mu.Unlock()
		c.end(outcomes)
	})
}

// Stop ends a job, and with it any others in its run.
func (c *Crew) Stop(job *Job) {
	c.abandon(Outcome{Job: job, Err: context.Canceled})
	c.mu.Lock()
	defer c.mu.Unlock()
	if stop := c.stops[job]; stop != nil {
		stop()
	}
}

// abandon ends a job if it still waits.
func (c *Crew) abandon(o Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting[o.Job.Name].Job == o.Job {
		c.remove(o.Job)
		c.spawn(func() { c.end([]Outcome{o}) })
	}
}

// spawn needs the lock, under which nothing begins once [Crew.Wait] has.
func (c *Crew) spawn(work func()) {
	if c.ctx.Err() != nil {
		return
	}
	select {
	case c.idle <- work:
	default:
		c.busy.Go(func() { c.serve(work) })
	}
}

func (c *Crew) serve(work func()) {
	for {
		work()
		select {
		case work = <-c.idle:
		case <-time.After(linger):
			return
		case <-c.ctx.Done():
			return
		}
	}
}

// Wait returns once all runs have ended, after the context has.
func (c *Crew) Wait() {
	c.mu.Lock()
	for _, w := range c.waiting {
		w.timer.Stop()
	}
	c.mu.Unlock()
	c.busy.Wait()
}
