"""Configuration that makes nbconvert execute a GoNB notebook strictly.

A configuration file is the one way to run code in whichever Python has Jupyter.
It uses these files in its own folder, which execute.go makes and reads:

    log     what Jupyter and the kernel say about themselves
    report  JSON, written after the last cell has run or one has failed

The cells' standard output goes to standard output as it comes, and progress to
standard error.
"""

import json
import os
import re
import signal

from nbclient.exceptions import DeadKernelError
from nbconvert.preprocessors import ExecutePreprocessor

folder = os.path.dirname(__file__)
text = open(os.dup(1), "w", encoding="utf-8", errors="replace")
progress = open(os.dup(2), "w", encoding="utf-8", errors="replace")
with open(os.path.join(folder, "log"), "w") as log:
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)

# GoNB's only sign that a cell's process failed is this last message on stderr.
EXIT = re.compile(r"(?:\^C\n)?(exit status \d+|signal: .+)\n")
OVERWRITTEN = re.compile(r"^.*\r(?=[^\n])", re.MULTILINE)


class Strict(ExecutePreprocessor):
    """Executes cells up to the first that fails, and leaves tidy outputs."""

    interrupted = False
    failure = None

    def preprocess(self, nb, resources=None, km=None):
        self.cells = [c for c in nb.cells if c.cell_type == "code" and c.source.strip()]
        self.number = 0
        for signum in signal.SIGINT, signal.SIGTERM, signal.SIGALRM:
            signal.signal(signum, self.interrupt)
        result = super().preprocess(nb, resources, km)
        with open(os.path.join(folder, "report"), "w") as report:
            json.dump({"failure": self.failure, "interrupted": self.interrupted}, report)
        return result

    def interrupt(self, signum, frame):
        """Passes an interrupt on to the cell, which then has time to save its work."""
        self.interrupted = True
        if self.km and self.km.has_kernel:
            try:
                os.kill(self.km.provisioner.pid, signal.SIGINT)
            except ProcessLookupError:
                return
        signal.alarm(1)  # GoNB misses an interrupt that comes while it compiles.

    def preprocess_cell(self, cell, resources, index):
        if self.failure or self.interrupted or not any(cell is c for c in self.cells):
            return cell, resources
        self.number += 1
        print("cell %d of %d" % (self.number, len(self.cells)), file=progress, flush=True)
        self.stderr, self.error = [], None
        try:
            super().preprocess_cell(cell, resources, index)
        except DeadKernelError:
            self.error = "the kernel died"
        finally:
            signal.alarm(0)

        ending = self.stderr and EXIT.fullmatch(self.stderr[-1])
        if ending and not self.error:
            self.error = ending.group(1) + "\n" + "".join(self.stderr[:-1])
        if self.error:
            self.failure = {"cell": self.number, "source": cell.source, "text": self.error}
        else:
            print("".join(self.stderr), end="", file=progress, flush=True)
        for out in cell.outputs:
            if out.output_type == "stream":
                out.text = OVERWRITTEN.sub("", out.text)
        return cell, resources

    def output(self, outs, msg, display_id, cell_index):
        out = super().output(outs, msg, display_id, cell_index)
        if out and out.output_type == "error":
            self.error = "\n".join(out.traceback) or out.evalue
        elif out and out.output_type == "stream":
            if out.name == "stderr":
                self.stderr.append(out.text)
            else:
                print(out.text, end="", file=text, flush=True)
            # Where a stream is cut into messages varies from run to run.
            if len(outs) > 1 and outs[-2].get("name") == out.name:
                outs.pop()
                outs[-1].text += out.text
        return out


c.Exporter.preprocessors = [Strict]
c.ExecutePreprocessor.allow_errors = True
c.ExecutePreprocessor.record_timing = False
c.ExecutePreprocessor.timeout = None
c.ExecutePreprocessor.startup_timeout = 300
# By default, output that is late by 4 s is dropped, and the sign of failure with it.
c.ExecutePreprocessor.iopub_timeout = 300
c.ExecutePreprocessor.raise_on_iopub_timeout = True
