"""The measurements behind .ci/bench."""

import base64
import fcntl
import http.server
import json
import os
import pty
import random
import select
import shlex
import shutil
import signal
import socket
import statistics
import string
import struct
import subprocess
import sys
import tempfile
import termios
import threading
import time
from pathlib import Path

WORK = Path(sys.argv[1])
COUNTS = (20, 1000)
MB = 1_000_000
SIZE = 200 * MB
ROUNDS = 5
os.environ.update(SOPS_AGE_KEY_FILE="age.key", TERM="xterm-256color")
rng = random.Random(os.urandom(8))  # new data each run, so that nothing is tuned to it


def run(command, cwd, input=b""):
    return subprocess.run(command, shell=True, cwd=cwd, check=True, input=input, capture_output=True, start_new_session=True).stdout


def token(length, alphabet=string.ascii_letters + string.digits):
    return "".join(rng.choices(alphabet, k=length))


def project(count):
    """A folder with the same secrets stored for each tool."""
    folder = WORK / f"project{count}"
    os.environ["HUSH_HOME"] = str(WORK / f"home{count}")  # leaks looks for every set in a home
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
    return folder


def dotenvx(count, command):
    """Seconds for a command under dotenvx, which is too slow to run more than a few times."""
    folder = project(count)
    if not (folder / "dotenvx.env").exists():
        run("cp .env dotenvx.env && dotenvx encrypt -f dotenvx.env", folder)
    return statistics.median(timed(lambda: run(f"dotenvx run -f dotenvx.env -q --redact -- {command}", folder)) for _ in range(3 if count < 100 else 1))


def on_terminal(arguments, cwd):
    """Starts a program on a pty of 200x50, and returns it with the pty's other end."""
    master, terminal = pty.openpty()
    fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    process = subprocess.Popen(["setsid", "--ctty", *arguments], cwd=cwd, stdin=terminal, stdout=terminal, stderr=terminal)
    os.close(terminal)
    return process, master


def medians(commands, cwd, runs, terminal=False):
    """Seconds for each command, with its output read through a pipe.

    The commands take turns in several rounds, so that a slow spell of the machine hits them alike.
    """
    report, times = WORK / "report.json", [[] for _ in commands]
    arguments = ["hyperfine", "-N", "-i", "--style=none", "--output=pipe", "--warmup=1", f"--runs={max(runs // ROUNDS, 2)}", f"--export-json={report}", *commands]
    for _ in range(ROUNDS):
        if terminal:
            process, master = on_terminal(arguments, cwd)
            process.wait()
            os.close(master)
        else:
            run(shlex.join(arguments), cwd)
        for samples, result in zip(times, json.loads(report.read_text())["results"]):
            samples += result["times"]
    return [statistics.median(samples) for samples in times]


def ms(seconds):
    return f"{seconds * 1000:,.1f} ms"


def table(*head):
    print("\n| " + " | ".join(head) + " |\n|---|" + "--:|" * (len(head) - 1), flush=True)


def row(*cells):
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def startup():
    table("Start-up", "`hush run`", "`sops exec-env`", "`dotenvx run --redact`", "hush ÷ sops")
    for count, terminal in ((20, False), (1000, False), (20, True), (1000, True)):
        hush, sops = medians(["hush run -- echo hello", "sops exec-env sops.env 'echo hello'"], project(count), 300, terminal)
        slow = "" if terminal else ms(dotenvx(count, "echo hello"))
        row(f"{count:,} secrets" + terminal * ", on a terminal", ms(hush), ms(sops), slow, f"{hush / sops:.2f}")


def extras():
    """What stand-ins and a large team add to start-up."""
    folder = project(1000)
    run("hush edit SECRET_0 --host api.example.test", folder)
    for name in ("team", "solo"):
        run(f"hush import .env --set {name} && hush sets share {name}", folder)
    run("for i in $(seq 49); do hush team add-ci ci-$i --set team; done", folder)
    table("1,000 secrets", "Without", "With")
    row("`--stand-ins`", *map(ms, medians(["hush run -- true", "hush run --stand-ins -- true"], folder, 300)))
    row("50 members in the set", *map(ms, medians(["hush run --set solo -- true", "hush run --set team -- true"], folder, 300)))
    row("`hush team rm`, one of 50", "", ms(timed(lambda: run("hush team rm ci-1 --set team", folder))))


