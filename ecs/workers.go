package ecs

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Workers is a pool of goroutines that sleep until there is work. It is safe to
// share, also between worlds. A nil *Workers runs everything on the caller.
type Workers struct {
	count int

	mu     sync.Mutex
	wake   sync.Cond
	jobs   []*job // those that may have items left
	idle   []*job
	closed bool
}

// job is one call of Run.
type job struct {
	f       func(worker, i int)
	n       int64
	next    atomic.Int64
	helpers sync.WaitGroup
	failure any // the first panic of a helper; guarded by Workers.mu
}

// NewWorkers returns a pool of n workers, or of GOMAXPROCS if n is not
// positive. The caller of Run is one of them, so it starts n-1 goroutines.
func NewWorkers(n int) *Workers {
	if n <= 0 {
		n = runtime.GOMAXPROCS(0)
	}
	p := &Workers{count: n}
	p.wake.L = &p.mu
	for worker := 1; worker < n; worker++ {
		go p.serve(worker)
	}
	return p
}

// Count returns the number of workers, the caller included.
func (p *Workers) Count() int {
	if p == nil {
		return 1
	}
	return p.count
}

// Close lets the goroutines end once they are idle. Later calls of Run work,
// on the caller alone.
func (p *Workers) Close() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.wake.Broadcast()
}

// Run calls f for each i in [0, n) and waits for all calls to return. The
// caller is worker 0, and calls of one Run that overlap have different worker
// numbers. Run may be called from f and from many goroutines.
//
// If f panics, items not yet begun are skipped, and Run panics with the same
// value once the others have returned. Run allocates nothing, but a closure
// written in the call is allocated each time: keep it in a variable.
func (p *Workers) Run(n int, f func(worker, i int)) {
	if p.Count() == 1 || n <= 1 {
		for i := range n {
			f(0, i)
		}
		return
	}
	// The caller works too, and then waits only for calls that are already
	// running. That is why nesting cannot deadlock.
	j := p.post(n, f)
	defer p.finish(j)
	j.work(0)
}

func (p *Workers) post(n int, f func(worker, i int)) *job {
	p.mu.Lock()
	j, ok := pop(&p.idle)
	if !ok {
		j = &job{}
	}
	j.f, j.n = f, int64(n)
	j.next.Store(0)
	p.jobs = append(p.jobs, j)
	p.mu.Unlock()
	for range min(n, p.count) - 1 {
		p.wake.Signal()
	}
	return j
}

func (p *Workers) finish(j *job) {
	j.cancel() // matters only if the caller's own call panicked
	p.mu.Lock()
	i := slices.Index(p.jobs, j)
	p.jobs = slices.Delete(p.jobs, i, i+1)
	p.mu.Unlock()
	j.helpers.Wait()

	p.mu.Lock()
	failure := j.failure
	j.f, j.failure = nil, nil
	p.idle = append(p.idle, j)
	p.mu.Unlock()
	if failure != nil {
		panic(failure)
	}
}

func (j *job) work(worker int) {
	for i := j.next.Add(1) - 1; i < j.n; i = j.next.Add(1) - 1 {
		j.f(worker, int(i))
	}
}

func (j *job) cancel() { j.next.Store(j.n) }

func (p *Workers) serve(worker int) {
	for j := p.await(); j != nil; j = p.await() {
		p.help(j, worker)
	}
}

// await joins a job with items left, or returns nil once the pool is closed.
func (p *Workers) await() *job {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.closed {
		for _, j := range p.jobs {
			if j.next.Load() < j.n {
				j.helpers.Add(1)
				return j
			}
		}
		p.wake.Wait()
	}
	return nil
}

func (p *Workers) help(j *job, worker int) {
	defer j.helpers.Done()
	returned := false
	defer func() {
		if returned {
			return
		}
		failure := recover()
		if failure == nil { // runtime.Goexit, as by a failing test, takes this goroutine with it
			failure = "ecs: a worker's function called runtime.Goexit"
			go p.serve(worker)
		}
		j.cancel()
		p.mu.Lock()
		defer p.mu.Unlock()
		if j.failure == nil {
			j.failure = failure
		}
	}()
	j.work(worker)
	returned = true
}
