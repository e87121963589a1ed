"""What the sandboxed process can be asked to do. Each job returns only if the code let it reach its end."""

import os
import sys
from collections.abc import Callable
from types import CodeType, ModuleType

_MESSAGE_LENGTH = 500
_FRAMES_SHOWN = 8


def program(readings: list[list[str]], tests: str) -> dict[str, object]:
    """Run the first of `readings` whose parts all compile, then `tests`, in one namespace."""
    sources = {"tests": tests}
    faults = []
    for parts in readings:
        try:
            compiled = [compile(part, f"answer {index}", "exec") for index, part in enumerate(parts)]
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            faults.append(error)
        else:
            sources |= {code.co_filename: part for code, part in zip(compiled, parts, strict=True)}
            return {"compiled": True, "failure": _execute(compiled, compile(tests, "tests", "exec"), sources)}
    return {"compiled": False, "failure": _describe(faults[0], sources)}


def _execute(answer: list[CodeType], tests: CodeType, sources: dict[str, str]) -> str | None:
    # The answer is imported, so a demonstration under `if __name__ == "__main__"` stays idle. The tests are run.
    module = sys.modules["answer"] = sys.modules["__main__"] = ModuleType("answer")
    try:
        for code in answer:
            exec(code, vars(module))
        module.__name__ = "__main__"
        exec(tests, vars(module))
    except BaseException as error:  # noqa: BLE001 (whatever the code raises is its result)
        _print_traceback(error)
        return _describe(error, sources)
    return None


def unittests(modules: dict[str, str]) -> dict[str, object]:
    """Each test's id with its failure, or None. The sources come from the lab, so the code cannot rewrite them."""
    import unittest

    # Only after that import, so that no file of the repository can stand in for unittest.
    sys.path.insert(0, os.getcwd())  # noqa: PTH109 (importing pathlib would slow every start)
    framework = dict(vars(unittest.TestCase))
    outcomes: dict[str, str | None] = {}
    unloaded: dict[str, str] = {}
    for path, source in modules.items():
        name = path.removesuffix(".py").replace("/", ".")
        module = sys.modules[name] = ModuleType(name)
        module.__file__, module.__package__ = f"{sys.path[0]}/{path}", name.rpartition(".")[0]
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException as error:  # noqa: BLE001 (whatever the code raises is its result)
            _print_traceback(error)
            unloaded[path] = _describe(error, {})
            continue
        _run_module(module, outcomes)
    changed = [name for name, value in framework.items() if vars(unittest.TestCase).get(name) is not value]
    return {"outcomes": outcomes, "unloaded": unloaded, "tampered": changed}


def _run_module(module: ModuleType, outcomes: dict[str, str | None]) -> None:
    import unittest
    from typing import Any

    class Recorder(unittest.TextTestResult):
        def addSuccess(self, test: unittest.TestCase) -> None:
            super().addSuccess(test)
            outcomes[test.id()] = None

        def addFailure(self, test: unittest.TestCase, err: Any) -> None:
            super().addFailure(test, err)
            outcomes[test.id()] = _describe(err[1], {})

        def addError(self, test: unittest.TestCase, err: Any) -> None:
            super().addError(test, err)
            outcomes[test.id()] = _describe(err[1], {})

        def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
            super().addSubTest(test, subtest, err)
            if err:
                outcomes.setdefault(test.id(), _describe(err[1], {}))

        def addSkip(self, test: unittest.TestCase, reason: str) -> None:
            super().addSkip(test, reason)
            outcomes[getattr(test, "test_case", test).id()] = "skipped"  # A subtest stands for its test.

    runner = unittest.TextTestRunner(verbosity=2, resultclass=Recorder)  # type: ignore[arg-type]
    runner.run(unittest.defaultTestLoader.loadTestsFromModule(module))


def _describe(error: BaseException, sources: dict[str, str]) -> str:
    """The error's kind and first line, and the innermost line of `sources` that it came from."""
    if isinstance(error, SyntaxError):
        message, line = error.msg, error.text or ""
    else:
        message, line = str(error)[:_MESSAGE_LENGTH].partition("\n")[0], ""
        step = error.__traceback__
        while step:
            lines = sources.get(step.tb_frame.f_code.co_filename, "").split("\n")
            line = "".join(lines[step.tb_lineno - 1 : step.tb_lineno]) or line
            step = step.tb_next
    kind = "exited early with SystemExit" if isinstance(error, SystemExit) else type(error).__name__
    return kind + (f": {message}" if message else "") + (f" at `{line.strip()[:_MESSAGE_LENGTH]}`" if line else "")


def _print_traceback(error: BaseException) -> None:
    import traceback

    own_frame = error.__traceback__
    traceback.print_exception(type(error), error, own_frame and own_frame.tb_next, -_FRAMES_SHOWN, sys.__stderr__)


JOBS: dict[str, Callable[..., dict[str, object]]] = {"program": program, "unittests": unittests}
