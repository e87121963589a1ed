"""The command line of each runtime. Every one listens on loopback only."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from console.digests import canonical, digest_of
from console.errors import LabError
from console.files import decode, read_bytes
from console.registry.schema import Model
from console.weights.identity import signature
from console.weights.locate import Weights, locate_all

PORT = "{port}"
# With a 12 GB model, this and four requests at a time stay inside the 16 GiB that Metal takes of 24.
_PROMPT_CACHE_MB = 1500
_DEFAULT_PARALLEL = 4
_CLIENT_MAX_TOKENS = 4096
_LOOPBACK = ["--host", "127.0.0.1", "--port", PORT]
_PACKAGES = {
    "mlx-lm": "It runs on Apple Silicon and Linux; elsewhere use llama.cpp or an external server.",
    "mlx-vlm": "Install the `vision` extra: in a clone, `make setup EXTRAS=vision`.",
}
Files = dict[str, Weights]


@dataclass(frozen=True, slots=True)
class Launch:
    command: list[str] = field(repr=False)
    env: dict[str, str] = field(repr=False)
    wire_name: str
    # Equal when a running server can be reused: the same arguments, over files that have not changed.
    target: str
    files: Files


def plan_launch(model: Model) -> Launch:
    files = locate_all(model)
    command, wire_name = _RUNTIMES[model.runtime](model, files)
    # Offline, so that no server downloads what the operator has not agreed to.
    env = {"HF_HUB_OFFLINE": "1", "PYTHONUNBUFFERED": "1"}
    env |= {name: _filled_in(value.get_secret_value(), model) for name, value in model.env.items()}
    if shutil.which(command[0], path=env.get("PATH")) is None:
        raise LabError(f"{model.alias}: there is no program {command[0]!r}. Install it, or give its path in `command`.")
    paths = [path for weights in files.values() for path in weights.files]
    paths += [Path(model.chat_template)] if model.chat_template else []
    target = digest_of(canonical([command, env, wire_name, [signature(path) for path in paths]]))[:16]
    return Launch(command, env, wire_name, target, files)


def parallel_requests(model: Model) -> int | None:
    """How many requests the gateway lets in at once. Somebody else's server sets its own limit."""
    return model.parallel or (_DEFAULT_PARALLEL if model.managed else None)


def template_text(model: Model) -> str | None:
    return decode(read_bytes(Path(model.chat_template)), Path(model.chat_template)) if model.chat_template else None


def server_version(model: Model) -> str | None:
    """None where only the server's replies can tell."""
    if model.runtime in _PACKAGES:
        return _package_version(model)
    if model.runtime != "llama.cpp":
        return None
    try:
        said = subprocess.run([*_llama_program(model), "--version"], capture_output=True, timeout=60, check=False)
    except (OSError, subprocess.SubprocessError):
        return None
    version = re.search(r"^version: (.+)", os.fsdecode(said.stderr + said.stdout), re.MULTILINE)
    return version[1] if version else None


def require_runtime(model: Model) -> None:
    """Checked before a download too, which would otherwise be for nothing."""
    if model.runtime in _PACKAGES:
        _package_version(model)


def _package_version(model: Model) -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return version(model.runtime)
    except PackageNotFoundError:
        raise LabError(f"{model.alias}: {model.runtime} is not installed. {_PACKAGES[model.runtime]}") from None


def _options(files: Files, **flag_by_role: str) -> list[str]:
    return [word for role, flag in flag_by_role.items() if role in files for word in (flag, str(files[role].path))]


def _mlx(model: Model, files: Files, *module: str) -> list[str]:
    require_runtime(model)
    loaded = _options(files, weights="--model", adapter="--adapter-path", draft="--draft-model")
    return [sys.executable, "-P", "-m", *module, *loaded, *_LOOPBACK, "--max-tokens", str(_CLIENT_MAX_TOKENS)]


def _mlx_lm(model: Model, files: Files) -> tuple[list[str], str]:
    command = _mlx(model, files, "mlx_lm", "server")
    command += ["--allowed-origins", "http://lab.invalid"]
    # The byte cap is only applied to batched requests, so the count is capped too.
    command += ["--prompt-cache-bytes", f"{_PROMPT_CACHE_MB}M", "--prompt-cache-size", "4", "--prompt-concurrency", "2"]
    if template := template_text(model):
        command += [f"--chat-template={template}"]  # The text itself: a path would silently become the whole prompt.
    return [*command, *model.args], "default_model"


def _mlx_vlm(model: Model, files: Files) -> tuple[list[str], str]:
    return [*_mlx(model, files, "mlx_vlm.server"), *model.args], str(files["weights"].path)


def _llama_program(model: Model) -> list[str]:
    return list(model.command) or ["llama-server"]


def _llama_cpp(model: Model, files: Files) -> tuple[list[str], str]:
    if not files["weights"].path.is_file():
        raise LabError(f"{model.alias}: llama.cpp needs one GGUF file. Give its path, or name it with `file`.")
    command = [*_llama_program(model), *_options(files, weights="--model", adapter="--lora", draft="--model-draft")]
    command += [*_LOOPBACK, "--offline", "--no-webui", "--jinja", "--cache-ram", str(_PROMPT_CACHE_MB)]
    command += ["--ctx-size", str(model.context)] if model.context else []
    command += ["--chat-template-file", model.chat_template] if model.chat_template else []
    return [*command, *model.args], files["weights"].path.name


def _filled_in(text: str, model: Model) -> str:
    for key in ("weights", "adapter", "draft_model", "chat_template"):
        text = text.replace(f"{{{key}}}", getattr(model, key) or "")
    return text


def _command(model: Model, _files: Files) -> tuple[list[str], str]:
    words = [_filled_in(word, model) for word in (*model.command, *model.args)]
    if open_to_all := [word for word in words if re.search(r"(^|=)(0\.0\.0\.0|::|\[::\])(:|$)", word)]:
        raise LabError(f"{model.alias}: {open_to_all[0]} would open the server to the network. Use 127.0.0.1.")
    return words, model.weights


_RUNTIMES: dict[str, Callable[[Model, Files], tuple[list[str], str]]] = {
    "mlx-lm": _mlx_lm,
    "mlx-vlm": _mlx_vlm,
    "llama.cpp": _llama_cpp,
    "command": _command,
}
