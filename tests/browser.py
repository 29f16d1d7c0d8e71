"""Drive Chromium through its DevTools protocol, over a pipe. It opens no port and resolves no name."""

import base64
import json
import os
import shutil
import subprocess
from itertools import count

_NAMES = ("chromium", "chromium-browser", "google-chrome") if os.name == "posix" else ()
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)
_OPTIONS = [
    *("--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--remote-debugging-pipe", "--hide-scrollbars"),
    *("--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"),
]
_KEYS = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowRight": 39, "ArrowDown": 40}


class Browser:
    """One tab. `problems` holds the errors and the requests for other files since the page was opened."""

    def __init__(self, profile):
        # Chromium reads descriptor 3 and writes descriptor 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", CHROMIUM, *_OPTIONS]
        self._process = subprocess.Popen(
            [*command, f"--user-data-dir={profile}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._numbers, self._unread, self._session, self._events = count(1), b"", {}, []
        tab = self.send("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.send("Target.attachToTarget", targetId=tab, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def _read(self):
        while b"\0" not in self._unread:
            self._unread += (chunk := self._process.stdout.read1())
            assert chunk, "Chromium has stopped"
        message, _, self._unread = self._unread.partition(b"\0")
        self._events.append(json.loads(message))
        return self._events[-1]

    def send(self, method, **params):
        message = {"id": next(self._numbers), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._read()).get("id") != message["id"]:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, path, width=1100, height=800):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self._events.clear()
        self.send("Page.navigate", url=path.as_uri())
        while not any(event.get("method") == "Page.loadEventFired" for event in self._events):
            self._read()
        return self

    @property
    def problems(self):
        kinds = ("Runtime.exceptionThrown", "Log.entryAdded", "Network.requestWillBeSent")
        return [event["params"] for event in self._events if event.get("method") in kinds][1:]

    def __call__(self, script):
        """Return the value of some JavaScript, in which `$` finds an element and `$$` the visible ones."""
        helpers = (
            "const $ = (s) => document.querySelector(s),"
            "$$ = (s) => [...document.querySelectorAll(s)].filter((e) => e.checkVisibility());"
        )
        reply = self.send(
            "Runtime.evaluate", expression=f"{{{helpers}{script}}}", returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        return self(f"$$({json.dumps(selector)}).map((e) => e.textContent.replace(/\\s+/g, ' ').trim())")

    def press(self, *keys):
        for key in keys:
            text = {"text": "\r"} if key == "Enter" else {}
            self.send("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=_KEYS[key], **text)
            self.send("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=_KEYS[key])

    def follow(self, selector):
        """Go to an element and press Enter."""
        self(f"$({json.dumps(selector)}).focus()")
        self.press("Enter")

    def pdf(self):
        """Print on A4."""
        return base64.b64decode(self.send("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)["data"])

    def close(self):
        self._process.stdin.close()  # Chromium ends with its pipe
        self._process.wait(30)
        self._process.stdout.close()
