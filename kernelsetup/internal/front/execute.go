package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/goursat-lab/goursat/kernelsetup/internal/cell"
	"github.com/goursat-lab/goursat/kernelsetup/internal/cellrun"
	"github.com/goursat-lab/goursat/kernelsetup/internal/jupyter"
	"github.com/goursat-lab/goursat/kernelsetup/internal/session"
)

// A cell's program is these two.
const (
	cellsFile = "cells.go"
	mainFunc  = "func main() { " + session.Entry + "() }"
)

// execution is the content of a request to run a cell.
type execution struct {
	Code        string
	Silent      bool
	AllowStdin  bool  `json:"allow_stdin"`
	StopOnError *bool `json:"stop_on_error"`
}

func (e execution) stopsOnError() bool { return !e.Silent && (e.StopOnError == nil || *e.StopOnError) }

// stream is the content of a message with printed text.
type stream struct{ Name, Text string }

// A death is how a process ended, if not well.
type death struct {
	status string // Such as "exit status 2".
	crash  string // What Go's runtime printed.
}

func (d *death) Error() string {
	if d.status == "signal: killed" {
		return "the cell was killed (signal: killed); the usual cause is a lack of memory"
	}
	return "the cell ended with " + d.status
}

// execute runs a cell, and returns the content of the reply.
func (k *kernel) execute(ctx context.Context, m jupyter.Message) jupyter.Object {
	request := read[execution](m)
	if !request.Silent {
		k.count++
		k.publish(m, "execute_input", jupyter.Object{"code": request.Code, "execution_count": k.count})
	}
	err := k.runCell(ctx, m, request.Code)
	if err == nil && ctx.Err() == nil {
		return jupyter.Object{"status": "ok", "execution_count": k.count, "user_expressions": jupyter.Object{}}
	}
	d, _ := errors.AsType[*death](err)
	if ctx.Err() == nil {
		if d != nil && d.crash != "" {
			err = k.session.CrashError(d.crash)
		}
		return k.fail(m, err)
	}
	text := "Interrupted."
	if d != nil { // A training says how far it came, and that it will resume.
		if cause, ok := strings.CutSuffix(k.session.Cause(d.crash), ": "+context.Canceled.Error()); ok {
			text = "Interrupted: " + strings.ReplaceAll(cause, "\n", "; ")
		}
	}
	k.print(m, "stdout", text+"\n")
	return k.failure("Interrupted", text)
}

// fail shows an error, and returns it as the content of a reply.
func (k *kernel) fail(m jupyter.Message, err error) jupyter.Object {
	reply := k.failure("Error", err.Error())
	k.publish(m, "error", jupyter.Object{"ename": reply["ename"], "evalue": reply["evalue"], "traceback": reply["traceback"]})
	return reply
}

func (k *kernel) failure(name, text string) jupyter.Object {
	return jupyter.Object{"status": "error", "execution_count": k.count, "ename": name, "evalue": text, "traceback": strings.Split(text, "\n")}
}

func (k *kernel) print(m jupyter.Message, to, text string) {
	if text != "" {
		k.publish(m, "stream", jupyter.Object{"name": to, "text": k.session.Located(text)})
	}
}

func (k *kernel) runCell(ctx context.Context, m jupyter.Message, code string) error {
	c, err := cell.Parse(code)
	if syntax, ok := errors.AsType[*cell.SyntaxError](err); ok {
		return k.session.Syntax(c, k.count, syntax)
	}
	if c.Foreign {
		return k.forward(m, code)
	}
	arguments, err := k.runCommands(m, c.Commands)
	if err = cmp.Or(err, k.broken); err != nil {
		return err
	}
	k.session.Origin = origins(m, code)
	program, err := k.session.Prepare(ctx, c, k.count)
	if err != nil {
		return err
	}
	if program.Source == "" {
		return program.Finish(nil)
	}
	if program.Note != "" {
		k.print(m, "stdout", program.Note+"\n")
	}
	events, source := filepath.Join(k.gonb.dir, cellrun.EventsFile), k.prelink(ctx, program.Source)
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(events, nil, 0o600), os.WriteFile(filepath.Join(k.gonb.dir, cellsFile), []byte(source), 0o600)); err != nil {
		return err
	}
	err = k.forward(m, arguments+"\n"+mainFunc)
	return cmp.Or(program.Finish(readEvents(events)), err)
}

// readEvents returns those that were written whole.
func readEvents(path string) (events []cellrun.Event) {
	data, _ := os.ReadFile(path) // Without the file there are none.
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var e cellrun.Event
		if decoder.Decode(&e) != nil {
			return events
		}
		events = append(events, e)
	}
}

// runCommands carries out a cell's lines that start with % or !, and returns the one that gives its program arguments.
func (k *kernel) runCommands(m jupyter.Message, commands []string) (arguments string, err error) {
	var others []string
	for _, command := range commands {
		switch verb, words := cell.Verb(command), strings.Fields(command)[1:]; verb {
		case "%%", "%main", "%args":
			arguments = "%args" + strings.TrimPrefix(command, verb)
		case "%exec":
			arguments = "%args " + strings.Join(words[min(1, len(words)):], " ")
		case "%test", "%wasm":
			return "", fmt.Errorf("this kernel has no %s; use GoNB's own kernel for that", verb)
		case "%reset":
			k.session.Reset()
		case "%ls", "%list":
			k.print(m, "stdout", k.session.List())
		case "%rm", "%remove":
			for _, name := range words {
				if !k.session.Remove(name) {
					k.print(m, "stdout", name+" is not defined\n")
				}
			}
		default:
			others = append(others, command)
			k.ownFlags = k.ownFlags || buildSetting.MatchString(command)
		}
	}
	if len(others) > 0 {
		err = k.forward(m, strings.Join(others, "\n"))
	}
	return arguments, err
}

// exit matches GoNB's only sign that a process failed, which is a last message on standard error.
var exit = regexp.MustCompile(`^(?:\^C\n)?(exit status \d+|signal: .+)\n$`)

// forward has GoNB run code, and shows its output. What may be a crash or the exit status is held back.
func (k *kernel) forward(m jupyter.Message, code string) error {
	var crash, status string
	failure := k.gonb.execute(m, code, func(output jupyter.Message) {
		s := read[stream](output)
		switch {
		case output.Header.Type != "stream":
			send(k.client.IOPub, output)
		case s.Name != "stderr":
			k.print(m, s.Name, s.Text)
		case exit.MatchString(s.Text):
			k.print(m, s.Name, status)
			status = s.Text
		case crash != "":
			crash, status = crash+status+s.Text, ""
		default:
			text := status + s.Text
			if at := session.Crash.FindStringIndex(text); at != nil {
				text, crash = text[:at[0]], text[at[0]:]
			}
			k.print(m, s.Name, text)
			status = ""
		}
	})
	if !strings.Contains(crash, "\ngoroutine ") { // They were only words.
		k.print(m, "stderr", crash)
		crash = ""
	}
	switch {
	case k.gonb.linkFlags != "" && failedToLink(failure): // Some C code of the user's is beyond Go's linker.
		k.gonb.chooseLinker(false)
		return k.forward(m, code)
	case failure != "":
		return k.session.BuildError(failure)
	case status != "":
		return &death{exit.FindStringSubmatch(status)[1], crash}
	}
	k.print(m, "stderr", crash)
	return nil
}
