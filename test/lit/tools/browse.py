#!/usr/bin/env python3
"""browse.py PAGE [EXPRESSION...]: opens a local page in headless Chromium, 390 pixels wide.

Prints the value of each JavaScript expression, then each complaint on the console and each request
for anything but the page.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

FLAGS = [
    "--headless",
    "--no-sandbox",  # The sandbox refuses to run as root, as CI does.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
COMPLAINTS = ("Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown")


class Browser:
    """Speaks the DevTools protocol, whose pipe is descriptors 3 and 4."""

    def __init__(self, profile):
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2', "sh", *FLAGS]
            + [f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "HOME": profile},
        )
        self.unread = b""
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def receive(self):
        while b"\0" not in self.unread:
            self.unread += self.process.stdout.read1() or sys.exit("Chromium has ended")
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        return reply["result"]

    def open(self, url, width):
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=800,
            deviceScaleFactor=1,
            mobile=False,
        )
        self.call("Page.navigate", url=url)
        loaded = "location.protocol == 'file:' && document.readyState == 'complete'"
        while not self.evaluate(loaded):
            self.evaluate("new Promise(resolve => setTimeout(resolve, 20))")

    def evaluate(self, expression):
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        return reply["result"].get("value", reply["result"].get("description"))

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.wait()


def main(page, *expressions):
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("Chromium does not answer"))
    signal.alarm(300)
    url = Path(page).resolve().as_uri()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            browser.open(url, 390)
            for expression in expressions:
                print("value:", json.dumps(browser.evaluate(expression)))
            browser.close()
        finally:
            browser.process.kill()
    for event in browser.events:
        if event["method"] in COMPLAINTS:
            print("complaint:", json.dumps(event["params"]))
        elif event["method"] == "Network.requestWillBeSent":
            wanted = event["params"]["request"]["url"]
            if wanted != url and not wanted.startswith("data:"):
                print("request:", wanted)
    print("done")


if __name__ == "__main__":
    main(*sys.argv[1:])
