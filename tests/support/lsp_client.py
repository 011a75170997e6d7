"""An editor, as far as a language server can tell: JSON-RPC over the pipes of `cardproof lsp`."""

import json
import subprocess
import threading

from support.command import COMMAND

_PATIENCE_SECONDS = 300


class Editor:
    def __init__(self, can=None):
        self.process = subprocess.Popen([*COMMAND, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        # Ends a silent server, so that a test fails rather than hangs.
        self._watchdog = threading.Timer(_PATIENCE_SECONDS, self.process.kill)
        self._watchdog.daemon = True
        self._watchdog.start()
        self._requests = 0
        self.texts = {}
        self.capabilities = self.request("initialize", {"processId": None, "capabilities": can or {}})[
            "capabilities"
        ]
        self.notify("initialized", {})

    def quit(self):
        self.request("shutdown", None)
        self.notify("exit", None)
        self.process.communicate()
        self._watchdog.cancel()
        return self.process.returncode

    def notify(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method, params):
        self._requests += 1
        self.notify(method, params, id=self._requests)
        answer = self._await(lambda message: message.get("id") == self._requests and "method" not in message)
        assert "error" not in answer, answer
        return answer["result"]

    def type(self, uri, text):
        """Opens the file, or changes it."""
        document = {"uri": uri, "version": 1}
        if uri in self.texts:
            self.notify(
                "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
            )
        else:
            self.notify(
                "textDocument/didOpen", {"textDocument": {**document, "languageId": "cards", "text": text}}
            )
        self.texts[uri] = text

    def close_all(self):
        for uri in self.texts:
            self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
        self.texts = {}

    def errors(self, uri):
        """The next that are published for this file."""
        return self._await(lambda message: (message.get("params") or {}).get("uri") == uri)["params"][
            "diagnostics"
        ]

    def asked(self, method):
        """Waits for the server to make this request."""
        self._await(lambda message: message.get("method") == method)

    def ask(self, method, uri, after=""):
        """A request with the cursor at the end of the first `after` in the text."""
        text = self.texts[uri]
        lines = text[: text.index(after) + len(after)].split("\n")
        position = {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}
        return self.request(f"textDocument/{method}", {"textDocument": {"uri": uri}, "position": position})

    def _await(self, is_wanted):
        while True:
            headers = dict(line.decode().split(": ") for line in iter(self._header, b""))
            message = json.loads(self.process.stdout.read(int(headers["Content-Length"])))
            assert message.get("method") != "window/showMessage", message
            if is_wanted(message):
                return message

    def _header(self):
        return self.process.stdout.readline().strip()
