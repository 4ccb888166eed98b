package main

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

// A slowAudience keeps its rounds, and holds each back for so long.
type slowAudience struct {
	clock *time.Time
	pause time.Duration
	shown []round
}

func (a *slowAudience) wait() (bool, error) {
	*a.clock = a.clock.Add(a.pause)
	return a.pause > 0, nil
}

func (a *slowAudience) show(r round) error {
	a.shown = append(a.shown, r)
	return nil
}

// The clock is a fake. A step takes 10 ms, after a minute of compiling and a slow second report.
func TestStopwatchCountsStepsNotReports(t *testing.T) {
	for _, tc := range []struct {
		name             string
		perReport, steps int
		pause            time.Duration
	}{{"every step", 1, 0, 0}, {"many steps a report", 70, 0, 0}, {"by steps", 70, 500, 0}, {"paced", 70, 0, time.Hour}} {
		t.Run(tc.name, func(t *testing.T) {
			clock, running := time.Unix(0, 0), true
			to := &slowAudience{clock: &clock, pause: tc.pause}
			watch := &stopwatch{
				audience: to, duration: time.Second, steps: tc.steps, wanted: 3,
				now: func() time.Time { return clock }, peak: func() float64 { return 3 << 20 }, stop: func() { running = false },
			}
			for report := 1; running && report < 1000; report++ {
				clock = clock.Add(time.Duration(tc.perReport)*10*time.Millisecond + map[int]time.Duration{1: time.Minute, 2: time.Second}[report])
				watch.reach(report * tc.perReport)
			}
			if running || len(to.shown) != 3 || !slices.Equal(to.shown, watch.rounds) {
				t.Fatalf("got the rounds %+v and running = %t, want three and a stop", to.shown, running)
			}
			for _, r := range to.shown {
				if least := max(tc.steps, 100); r.StepMS < 9.999 || r.StepMS > 10.001 || r.MemoryMiB != 3 || r.Steps < least || r.Steps >= least+tc.perReport {
					t.Errorf("got %+v, want 10 ms, 3 MiB and just over %d steps", r, least)
				}
			}
		})
	}
}

func TestPacerWantsALineForEachRound(t *testing.T) {
	var out strings.Builder
	p := newPacer(t.Context(), strings.NewReader("\n"), &out, "compute")
	paused, err := p.wait()
	if err := errors.Join(err, p.show(round{Steps: 4})); err != nil || !paused {
		t.Fatalf("got %t, %v", paused, err)
	}
	if _, err := p.wait(); err == nil {
		t.Error("a second round started without a line")
	}
	if lines := strings.Split(out.String(), "\n"); len(lines) != 4 || lines[0] != `{"ready":"compute"}` || !strings.Contains(lines[1], `"steps":4`) {
		t.Errorf("got %q", lines)
	}
}

func TestBenchReportsItsWork(t *testing.T) {
	stdout, stderr, status := goursat(t, "bench", "--work", "npde,mae", "--batch", "1", "--cells", "2", "--for", "1ms", "--json")
	var got struct {
		Backend string  `json:"backend"`
		NPDE    float64 `json:"npde_step_ms"`
		MAE     float64 `json:"mae_step_ms"`
		Rounds  []round `json:"rounds"`
	}
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || status != 0 || len(got.Rounds) != 2 {
		t.Fatalf("got %q, %q and status %d", stdout, stderr, status)
	}
	for i, ms := range []float64{got.NPDE, got.MAE} {
		if r := got.Rounds[i]; got.Backend == "" || ms <= 0 || ms != r.StepMS || r.MemoryMiB < 1 {
			t.Errorf("got %s", stdout)
		}
	}
}

func TestBenchRefusesBadFlags(t *testing.T) {
	for want, args := range map[string][]string{
		"mae, npde, reconstruct": {"--work", "fno"},
		"--work is empty":        {"--work", ""},
		"--batch is -1":          {"--batch", "-1"},
		"--for is 0s":            {"--for", "0s"},
		"--rounds is 0":          {"--rounds", "0"},
		"add mae":                {"--work", "npde", "--bfloat16"},
		"Cells is 0":             {"--work", "npde", "--cells", "0"},
		"advection, burgers":     {"--work", "reconstruct", "--model", "mine"},
	} {
		if _, stderr, status := goursat(t, append([]string{"bench"}, args...)...); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%v: got %q and status %d, want an error that says %q", args, stderr, status, want)
		}
	}
}
