"""A stand-in for a language model's server, on a free local port."""

import json
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def legal_moves(request):
    return request["response_format"]["json_schema"]["schema"]["properties"]["move"]["enum"]


def prompt_of(request):
    return "\n".join(message["content"] for message in request["messages"])


def completion(text, finish="stop"):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}
    return 200, {
        "model": "m",
        "choices": [choice],
        "usage": {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12},
    }


def playing(request, **fields):
    """A legal move that depends on the prompt alone."""
    legal = legal_moves(request)
    move = legal[zlib.crc32(prompt_of(request).encode()) % len(legal)]
    return completion(json.dumps({"reasoning": "Because.", "note": "", "move": move} | fields))


def refusal(status, message="No."):
    return status, {"error": {"message": message}}


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request["authorization"] = self.headers["Authorization"]
        self.server.requests.append(request)
        self.server.headers.append(str(self.headers))
        status, body, *more = self.server.answer(request)
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            "retry-after-ms": 1,
            **(more[0] if more else {}),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """A client that timed out, or was killed, has hung up."""


@contextmanager
def model_server(answer=playing):
    with Server(("127.0.0.1", 0), Handler) as server:
        server.answer, server.requests, server.url = answer, [], f"http://127.0.0.1:{server.server_port}/v1"
        server.headers = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
