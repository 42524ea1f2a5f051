"""A web server on loopback that serves real archives, and misbehaves on request."""

import hashlib
import io
import json
import tarfile
import threading
import time
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


def tarball(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        path, server = urlsplit(self.path).path, self.server
        server.requests.append((self.command, self.path, self.headers.get("Range")))
        fault = server.faults[path].pop(0) if server.faults[path] and self.command == "GET" else None
        if path not in server.files or isinstance(fault, int):
            return self.send_error(fault or 404)
        content = server.files[path]
        start = 0 if fault == "no ranges" else int(self.headers.get("Range", "bytes=0-")[6:-1])
        if start >= len(content):
            return self.send_error(416)
        body = bytes(len(content) - start) if fault == "corrupt" else content[start:]
        self.send_response(206 if start else 200)
        for name, value in (server.headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            with suppress(ConnectionError):
                self.wfile.write(body[: len(body) // 2] if fault in ("drop", "stall") else body)
            while fault == "stall" and not server.released.is_set():
                time.sleep(0.02)
        return None


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files, self.headers, self.requests = {}, {}, []
        self.faults = defaultdict(list)  # by path: what to do to each next request
        self.released = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def publish(self, path, content):
        self.files[path] = content
        self.files[f"{path}.md5"] = f"{hashlib.md5(content).hexdigest()}  {path}\n".encode()

    def publish_database(self, name, archives, unpacked=1000):
        for file, content in archives.items():
            self.publish(f"/blast/db/{file}", content)
        entry = {
            "dbname": name,
            "version": "1.1",
            "dbtype": "Protein",
            "description": f"The {name} proteins",
            "files": [f"ftp://127.0.0.1/blast/db/{file}" for file in archives],
            "bytes-total": unpacked,
            "bytes-total-compressed": sum(map(len, archives.values())),
        }
        others = [entry | {"dbname": "nt", "dbtype": "Nucleotide"}, entry | {"dbname": "future", "version": "2"}]
        self.files["/blast/db/blastdb-metadata-1-1.json"] = json.dumps([entry, *others]).encode()
