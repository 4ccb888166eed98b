package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/goursat-lab/goursat/internal/sys/guard"
	"github.com/goursat-lab/goursat/internal/sys/library"
	"github.com/goursat-lab/goursat/kernelsetup/internal/cellrun"
	"github.com/goursat-lab/goursat/kernelsetup/internal/exports"
	"github.com/goursat-lab/goursat/kernelsetup/internal/jupyter"
	"github.com/goursat-lab/goursat/kernelsetup/internal/session"
)

// automatic lists the packages that need no import line. Of two with one name, the earlier is tried first.
var automatic = []string{library.Module + "/...", "math/rand/v2", "std", "github.com/gomlx/gomlx/pkg/...", "gonum.org/v1/gonum/...",
	"gonum.org/v1/plot/...", "github.com/janpfeifer/gonb/gonbui/..."}

// A kernel answers, one at a time, the requests that need the session.
type kernel struct {
	client *jupyter.Channels
	gonb   *gonb
	queue  chan jupyter.Message

	packages *exports.Set
	session  *session.Session
	broken   error // Why the packages could not be listed.
	ownFlags bool  // The notebook has told GoNB how to build.
	count    int   // The number in the last cell's margin.

	mu      sync.Mutex
	stop    context.CancelFunc // Ends the work in hand.
	warming bool               // That work is nobody's request.
}

func (k *kernel) receive(m jupyter.Message) {
	switch m.Header.Type {
	case "execute_request":
		k.mu.Lock()
		if k.warming {
			k.stop()
		}
		k.mu.Unlock()
		k.queue <- m
	case "complete_request", "inspect_request", "is_complete_request", "history_request":
		k.queue <- m
	default:
		send(k.gonb.Shell, m)
	}
}

// begin returns the context of a new piece of work.
func (k *kernel) begin(warming bool) context.Context {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.stop != nil {
		k.stop()
	}
	_ = os.Remove(filepath.Join(k.gonb.dir, cellrun.InterruptedFile)) // It is seldom there.
	ctx, stop := context.WithCancel(context.Background())
	k.stop, k.warming = stop, warming
	return ctx
}

// cancel interrupts the work in hand. The file stops a program that GoNB has yet to start.
func (k *kernel) cancel() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.stop != nil {
		k.stop()
		_ = os.WriteFile(filepath.Join(k.gonb.dir, cellrun.InterruptedFile), nil, 0o600) // GoNB's own interrupt follows.
	}
}

func (k *kernel) serve() {
	k.packages, k.broken = exports.New(context.Background(), k.gonb.dir, automatic...)
	k.session = session.New(k.packages)
	for {
		// JupyterLab drops a completion that takes a second, so the library is loaded while nothing else is to do.
		var lull <-chan time.Time
		if !k.packages.Loaded(library.Module) {
			lull = time.After(200 * time.Millisecond)
		}
		select {
		case m := <-k.queue:
			k.answer(m, false)
		case <-lull:
			if ctx := k.begin(true); k.packages.LoadAll(ctx, library.Module) != nil && ctx.Err() == nil {
				k.answer(<-k.queue, false)
			}
		}
	}
}

// answer replies to a request. After a failed cell it aborts those that were queued behind it, which stops Run All.
func (k *kernel) answer(m jupyter.Message, abort bool) {
	k.publish(m, "status", jupyter.Object{"execution_state": "busy"})
	ctx := k.begin(false)
	var reply jupyter.Object
	var behind []jupyter.Message
	// A fault of ours must not cost the user the session.
	if err := guard.Catch(func() { reply = k.reply(ctx, m, abort) }); err != nil {
		reply = k.fail(m, fmt.Errorf("the kernel could not read this cell; please report that, with the cell: %w", err))
	}
	if m.Header.Type == "execute_request" && reply["status"] == "error" && read[execution](m).stopsOnError() {
		behind = k.drain()
	}
	send(k.client.Shell, m.Reply(reply))
	k.publish(m, "status", jupyter.Object{"execution_state": "idle"})
	for _, next := range behind {
		k.answer(next, true)
	}
}

func (k *kernel) reply(ctx context.Context, m jupyter.Message, abort bool) jupyter.Object {
	reply := jupyter.Object{"status": "ok"}
	switch m.Header.Type {
	case "execute_request":
		if !abort {
			return k.execute(ctx, m)
		}
		reply["status"] = "aborted"
	case "complete_request":
		k.complete(ctx, read[query](m), reply)
	case "inspect_request":
		q := read[query](m)
		text := k.session.Help(ctx, q.Code, q.offset())
		reply["found"], reply["data"], reply["metadata"] = text != "", jupyter.Object{"text/plain": text}, jupyter.Object{}
	case "is_complete_request":
		reply["status"] = "unknown"
	case "history_request":
		reply["history"] = []string{}
	}
	return reply
}

// drain empties the queue. It waits a moment, since a cell can fail before Run All has sent the next.
func (k *kernel) drain() (requests []jupyter.Message) {
	for {
		select {
		case m := <-k.queue:
			requests = append(requests, m)
		case <-time.After(200 * time.Millisecond):
			return requests
		}
	}
}

func (k *kernel) publish(request jupyter.Message, kind string, content jupyter.Object) {
	m := request.Child(kind, content)
	m.Route = [][]byte{[]byte(kind)}
	send(k.client.IOPub, m)
}

// A query is the content of a request for completions or help.
type query struct {
	Code   string
	Cursor int `json:"cursor_pos"` // In characters.
}

func (q query) offset() int {
	characters := []rune(q.Code)
	return len(string(characters[:min(max(q.Cursor, 0), len(characters))]))
}

func (k *kernel) complete(ctx context.Context, q query, reply jupyter.Object) {
	completions, from := k.session.Complete(ctx, q.Code, q.offset())
	start := utf8.RuneCountInString(q.Code[:from])
	matches, details := []string{}, []jupyter.Object{}
	for _, c := range completions {
		matches = append(matches, c.Text)
		details = append(details, jupyter.Object{"text": c.Text, "type": c.Kind, "signature": c.Detail, "start": start, "end": q.Cursor})
	}
	reply["matches"], reply["cursor_start"], reply["cursor_end"] = matches, start, q.Cursor
	reply["metadata"] = jupyter.Object{"_jupyter_types_experimental": details}
}
