package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/goursat-lab/goursat/internal/sys/library"
	"github.com/goursat-lab/goursat/kernelsetup/internal/jupyter"
)

// gonb is the kernel behind the front.
type gonb struct {
	*jupyter.Channels
	process   *os.Process
	exited    chan error
	sockets   string // The folder of its sockets.
	dir       string // The module in which it builds cells.
	linkFlags string // By which Go links them without the C compiler, or "".

	waiting atomic.Pointer[exchange]
}

// An exchange is a request of the front's own, and what comes of it.
type exchange struct {
	id       string
	messages chan jupyter.Message
}

// startGoNB runs the command on a private connection, and passes what it says unasked on to the client.
func startGoNB(connectionFile string, command []string, client *jupyter.Channels) (_ *gonb, err error) {
	g := &gonb{exited: make(chan error, 1)}
	defer func() {
		if err != nil {
			g.close()
			err = fmt.Errorf("starting GoNB: %w", err)
		}
	}()
	if g.sockets, err = os.MkdirTemp("", "gonb"); err != nil {
		return nil, err
	}
	connection := jupyter.Connection{Transport: "ipc", IP: filepath.Join(g.sockets, "s"), Shell: 1, Control: 2, Stdin: 3, IOPub: 4, Heartbeat: 5,
		Scheme: "hmac-sha256", Key: rand.Text()}
	if len(connection.IP) > 100 {
		return nil, errors.New("the path in TMPDIR is too long for a socket; set a shorter one")
	}
	file := filepath.Join(g.sockets, filepath.Base(connectionFile)) // GoNB's widgets take the kernel's ID from the name.
	if err := os.WriteFile(file, jupyter.Encode(connection), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(command[0], append([]string{"-kernel", file}, command[1:]...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	g.process = cmd.Process
	go func() { g.exited <- cmd.Wait() }()
	if g.Channels, err = connection.Dial(time.Minute); err != nil {
		return nil, err
	}
	for from, to := range map[*jupyter.Channel]*jupyter.Channel{g.Shell: client.Shell, g.IOPub: client.IOPub, g.Control: client.Control, g.Stdin: client.Stdin} {
		go from.Each(func(m jupyter.Message) {
			if e := g.waiting.Load(); e != nil && e.id == m.Parent.ID && from != g.Stdin {
				e.messages <- m
			} else if m.Parent.Username != handshake {
				send(to, m)
			}
		})
	}
	return g, g.greet()
}

// handshake is the user name on the requests that no client has made.
const handshake = "goursat-front"

// cellModule is under our own path, so that it may import the internal package that runs cells.
const cellModule = library.Module + "/kernelsetup/cells"

// greet waits until GoNB's broadcasts arrive, and prepares its module.
func (g *gonb) greet() error {
	own := jupyter.Message{Header: jupyter.Header{Username: handshake}}
	for heard := false; !heard; {
		probe := own.Child("kernel_info_request", jupyter.Object{})
		e := &exchange{probe.Header.ID, make(chan jupyter.Message, 8)}
		g.waiting.Store(e)
		send(g.Shell, probe)
		select {
		case m := <-e.messages:
			heard = m.Header.Type == "status"
			time.Sleep(10 * time.Millisecond) // The subscription may be on its way.
		case err := <-g.exited:
			return errors.Join(errors.New("it ended at once"), err)
		}
	}
	var out strings.Builder
	g.execute(own.Child("execute_request", jupyter.Object{}), "%noautoget\n!*go mod edit -module "+cellModule+" && printf %s \"$GONB_TMP_DIR\"",
		func(m jupyter.Message) { out.WriteString(read[stream](m).Text) })
	if g.dir = out.String(); !filepath.IsAbs(g.dir) {
		return fmt.Errorf("preparing its module: %s", g.dir)
	}
	g.chooseLinker(true)
	return nil
}

// execute runs code in the name of a request, and hands over each output. It returns GoNB's error, or "".
func (g *gonb) execute(request jupyter.Message, code string, output func(jupyter.Message)) (failure string) {
	e := &exchange{request.Header.ID, make(chan jupyter.Message, 64)}
	g.waiting.Store(e)
	defer g.waiting.Store(nil)
	request.Content = jupyter.Encode(jupyter.Object{"code": code, "silent": true, "store_history": false, "allow_stdin": read[execution](request).AllowStdin})
	send(g.Shell, request)
	for replied, idle := false, false; !replied || !idle; {
		switch m := <-e.messages; m.Header.Type {
		case "execute_reply":
			reply := read[struct {
				Evalue    string
				Traceback []string
			}](m)
			replied, failure = true, strings.TrimSpace(strings.Join(reply.Traceback, "\n"))
			if failure == "" {
				failure = reply.Evalue
			}
		case "status":
			idle = read[struct {
				State string `json:"execution_state"`
			}](m).State == "idle"
		case "error":
		default:
			output(m)
		}
	}
	return failure
}

func (g *gonb) close() {
	if g.process != nil {
		_ = g.process.Signal(syscall.SIGTERM) // It has usually ended by now.
	}
	_ = os.RemoveAll(g.sockets)
}

// read returns a message's content. What is missing or malformed stays zero.
func read[T any](m jupyter.Message) (content T) {
	_ = json.Unmarshal(m.Content, &content)
	return content
}
