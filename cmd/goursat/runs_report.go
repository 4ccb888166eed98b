package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/runs"
)

// print lists runs, and says how they relate to the context's store, such as "deleted from".
func (f *runsFlags) print(ctx context.Context, w io.Writer, relation string, listing runs.Listing) error {
	dir, err := store.Dir(ctx)
	if err != nil {
		return err
	}
	if !f.asJSON {
		_, err = fmt.Fprintln(w, listing, relation, dir)
		return err
	}
	report := struct {
		Store string      `json:"store"`
		Bytes int64       `json:"bytes"`
		Runs  []runReport `json:"runs"`
	}{dir, listing.Size(), make([]runReport, len(listing))}
	for i, run := range listing {
		report.Runs[i] = newRunReport(run)
	}
	return printJSON(w, report)
}

type runReport struct {
	Name    string             `json:"name"`
	Kind    string             `json:"kind"`
	Key     string             `json:"key"`
	Status  string             `json:"status"`
	Problem string             `json:"problem,omitempty"`
	Created time.Time          `json:"created"`
	Bytes   int64              `json:"bytes"`
	Dir     string             `json:"dir"`
	Tensors string             `json:"tensors,omitempty"`
	Backend string             `json:"backend,omitempty"`
	Config  json.RawMessage    `json:"config,omitempty"`
	Inputs  []string           `json:"inputs,omitempty"`
	Code    string             `json:"code,omitempty"`
	Metrics map[string]float64 `json:"metrics,omitempty"`
}

func newRunReport(r runs.Run) runReport {
	report := runReport{
		Name: r.Name(), Kind: r.Kind, Key: r.Key, Status: r.Status(), Created: r.Created, Bytes: r.Size, Dir: r.Dir, Tensors: r.Tensors,
		Backend: r.Backend, Config: json.RawMessage(r.Config), Inputs: r.Inputs, Code: r.Code, Metrics: map[string]float64{},
	}
	if r.Err != nil {
		report.Problem = r.Err.Error()
	}
	for _, m := range r.Metrics {
		report.Metrics[m.Name] = m.Value
	}
	return report
}

type contrastReport struct {
	Differences []differingSetting `json:"differences"`
	Runs        []runReport        `json:"runs"`
}

type differingSetting struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

func newContrastReport(c *runs.Contrast, compared runs.Listing) contrastReport {
	report := contrastReport{Differences: []differingSetting{}}
	for _, row := range c.Settings {
		report.Differences = append(report.Differences, differingSetting(row))
	}
	for _, run := range compared {
		report.Runs = append(report.Runs, newRunReport(run))
	}
	return report
}
