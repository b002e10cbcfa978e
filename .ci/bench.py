"""The measurements behind .ci/bench."""

import base64
import http.server
import json
import os
import random
import string
import subprocess
import sys
import threading
from pathlib import Path

WORK = Path(sys.argv[1])
COUNTS = (20, 1000)
MB = 1_000_000
SIZE = 200 * MB
rng = random.Random(os.urandom(8))  # new data each run, so that nothing is tuned to it


def run(command, cwd, **options):
    return subprocess.run(command, shell=True, cwd=cwd, check=True, stdin=subprocess.DEVNULL,
                          capture_output=True, start_new_session=True, **options).stdout


def token(length, alphabet=string.ascii_letters + string.digits):
    return "".join(rng.choices(alphabet, k=length))


def project(count):
    """A folder with the same secrets stored for each tool."""
    folder = WORK / f"project{count}"
    if folder.exists():
        return folder
    folder.mkdir()
    shapes = [
        lambda: "sk_test_FAKE" + token(24),
        lambda: "ghp_FAKE" + token(32),
        lambda: token(40, "0123456789abcdef"),
        lambda: base64.b64encode(rng.randbytes(32)).decode(),
        lambda: f"postgres://app:{token(20)}@db.internal:5432/app",
        lambda: token(12),
    ]
    values = [shapes[i % len(shapes)]() for i in range(count)]
    (folder / "values").write_text("".join(value + "\n" for value in values))
    (folder / ".env").write_text("".join(f"SECRET_{i}={value}\n" for i, value in enumerate(values)))
    run("hush import .env && age-keygen -o age.key && sops encrypt --age $(age-keygen -y age.key) .env > sops.env", folder)
    run("dotenvx encrypt", folder)
    return folder


def medians(commands, cwd, runs):
    """Seconds for each command, with its output read through a pipe."""
    report = WORK / "report.json"
    subprocess.run(["hyperfine", "-N", "-i", "--output=pipe", f"--warmup={runs // 10 + 1}", f"--runs={runs}", f"--export-json={report}", *commands],
                   cwd=cwd, check=True, stdin=subprocess.DEVNULL, capture_output=True, start_new_session=True,
                   env={**os.environ, "SOPS_AGE_KEY_FILE": "age.key"})
    return [result["median"] for result in json.loads(report.read_text())["results"]]


def table(*head):
    print("\n| " + " | ".join(head) + " |\n|---|" + "--:|" * (len(head) - 1), flush=True)


def row(*cells):
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def startup():
    table("Secrets", "`hush run`", "`sops exec-env`", "`dotenvx run`", "hush ÷ sops")
    for count in COUNTS:
        hush, sops = medians(["hush run -- echo hello", "sops exec-env sops.env 'echo hello'"], project(count), 200)
        dotenvx, = medians(["dotenvx run -q --redact -- echo hello"], project(count), 3)
        row(f"{count:,}", *(f"{seconds * 1000:,.1f} ms" for seconds in (hush, sops, dotenvx)), f"{hush / sops:.2f}")


def log_line():
    path = "/".join(rng.choices(["api", "v1", "users", "orders", "cart", "search"], k=3))
    return (f"2027-01-{rng.randint(10, 28)}T{rng.randint(10, 23)}:{rng.randint(10, 59)}:{rng.randint(10, 59)}.{rng.randint(100, 999)}Z "
            f"{rng.choice(['INFO', 'WARN', 'DEBUG'])} request id={token(16, '0123456789abcdef')} GET /{path}?page={rng.randint(1, 99)} "
            f"status={rng.choice([200, 201, 404, 500])} took {rng.random() * 300:.1f}ms\n")


def output(kind, values):
    """About 8 MB of one kind of output, with one secret in it."""
    lines = {
        "log": log_line,
        "coloured log": lambda: log_line().replace("INFO", "\x1b[32mINFO\x1b[0m").replace("GET", "\x1b[1mGET\x1b[0m"),
        "JSON": lambda: json.dumps({"id": token(24), "count": rng.randint(1, 9999), "tags": ["a", "b"], "message": log_line()}) + "\n",
        "base64": lambda: base64.encodebytes(rng.randbytes(570)).decode(),
        "binary": lambda: rng.randbytes(1000).decode("latin-1"),
        "near-misses": lambda: " ".join(rng.choice(values)[:11] + "~" for _ in range(8)) + "\n",
    }[kind]
    chunk = bytearray(values[0].encode() + b"\n")
    while len(chunk) < 8 * MB:
        chunk += lines().encode("latin-1")
    return chunk


