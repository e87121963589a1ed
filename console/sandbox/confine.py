"""What the sandboxed process may do, on Linux and on macOS.

Python confines itself once it has started. So the rules need not know how a Homebrew, python.org or uv interpreter
finds itself, only where its modules and their libraries lie, and they can forbid every further process.
"""

# ruff: noqa: PTH112, PTH118, PTH120 (importing pathlib would slow every start)
import os
import resource
import sys

# Libraries that the standard library's extension modules link to, and time zones. Whichever exist are readable.
_SYSTEM_PATHS = {
    "linux": (
        *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
        *("/home/linuxbrew/.linuxbrew/Cellar", "/nix/store", "/usr/share/zoneinfo"),
    ),
    "darwin": (
        *("/usr/lib", "/System/Library", "/System/Volumes/Preboot/Cryptexes", "/private/var/db/dyld"),
        *("/opt/homebrew/Cellar", "/opt/homebrew/opt", "/usr/local/Cellar", "/usr/local/opt", "/opt/local/lib"),
        *("/nix/store", "/usr/share/zoneinfo", "/private/var/db/timezone"),
    ),
}

# nono's own profile allows these. It puts ours last, and the last matching rule wins.
_SEATBELT_RULES = (
    "(deny process-fork)",
    "(deny process-exec*)",
    # Name lookups too, which travel through a Unix socket.
    "(deny network*)",
    # The pasteboard, preferences and Launch Services act outside the sandbox on a caller's behalf.
    "(deny mach-lookup)",
    # Either of these two reads another process's environment, and `(deny default)` does not cover the second.
    '(deny sysctl-read (sysctl-name-regex #"procargs"))',
    "(deny process-info-pidinfo)",
    "(allow process-info-pidinfo (target self))",
)

_OPEN_FILES = 64


def confine(nono_folder: str, cpu_seconds: int, file_bytes: int) -> None:
    """Irreversible, and to be called before any thread starts. Leaves the current folder writable."""
    # The native module alone loads in 4 ms; the package around it takes 170.
    sys.path.append(nono_folder)
    nono = __import__("_nono_py")
    sys.path.pop()

    allowed = nono.CapabilitySet()
    allowed.block_network()
    allowed.allow_path(os.getcwd(), nono.AccessMode.READ_WRITE)  # noqa: PTH109
    allowed.allow_file(os.devnull, nono.AccessMode.READ_WRITE)
    interpreter = (os.path.dirname(os.__file__), os.path.join(sys.base_exec_prefix, sys.platlibdir))
    for path in filter(os.path.exists, (*interpreter, *_SYSTEM_PATHS[sys.platform], "/dev/urandom")):
        (allowed.allow_path if os.path.isdir(path) else allowed.allow_file)(path, nono.AccessMode.READ)

    if sys.platform == "darwin":
        for rule in _SEATBELT_RULES:
            allowed.platform_rule(rule)
        nono.apply(allowed)
    else:
        from console.sandbox.seccomp import restrict_system_calls

        nono.apply_seccomp(allowed)
        restrict_system_calls()

    # Memory is watched from outside: macOS refuses a limit on address space.
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1))
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
    resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, _OPEN_FILES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
