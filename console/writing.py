"""Writing a file for the operator."""

from pathlib import Path

from console.errors import LabError


def write_file(path: Path, content: bytes, *, overwrite: bool) -> bool:
    """False when the file is there already."""
    try:
        with path.open("wb" if overwrite else "xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    except OSError as error:
        raise LabError(f"Cannot write {path}: {error.strerror}. Check the path.") from None
    return True
