"""Types at the prompt through a pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import struct
import sys
import termios
import time

PROMPT = "lacewing> "
UP, LEFT, CTRL_C, CTRL_D = "\x1b[A", "\x1b[D", "\x03", "\x04"
COLUMNS = 70


class Terminal:
    def __init__(self):
        self.process, self.device = pty.fork()
        if self.process == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 24, COLUMNS, 0, 0))
            settings = {"TERM": "xterm", "LC_ALL": "C.UTF-8", "XDG_STATE_HOME": os.getcwd()}
            os.execvpe("lacewing", ["lacewing"], os.environ | settings)
        self.unread = b""
        self.expect(PROMPT)

    def expect(self, pattern):
        """Returns the text up to the end of the next match."""
        while not (match := re.search(pattern.encode(), self.unread)):
            assert select.select([self.device], [], [], 60)[0], (pattern, self.unread.decode())
            self.unread += os.read(self.device, 65536)
        seen, self.unread = self.unread[: match.end()], self.unread[match.end() :]
        return re.sub(r"\x1b\[[0-9;]*m", "", seen.decode())

    def press(self, keys):
        # The prompt is shown just before the terminal starts to pass single keys on.
        while termios.tcgetattr(self.device)[3] & termios.ICANON:
            time.sleep(0.01)
        os.write(self.device, keys.encode())

    def enter(self, keys, prompt=PROMPT):
        self.press(keys + "\r")
        return self.expect("(?s)\n.*?" + prompt)

    def complete(self, keys, added):
        self.press(keys + "\t")
        self.expect(f"(?s){re.escape(keys[-1])}.*{re.escape(added)}$")

    def interrupt(self):
        os.write(self.device, CTRL_C.encode())
        return self.expect(PROMPT)

    def leave(self):
        self.press(CTRL_D)
        assert os.waitpid(self.process, 0)[1] == 0


os.symlink(sys.argv[1], "e")
terminal = Terminal()
for keys, added in ("loa", "d"), (" e/mich", "elson/"), ("mo", "del.bug"):
    terminal.complete(keys, added)
terminal.enter(" e/michelson/data.csv")
terminal.complete("fit --see", "d")
assert "Converged" in terminal.enter(" 1")
terminal.complete("sd.r", "un")
terminal.complete(" ~ duni", "f")
assert "replaced: sd.run ~ dunif(0, 300)" in terminal.enter("(0, 200)")
assert "added: t  ~ dexp(1)" in terminal.enter("t\t~ dexp(1)"), "a pasted tab is no completion"
assert "\nlight > 800" in terminal.enter("light 800" + 4 * LEFT + " >")
assert "\nlight > 800" in terminal.enter(UP)

plot = terminal.enter("trace light").split("changes")[1]
assert re.search("[\u2801-\u28ff]", plot) and max(map(len, plot.splitlines())) <= COLUMNS, plot

terminal.enter("for (i in 1:2) {", prompt=r"\.\.\. ")
terminal.press("half typed")
terminal.expect("half typed")
terminal.interrupt()
assert "error" in terminal.enter("light +* 2")

terminal.press("fit --draws 100000 --thin 100000\r")
terminal.expect("sampling")
assert "Interrupted" in terminal.interrupt()
assert "seed 1\r" in terminal.enter("summary")
model = terminal.enter("show")
assert "dunif(0, 200)" in model and "1:2" not in model, model
terminal.leave()

terminal = Terminal()
assert "no model yet" in terminal.enter(UP)
terminal.leave()