def agents():
    """An agent's granted commands, with the window open."""
    table("Under the stand-ins-only grant", "From a shell", "`sops exec-env`", "hush ÷ sops", "`hush_run`, in the sandbox")
    for count in COUNTS:
        folder = project(count)
        run("hush edit SECRET_0 --host api.example.test", folder)
        window, master = on_terminal(["hush"], folder)
        threading.Thread(target=discard, args=(master,), daemon=True).start()
        first = subprocess.Popen("AI_AGENT=bench hush run -- true", shell=True, cwd=folder, stderr=subprocess.DEVNULL, start_new_session=True)
        for key in b"4\roGGy":
            time.sleep(1)
            os.write(master, bytes([key]))
        assert first.wait(10) == 0
        hush, sops = medians(["env AI_AGENT=bench hush run -- echo hello", "env sops exec-env sops.env 'echo hello'"], folder, 300)
        server, call = tool_server(folder)
        tool = statistics.median(timed(lambda: call("hush_run", {"command": "echo", "args": ["hello"]})) for _ in range(100))
        server.communicate()
        row(f"{count:,} secrets", ms(hush), ms(sops), f"{hush / sops:.2f}", ms(tool))
        window.terminate()
        window.wait()
    table("The sandbox", "`hush run -- true`", "`hush agent -- true`")
    row("20 secrets", *map(ms, medians(["hush run -- true", "hush agent -- true"], project(20), 300)))


