"""Runs as `lit lit/ [-Dplugin=FILE] [-Dllvm_bin=FOLDER]`, by default with the release plugin and LLVM 22.

%opt                     opt with the plugin and all of LLVM's verifiers
%remarks                 the same, printing the plugin's remarks as YAML instead of the IR
%cross_opt               %opt without the triple of this machine
%compare FILE PIPELINE   runs the file before and after the pipeline, compares, and prints the lines of `trace`
%repeat COUNT            copies the lines between `; BEGIN` and `; END` of its input, with `_N` numbered
"""

import platform
import shlex
import subprocess
import sys
from pathlib import Path

import lit.formats

TOOLS = Path("/usr/lib/llvm-22/bin")

suite = Path(__file__).resolve().parent
target = suite.parent / "target"
plugin = Path(lit_config.params.get("plugin", target / "release/libloop_interchange.so")).resolve()
llvm_bin = Path(lit_config.params.get("llvm_bin", TOOLS)).resolve()
for needed in (plugin, llvm_bin / "opt", llvm_bin / "lli", TOOLS / "FileCheck"):
    if not needed.exists():
        lit_config.fatal(f"{needed} is missing")

config.name = "loop-interchange"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll"]
config.excludes = ["support"]
config.test_source_root = str(suite)
config.test_exec_root = str(target / "tmp/lit")
config.environment["PATH"] = f"{llvm_bin}:{TOOLS}:{config.environment['PATH']}"

known = subprocess.run([llvm_bin / "opt", "--help-hidden"], capture_output=True, text=True, check=True).stdout
verifiers = ["-verify-each", "-verify-dom-info", "-verify-loop-info", "-verify-scev"]
verifiers += [flag for flag in ["-verify-analysis-invalidation"] if flag in known]
plain_opt = shlex.join(["opt", f"-load-pass-plugin={plugin}", *verifiers])
opt = f"{plain_opt} -mtriple={platform.machine()}-unknown-linux-gnu"
records = "-disable-output -pass-remarks-output=- -pass-remarks-filter=loop-interchange"

config.environment["OPT"] = opt
config.substitutions += [
    ("%opt", opt),
    ("%cross_opt", plain_opt),
    ("%remarks", f"{opt} {records}"),
    ("%compare", shlex.join(["bash", str(suite / "support/compare.sh")])),
    ("%repeat", shlex.join([sys.executable, str(suite / "support/repeat.py")])),
]
