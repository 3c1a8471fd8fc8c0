"""Chooses how a batch of kernels is compiled, and compiles it."""

import os
import shlex
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from random import Random

HERE = Path(__file__).resolve().parent
COMPILER = "clang-22"
DRIVER_SOURCES = ["driver.c", "inputs.c", "memory.c"]
# Far above what any step needs. It turns a hang into a failure.
TIME_LIMIT_SECONDS = 300
# Extreme values are drawn only where overflow is defined.
ARITHMETIC = [(), ("-fwrapv", "-fwrapv-pointer", "-DWRAPPING"), ("-fwrapv-pointer", "-DWRAPPING", "-DUNSIGNED")]


class CommandError(Exception):
    """A command failed or printed a diagnostic."""


class PluginError(CommandError):
    """The compiler did so with the plugin loaded."""


@dataclass(frozen=True)
class Settings:
    # The flags on which the kernels and the driver must agree.
    target: tuple[str, ...]
    optimization: tuple[str, ...]
    plugin_options: str

    @staticmethod
    def of_batch(seed: int, batch: int) -> "Settings":
        """The targets take turns, so that eight batches cover both widths, all arithmetic and both pointer sizes."""
        turn = seed + batch
        pointers = ["-m32"] if turn % 8 < 2 else []
        target = (f"-DBASE={['long', 'int'][turn % 2]}", *pointers, *ARITHMETIC[turn % 3])
        random = Random(f"batch {seed} {batch}")
        level = random.choice(["-O1", "-O2", "-O2", "-O2 -fno-strict-aliasing", "-O3"])
        # The passes after the plugin take most of the time, so most batches go without them.
        tuning = random.choice(["-fno-vectorize -fno-unroll-loops"] * 3 + ["", "-march=native"])
        options = "force;verify;trace" + random.choice(["", "", ";strip=2", ";strip=3"])
        return Settings(target, tuple(f"{level} {tuning}".split()), options)

    def __str__(self) -> str:
        return f"LOOP_INTERCHANGE='{self.plugin_options}' {shlex.join([COMPILER, *self.target, *self.optimization])}"


def execute(command: list[str], folder: Path, plugin_options: str = "") -> str:
    environment = {**os.environ, "LOOP_INTERCHANGE": plugin_options}
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise CommandError(f"`{shlex.join(command)}` did not finish in {TIME_LIMIT_SECONDS} s") from error
    if done.returncode or done.stderr:
        raise CommandError(f"`{shlex.join(command)}` ended with status {done.returncode}\n{done.stderr.rstrip()}")
    return done.stdout


def clang(settings: Settings, folder: Path, *arguments: str) -> None:
    command = [COMPILER, f"-I{HERE}", "-fno-crash-diagnostics", *settings.target, *arguments]
    execute(command, folder, settings.plugin_options)


class Builder:
    """Builds test programs. Each reads `kernels.c` in a folder of the caller's. Threads may share a builder."""

    def __init__(self, plugin: Path, folder: Path) -> None:
        self.plugin = plugin
        self.folder = folder
        self.drivers: dict[tuple[str, ...], list[str]] = {}
        self.lock = threading.Lock()

    def driver(self, settings: Settings) -> list[str]:
        """The driver's object files, compiled once for each target."""
        with self.lock:
            if settings.target not in self.drivers:
                folder = self.folder / f"driver{''.join(settings.target)}"
                folder.mkdir(exist_ok=True)
                clang(settings, folder, "-O1", "-c", *(str(HERE / source) for source in DRIVER_SOURCES))
                self.drivers[settings.target] = sorted(map(str, folder.glob("*.o")))
            return self.drivers[settings.target]

    def reference(self, settings: Settings, folder: Path) -> None:
        clang(settings, folder, "-O0", "-DTRACED", "-c", "kernels.c", "-o", "reference.o")

    def with_plugin(self, settings: Settings, folder: Path) -> Path:
        try:
            clang(settings, folder, *settings.optimization, f"-fpass-plugin={self.plugin}", "-c", "kernels.c")
        except CommandError as error:
            raise PluginError(error) from error
        clang(settings, folder, "kernels.o", "reference.o", *self.driver(settings), "-o", "with-plugin")
        return folder / "with-plugin"

    def without_plugin(self, settings: Settings, folder: Path) -> Path:
        inputs = ["kernels.c", "reference.o", *self.driver(settings)]
        clang(settings, folder, *settings.optimization, *inputs, "-o", "without-plugin")
        return folder / "without-plugin"