def discard(master):
    try:
        while os.read(master, 1 << 16):
            pass
    except OSError:
        os.close(master)


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def tool_server(folder):
    """Starts `hush mcp`, and returns it with a function that calls a tool."""
    server = subprocess.Popen(["hush", "mcp"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)

    def send(method, params):
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin)
        assert not json.loads(server.stdout.readline())["result"].get("isError")

    send("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}})
    return server, lambda name, arguments: send("tools/call", {"name": name, "arguments": arguments})


def hook():
    """A client's hook, on one tool result."""
    table("`hush hook`, on a result of", *(f"{count:,} secrets" for count in COUNTS))
    for name, size, leaks in (("1 KB", 1000, False), ("30 KB", 30_000, False), ("30 KB with a secret", 30_000, True)):
        times = []
        for count in COUNTS:
            folder = project(count)
            text = leaks * (folder / "values").read_text().split()[0] + "".join(log_line() for _ in range(size // 100))[:size]
            event = json.dumps({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_response": {"stdout": text}}).encode()
            assert (b"[redacted:SECRET_0]" in run("hush hook claude-code", folder, event)) == leaks
            (folder / "event.json").write_bytes(event)
            times += medians(["sh -c 'exec hush hook claude-code --deny < event.json'"], folder, 200)
        row(name, *map(ms, times))


def tools():
    server, call = tool_server(project(1000))
    table("Tool, with 1,000 secrets", "Answer")
    for name, arguments in (("hush_list_secrets", {}), ("hush_describe_secret", {"key": "SECRET_7"}), ("hush_list_sets", {}), ("hush_provision", {"tool": "gh"})):
        row(f"`{name}`", ms(statistics.median(timed(lambda: call(name, arguments)) for _ in range(200))))
    server.communicate()


def commands():
    os.environ["HUSH_HOME"] = str(WORK / "home-commands")
    table("Command", "100 secrets", "10,000 secrets")
    folders = [WORK / f"commands{count}" for count in (100, 10_000)]
    for folder in folders:
        folder.mkdir()
        (folder / ".env").write_text("".join(f"SECRET_{i}=FAKE{token(28)}\n" for i in range(int(folder.name.removeprefix("commands")))))
    row("`hush import`", *(ms(timed(lambda: run("hush import", folder))) for folder in folders))
    row("`hush add`", *(ms(statistics.median(timed(lambda: run(f"echo FAKE{token(28)} | hush add ONE", folder)) for _ in range(9))) for folder in folders))
    for command in ("hush list", "hush describe SECRET_7", "hush status", "hush run -- echo hello"):
        row(f"`{command}`", *(ms(*medians([command], folder, 20)) for folder in folders))


def window():
    """The window, with 10,000 secrets, 200 projects and 100,000 log lines."""
    home = os.environ["HUSH_HOME"] = str(WORK / "crowded")
    for i in range(200):
        folder = WORK / "projects" / f"project{i}"
        folder.mkdir(parents=True)
        run("hush import -", folder, input="".join(f"SECRET_{n}=FAKE{token(28)}\n" for n in range(5 if i < 199 else 9005)).encode())
    log = max(Path(home, "audit").iterdir(), key=lambda path: path.stat().st_size)
    log.write_bytes(log.read_bytes().splitlines(keepends=True)[0] * 100_000)

    def drain(master, seconds):
        while select.select([master], [], [], seconds)[0]:
            os.read(master, 1 << 16)

    def first_frame():
        start, seen = time.perf_counter(), b""
        process, master = on_terminal(["hush"], folder)
        while b"SECRET_0" not in seen:
            seen += os.read(master, 1 << 16)
        return time.perf_counter() - start, process, master

    def cpu(process):
        return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{process.pid}/task").glob("*/schedstat")) / 1e9

    frames, keys = [], []
    for last in [False] * 8 + [True]:
        seconds, process, master = first_frame()
        frames.append(seconds)
        if not last:
            process.kill()
            process.wait()
    for key in b"1" + b"j" * 40 + b"2" + b"j" * 40 + b"3" + b"j" * 40 + b"5" + b"j" * 40:
        drain(master, 0.05 if key == ord("j") else 2)
        keys.append(timed(lambda: os.write(master, bytes([key])) and select.select([master], [], [], 1)))
    drain(master, 10)
    busy = cpu(process)
    time.sleep(10)
    table("Window", "")
    row("First frame", ms(statistics.median(frames)))
    row("A key, median and worst", f"{ms(statistics.median(keys))}, {ms(max(keys))}")
    row("CPU in 10 idle seconds", ms(cpu(process) - busy))
    row("Peak memory", peak(f"grep VmHWM /proc/{process.pid}/status", folder))
    process.kill()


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
    path.write_bytes(chunk * (2 if kind == "near-misses" else SIZE // len(chunk)))  # those are slow
    return path


def mask():
    table("Output", "Secrets", "`hush run`", "ripgrep", "`cat`", "hush ÷ ripgrep")
    for kind in ("log", "coloured log", "JSON", "base64", "binary", "near-misses"):
        for count in COUNTS:
            path = big_file(kind, count)
            hush, rg, cat = medians([f"hush run -- cat {path}", f"sh -c 'cat {path} | rg -a -F -f values --passthru -r x'", f"sh -c 'cat {path} | cat'"], project(count), 10)
            row(kind, f"{count:,}", *(f"{path.stat().st_size / MB / seconds:,.0f} MB/s" for seconds in (hush, rg, cat)), f"{rg / hush:.1f}×")
    table("Output", "Secrets", "`dotenvx run --redact`, less its start-up")
    for count in COUNTS:
        path = WORK / "output"
        path.write_bytes(output("log", (project(count) / "values").read_text().split()) * 4)
        whole, start = dotenvx(count, f"cat {path}"), dotenvx(count, "true")
        row("log", f"{count:,}", f"{path.stat().st_size / MB / (whole - start):,.0f} MB/s")


def peak(command, cwd):
    """The most memory that the program itself held, read as its command ends."""
    status = run(command, cwd)[-100:]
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
        row(f"{count:,}", ms(hush), ms(curl), f"{hush / curl:.2f}")
    server.shutdown()


def database():
    """`pgbench -S` against a server of our own: directly, through PgBouncer and through a stand-in."""
    os.environ["HUSH_HOME"] = str(WORK / "home-database")
    os.environ["PATH"] += ":/usr/sbin:" + ":".join(sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True))
    folder, password = Path(tempfile.mkdtemp()), "FAKE" + token(20)
    owner = {"user": "nobody"} if os.getuid() == 0 else {}  # neither server runs as root
    if owner:
        shutil.chown(folder, **owner)
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        port, pooled = a.getsockname()[1], b.getsockname()[1]
    (folder / "password").write_text(password)
    (folder / "users").write_text(f'"app" "{password}"\n')
    (folder / "pgbouncer.ini").write_text(f"[databases]\n* = host=127.0.0.1 port={port}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {pooled}\n"
                                          "unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = users\n")
    subprocess.run("initdb -D data -U app --pwfile password -A scram-sha-256 --no-sync".split(), cwd=folder, check=True, capture_output=True, **owner)
    servers = [subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL, **owner) for command in (
        ["postgres", "-F", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-N", "250"], ["pgbouncer", "pgbouncer.ini"])]
    try:
        direct, pgbouncer = (f"postgres://app:{password}@127.0.0.1:{number}/postgres?sslmode=disable" for number in (port, pooled))
        run(f"for i in $(seq 300); do pg_isready -h 127.0.0.1 -p {port} && break; sleep 0.1; done; pgbench -i '{direct}'", folder)
        run("hush import -", folder, input=f"DATABASE_URL={direct}\n".encode())

        def stand_in(command):
            return f"hush run --stand-ins -- sh -c {shlex.quote(command)}"

        table("`pgbench -S`, queries a second", "Direct", "PgBouncer", "Stand-in", "Stand-in ÷ PgBouncer")
        for clients in (1, 8):
            pgbench = f"pgbench -n -S -T 2 -c {clients} "
            commands = [pgbench + shlex.quote(direct), pgbench + shlex.quote(pgbouncer), stand_in(pgbench + '"$DATABASE_URL"')]
            rounds = [[float(run(command, folder).split(b"tps = ")[1].split()[0]) for command in commands] for _ in range(2 * ROUNDS)]
            rates = [statistics.median(samples) for samples in zip(*rounds)]
            row(f"{clients} at once", *(f"{rate:,.0f}" for rate in rates), f"{rates[2] / rates[1]:.2f}")
        table("Connections through a stand-in", "Peak memory, 100 queries each", "1,000 queries each")
        for clients in (1, 200):
            row(clients, *(peak(stand_in(f'pgbench -n -S -c {clients} -t {queries} "$DATABASE_URL" && grep VmHWM /proc/$PPID/status'), folder) for queries in (100, 1000)))
    finally:
        for server in servers:
            server.send_signal(signal.SIGINT)
            server.wait()
        shutil.rmtree(folder)


def scan():
    tree = os.environ["TREE"]
    table(f"Tree of {len(run(f'rg --files {tree}', WORK).splitlines()):,} files", "hush", "ripgrep", "hush ÷ ripgrep")
    jobs = [("`hush scan`", 20, f"hush scan {tree}", rf"rg -n 'process\.env\.\w+|os\.(Getenv|LookupEnv|getenv|environ)|ENV\[|env::var|getenv\(' {tree}")]
    jobs += [(f"`hush leaks`, {count:,} secrets", count, f"hush leaks {tree}", f"rg -n -uuu -F -f values {tree}") for count in COUNTS]
    for name, count, *commands in jobs:
        hush, rg = medians(commands, project(count), 10)
        row(name, f"{hush * 1000:.0f} ms", f"{rg * 1000:.0f} ms", f"{hush / rg:.2f}")
    transcripts = Path.home() / ".claude" / "projects" / "sample"
    transcripts.mkdir(parents=True)
    sources = sorted(Path(os.environ["GO_TREE"]).rglob("*.go"))[:2000]
    chunk = "".join(json.dumps({"type": "tool_result", "content": path.read_text(errors="replace")}) + "\n" for path in sources if path.is_file()).encode()
    for i in range(1000 * MB // len(chunk)):
        (transcripts / f"{i}.jsonl").write_bytes(chunk)
    size = len(chunk) * (i + 1) / MB
    table(f"Transcripts of {size:,.0f} MB", "`hush leaks --agents`", "ripgrep")
    for count in COUNTS:
        row(f"{count:,} secrets", *(f"{size / seconds:,.0f} MB/s" for seconds in medians(["hush leaks --agents", f"rg -F -f values {transcripts}"], project(count), 10)))


PARTS = {part.__name__: part for part in (startup, mask, memory, request, agents, database, hook, tools, scan, extras, commands, window)}
for name in sys.argv[2:] or PARTS:
    PARTS[name]()
