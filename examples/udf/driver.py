"""Builds the source on standard input in the current folder, and prints how to run it."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
# For each type: its name in C, how a cell becomes one, and how one is printed.
C_TYPES = {
    "String": ("const char *", "unescape(cell())", "print_text({})"),
    "Float32": ("float", "strtof(cell(), 0)", 'printf("%.9g", {})'),
    "Float64": ("double", "strtod(cell(), 0)", 'printf("%.17g", {})'),
}
for bits in (8, 16, 32, 64):
    C_TYPES[f"Int{bits}"] = (
        f"int{bits}_t",
        "strtoll(cell(), 0, 10)",
        'printf("%lld", (long long){})',
    )
    C_TYPES[f"UInt{bits}"] = (
        f"uint{bits}_t",
        "strtoull(cell(), 0, 10)",
        'printf("%llu", (unsigned long long){})',
    )


def build_c(source: str, arguments: list[list[str]], returns: str) -> dict[str, object]:
    """The source is the body of a function."""
    for kind in [returns, *(kind for _, kind in arguments)]:
        if kind not in C_TYPES:
            sys.exit(f"the type {kind} is not supported; use one of {', '.join(C_TYPES)}")
    parameters = ", ".join(f"{C_TYPES[kind][0]} {name}" for name, kind in arguments)
    reads = "".join(
        f"{C_TYPES[kind][0]} a{i} = {C_TYPES[kind][1]};\n" for i, (_, kind) in enumerate(arguments)
    )
    call = f"user_function({', '.join(f'a{i}' for i in range(len(arguments)))})"
    Path("function.c").write_text(
        f"{(HERE / 'serve.c').read_text()}\n"
        f"static {C_TYPES[returns][0]} user_function({parameters}) {{\n"
        f'#line 1 "source"\n{source}\n}}\n'
        f"static void answer_row(void) {{\n{reads}{C_TYPES[returns][2].format(call)};\n}}\n"
    )
    if subprocess.run(
        ["cc", "-O2", "-Werror=return-type", "-o", "function", "function.c", "-lm"], check=False
    ).returncode:
        sys.exit(1)
    return {"command": ["./function"]}


def build_python(source: str, name: str) -> dict[str, object]:
    """The source is a module that defines a function of the name."""
    Path("function.py").write_text(source)
    shutil.copy(HERE / "serve.py", ".")
    command = [sys.executable, "serve.py", name]
    if subprocess.run(
        command, stdin=subprocess.DEVNULL, check=False
    ).returncode:  # finds errors now, and fills caches
        sys.exit(1)
    return {"command": command, "format": "JSONEachRow"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=["c", "python"])
    parser.add_argument("--name", required=True)
    parser.add_argument("--arguments", required=True, type=json.loads)
    parser.add_argument("--returns", required=True)
    parser.add_argument("--deterministic", choices=["0", "1", "false", "true"], default="0")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for a block")
    order = parser.parse_args()
    source = sys.stdin.read()
    program = (
        build_c(source, order.arguments, order.returns)
        if order.language == "c"
        else build_python(source, order.name)
    )
    program.update(
        pool_size=2,
        send_chunk_header=True,
        timeout=f"{order.timeout}s",
        deterministic=order.deterministic in ("1", "true"),
    )
    json.dump(program, sys.stdout)


if __name__ == "__main__":
    main()
