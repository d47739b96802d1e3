"""The source files that a user's policy depends on, so that results of an older version are not resumed."""

import hashlib
import sys
import sysconfig
from pathlib import Path

from passerby.experiments.policies.loading import POLICIES, find_policy


def source_digests(name: str, folder: Path) -> dict[str, str]:
    """A digest of the policy's module, of the Python files beside it, and of those imported from below its folder."""
    if name in POLICIES:
        return {}
    find_policy(name, folder)
    module = name.rpartition(":")[0]
    own = (folder / module if module.endswith(".py") else Path(sys.modules[module].__file__ or folder)).resolve()
    loaded = (vars(one).get("__file__") for one in list(sys.modules.values()) if hasattr(one, "__dict__"))
    below = {Path(file).resolve() for file in loaded if isinstance(file, str)}
    libraries = [Path(sysconfig.get_path(kind)).resolve() for kind in ("stdlib", "purelib", "platlib")]
    below = {file for file in below if file.is_relative_to(own.parent) and not any(map(file.is_relative_to, libraries))}
    files = sorted(file for file in {own, *own.parent.glob("*.py"), *below} if file.is_file())
    return {str(file): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