def big_file(kind, count):
    chunk = output(kind, (project(count) / "values").read_text().split())
    path = WORK / "output"
    path.write_bytes(chunk * (SIZE // len(chunk)))
    return path


def mask():
    table("Output", "Secrets", "`hush run`", "ripgrep", "`cat`", "hush ÷ ripgrep")
    for kind in ("log", "coloured log", "JSON", "base64", "binary", "near-misses"):
        for count in COUNTS:
            path = big_file(kind, count)
            hush, rg, cat = medians([f"hush run -- cat {path}", f"sh -c 'cat {path} | rg -a -F -f values --passthru -r x'", f"sh -c 'cat {path} | cat'"], project(count), 5)
            row(kind, f"{count:,}", *(f"{path.stat().st_size / MB / seconds:,.0f} MB/s" for seconds in (hush, rg, cat)), f"{rg / hush:.1f}×")
    table("Output", "Secrets", "`dotenvx run --redact`, less its start-up")
    for count in COUNTS:
        path = WORK / "output"
        path.write_bytes(output("log", (project(count) / "values").read_text().split()) * 4)
        whole, start = medians([f"dotenvx run -q --redact -- cat {path}", "dotenvx run -q --redact -- true"], project(count), 2)
        row("log", f"{count:,}", f"{path.stat().st_size / MB / (whole - start):,.0f} MB/s")


def peak(command, cwd):
    """The most memory that the program itself held, read as its command ends."""
    status = run(command, cwd, env={**os.environ, "SOPS_AGE_KEY_FILE": "age.key"})[-100:]
    return f"{int(status.split()[-2]) / 1000:.0f} MB"


def memory():
    table("Secrets", "`hush run`, one line", f"`hush run`, {SIZE // MB} MB", "`sops exec-env`")
    report = "grep VmHWM /proc/$PPID/status"
    for count in COUNTS:
        path = big_file("log", count)
        row(f"{count:,}", *(peak(command, project(count)) for command in (
            f"hush run -- sh -c 'echo hello; sleep 0.2; {report}'", f"hush run -- sh -c 'cat {path}; {report}'", f"sops exec-env sops.env '{report}'")))


class Hello(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 6\r\n\r\nhello\n")


def request():
    server = http.server.HTTPServer(("127.0.0.1", 0), Hello)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/"
    table("Secrets", "`hush request`", "`curl`", "hush ÷ curl")
    for count in COUNTS:
        hush, curl = medians([f"hush request {url} --header 'Authorization: Bearer $SECRET_2'", f"curl -s {url} -H 'Authorization: Bearer FAKE'"], project(count), 200)
        row(f"{count:,}", f"{hush * 1000:.1f} ms", f"{curl * 1000:.1f} ms", f"{hush / curl:.2f}")
    server.shutdown()


def scan():
    tree = os.environ["TREE"]
    table(f"Tree of {len(run(f'rg --files {tree}', WORK).splitlines()):,} files", "hush", "ripgrep", "hush ÷ ripgrep")
    jobs = [("`hush scan`", 20, f"hush scan {tree}", rf"rg -n 'process\.env\.\w+|os\.(Getenv|LookupEnv|getenv|environ)|ENV\[|env::var|getenv\(' {tree}")]
    jobs += [(f"`hush leaks`, {count:,} secrets", count, f"hush leaks {tree}", f"rg -n -uuu -F -f values {tree}") for count in COUNTS]
    for name, count, *commands in jobs:
        hush, rg = medians(commands, project(count), 10)
        row(name, f"{hush * 1000:.0f} ms", f"{rg * 1000:.0f} ms", f"{hush / rg:.2f}")


PARTS = {part.__name__: part for part in (startup, mask, memory, request, scan)}
for name in sys.argv[2:] or PARTS:
    PARTS[name]()
