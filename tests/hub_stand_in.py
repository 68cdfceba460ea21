"""A loopback stand-in for the Hugging Face Hub: enough of its API to push a repository and pull it again.

with serve() as hub:
    hub.connect(monkeypatch, tmp_path)  # for this process; a new one takes env=hub.environment(tmp_path)
    ...
    hub.repos["me/model"]  # {file name: bytes}
    hub.repos["datasets/me/rows"] = {"train.csv": b"..."}  # for load_dataset("me/rows"), in this process
"""

import base64
import hashlib
import json
import os
import re
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import yaml

TOKEN = "hf_standInTokenThatMustNeverBePushed"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.private = set()
        self.requests = []  # the path of each GET and HEAD
        self.history = {}  # the files of each commit that a client has seen

    def variables(self, home):
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_TOKEN": TOKEN,
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_OFFLINE": "0",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def environment(self, home):
        return {**os.environ, **self.variables(home)}

    def connect(self, monkeypatch, home):
        """huggingface_hub has read its variables at import, so its constants are changed too."""
        from datasets import config
        from huggingface_hub import HfFileSystem, constants, hf_api
        from transformers.utils import hub as transformers_hub

        # transformers keeps a client of its own, which holds on to the address that it first saw.
        if hasattr(transformers_hub, "hf_api"):
            monkeypatch.setattr(transformers_hub.hf_api(), "endpoint", self.url)
        for name, value in self.variables(home).items():
            monkeypatch.setenv(name, value)
        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(home / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(hf_api.api, "endpoint", self.url)
        monkeypatch.setattr(config, "HF_ENDPOINT", self.url)
        monkeypatch.setattr(config, "HF_DATASETS_CACHE", home / "datasets")
        for other_host in ("USE_PARQUET_EXPORT", "HF_UPDATE_DOWNLOAD_COUNTS"):
            monkeypatch.setattr(config, other_host, False)
        HfFileSystem.clear_instance_cache()
        forget_commits(monkeypatch)

    def commit(self, repo):
        return hashlib.sha1(repr(sorted(self.repos[repo].items())).encode()).hexdigest()

    def listing(self, repo, files=None):
        return [
            {"type": "file", "path": file, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
            for file, content in (files or self.repos[repo]).items()
        ]


def forget_commits(monkeypatch):
    """Look the Hub's names up again, as a new process does."""
    from hf_textaug.inference import hub

    monkeypatch.setattr(hub, "latest_commit", cache(hub.latest_commit.__wrapped__))


def card_faults(card):
    """What the Hub's documented rules refuse in a card's metadata."""
    block = re.match(r"---\n(.*?)\n---", card, re.S)
    data, faults = (yaml.safe_load(block[1]) if block else None) or {}, []
    languages = data.get("language") or []
    for code in [languages] if isinstance(languages, str | bool) else languages:
        if not re.fullmatch(r"[a-z]{2,3}|code|multilingual", str(code)):
            faults.append(f'"language" must be an ISO 639 code in lower case, not {code!r}')
    for result in (result for model in data.get("model-index", ()) for result in model["results"]):
        if not re.fullmatch(r"(?:[\w-]+/)?[\w.-]+", result["dataset"]["type"], re.ASCII):
            faults.append(
                f'"dataset.type" must be like a repository\'s name, not {result["dataset"]["type"]!r}'
            )
        if not all(isinstance(metric["value"], int | float | str) for metric in result["metrics"]):
            faults.append('"metrics.value" is required')
    return faults


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    @property
    def is_owner(self):
        return self.headers.get("Authorization") == f"Bearer {TOKEN}"

    def reply(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_POST(self):
        hub, path = self.server, urlsplit(self.path).path
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path == "/api/validate-yaml":
            faults = card_faults(json.loads(body)["content"])
            return self.reply({"errors": [{"message": fault} for fault in faults]}, 400 if faults else 200)
        if "/paths-info/" not in path and not self.is_owner:
            return self.reply({"error": "Invalid username or password."}, 401)
        if path == "/api/repos/create":
            asked = json.loads(body)
            repo = f"{asked.get('organization') or 'me'}/{asked['name']}"
            if repo in hub.repos:  # its visibility stays as it is
                return self.reply(
                    {"error": "You already created this model repo", "url": f"{hub.url}/{repo}"}, 409
                )
            hub.repos[repo] = {}
            if asked.get("private") or asked.get("visibility") == "private":
                hub.private.add(repo)
            return self.reply({"url": f"{hub.url}/{repo}"})
        if found := re.fullmatch(r"/api/(.+)/paths-info/.+", path):
            asked = parse_qs(body.decode())["paths"]
            return self.reply([entry for entry in hub.listing(found[1]) if entry["path"] in asked])
        repo, action = re.fullmatch(r"/api/models/(.+)/(preupload|commit)/main", path).groups()
        if action == "preupload":
            plan = {"uploadMode": "regular", "shouldIgnore": False}
            return self.reply(
                {"files": [{"path": file["path"], **plan} for file in json.loads(body)["files"]]}
            )
        lines = list(map(json.loads, body.splitlines()))
        for line in lines:
            is_card = line["key"] == "file" and line["value"]["path"] == "README.md"
            if is_card and (faults := card_faults(base64.b64decode(line["value"]["content"]).decode())):
                return self.reply({"error": faults[0]}, 400)
        for line in lines:
            if line["key"] == "file":
                hub.repos[repo][line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del hub.repos[repo][line["value"]["path"]]
        commit = hub.commit(repo)
        hub.history[commit] = dict(hub.repos[repo])
        return self.reply({"commitUrl": f"{hub.url}/{repo}/commit/{commit}", "commitOid": commit})

    def do_GET(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        hub.requests.append(path)
        repo, rest = re.fullmatch(r"(?:/api/models|/api)?/((?:datasets/)?[^/]*/?[^/]*)/?(.*)", path).groups()
        if repo not in hub.repos or (repo in hub.private and not self.is_owner):
            return self.reply({"error": "Repository not found"}, 404, X_Error_Code="RepoNotFound")
        files, commit = hub.repos[repo], hub.commit(repo)
        hub.history[commit] = dict(files)
        action, revision, name = [*rest.split("/", 2), "", ""][:3]
        if revision in hub.history:
            files, commit = hub.history[revision], revision
        if action in ("", "revision"):
            return self.reply(
                {
                    "id": repo,
                    "sha": commit,
                    "private": repo in hub.private,
                    "siblings": [{"rfilename": file} for file in files],
                }
            )
        if action == "tree":
            return self.reply([entry for entry in hub.listing(repo, files) if entry["path"].startswith(name)])
        if action == "resolve" and name in files:
            return self.reply(
                files[name], X_Repo_Commit=commit, ETag=f'"{hashlib.sha1(files[name]).hexdigest()}"'
            )
        return self.reply(
            {"error": "Entry not found"}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=commit
        )

    do_HEAD = do_GET


@contextmanager
def serve():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()
