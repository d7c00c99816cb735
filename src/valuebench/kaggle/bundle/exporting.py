"""Writes a game's kernels as machine code for any x86-64 Linux, which `precompiled.py` runs.

Numba's own cache is for one CPU, and one version each of Python and Numba.
"""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Final

import numpy as np
from llvmlite import binding as llvm

from valuebench.engine.cache import checked, writable
from valuebench.engine.compiler import Engine, cache_folder
from valuebench.engine.library import Library
from valuebench.envs.compiled.games import CompiledGames
from valuebench.files import atomic_file
from valuebench.kaggle.bundle.precompiled import ENGINE, NETWORK_FLAGS
from valuebench.nets import inference
from valuebench.nets.policy import NetworkPolicy

KERNELS: Final = (
    *(f"{name}_rows" for name in ("start", "reopen", "advance", "locate", "score", "observe", "summarize")),
    "list_actions",
    "action_features",
)
_CPU: Final = "x86-64-v2"  # Every server since 2011.
_FILE: Final = "x86-64-2{}.o"  # Raise the number whenever the file is made differently.

# From the ELF-64 format and the x86-64 ABI.
_SECTION: Final = np.dtype(
    [
        ("name", "u4"),
        ("type", "u4"),
        ("flags", "u8"),
        ("address", "u8"),
        ("offset", "u8"),
        ("size", "u8"),
        ("link", "u4"),
        ("info", "u4"),
        ("align", "u8"),
        ("entry", "u8"),
    ]
)
_SYMBOL: Final = np.dtype(
    [("name", "u4"), ("info", "u2"), ("section", "u2"), ("value", "u8"), ("size", "u8")]
)
_RELOCATION: Final = np.dtype([("offset", "u8"), ("type", "u4"), ("symbol", "u4"), ("addend", "i8")])
_SYMTAB, _RELA, _NOBITS, _ALLOC, _ABSOLUTE_64 = 2, 4, 8, 2, 1


def _object_code(kernels: dict[str, Any], features: str) -> bytes:
    """Compile the kernels in the large code model, where every address is 64 plain bits to be patched."""
    context, whole = llvm.create_context(), None
    for name, kernel in kernels.items():
        (result,) = kernel.overloads.values()
        module = llvm.parse_bitcode(result.library._get_module_for_linking().as_bitcode(), context)
        entry = module.get_function(result.fndesc.llvm_func_name)
        entry.name, entry.linkage = name, "external"
        if whole is None:
            whole = module
        else:
            whole.link_in(module)
    assert whole is not None
    for each in (*whole.functions, *whole.global_variables):
        if not each.is_declaration and each.name not in kernels and not each.name.startswith("llvm."):
            each.linkage = "internal"
    for each in whole.functions:
        if not each.is_declaration:
            each.add_function_attribute("nounwind")
    target = llvm.Target.from_triple("x86_64-unknown-linux-gnu")
    machine = target.create_target_machine(_CPU, features, opt=2, reloc="static", codemodel="large")
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(whole, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return bytes(machine.emit_object(whole))


def _link(code: bytes, kernels: list[str]) -> dict[str, Any]:
    """Lay the sections end to end, and list the addresses that loading must fill in."""
    sections = np.frombuffer(
        code, _SECTION, int.from_bytes(code[60:62], "little"), int.from_bytes(code[40:48], "little")
    )

    def content(section: Any) -> bytes:
        first, size = int(section["offset"]), int(section["size"])
        return bytes(size) if section["type"] == _NOBITS else code[first : first + size]

    image, starts = bytearray(), {}
    for index, section in enumerate(sections):
        if section["flags"] & _ALLOC and section["type"] in (1, _NOBITS):  # Not the tables for unwinding.
            image += bytes(-len(image) % max(1, int(section["align"])))
            starts[index] = len(image)
            image += content(section)
    (table,) = sections[sections["type"] == _SYMTAB]
    symbols, texts = np.frombuffer(content(table), _SYMBOL).tolist(), content(sections[table["link"]])
    names = [texts[first : texts.index(0, first)].decode() for first, *_ in symbols]
    places = [starts.get(section, 0) + value for _, _, section, value, _ in symbols]
    imports = [name for name, symbol in zip(names, symbols, strict=True) if name and symbol[2] == 0]
    patches = []
    for section in sections[(sections["type"] == _RELA) & np.isin(sections["info"], list(starts))]:
        for offset, kind, symbol, addend in np.frombuffer(content(section), _RELOCATION).tolist():
            assert kind == _ABSOLUTE_64
            source = 1 + imports.index(names[symbol]) if names[symbol] in imports else 0
            patches.append((starts[int(section["info"])] + offset, source, places[symbol] + addend))
    assert set(imports) <= {"memcpy", "memmove", "memset"}, imports
    return {
        "image": np.frombuffer(image, np.uint8),
        "imports": np.array(imports, str),
        "patches": np.array(patches, np.int64).reshape(-1, 3),
        "kernels": np.array(kernels),
        "entries": np.array([places[names.index(name)] for name in kernels]),
    }


def _image(
    folder: Path, names: Sequence[str], kernel: Callable[[str], Any], flag: str = ""
) -> dict[str, Any]:
    """Return the linked code of those kernels, for a CPU with that flag. Their object code is cached."""
    path = folder / _FILE.format(flag)
    with checked(folder):
        if not path.exists():
            # Compiled first: an interruption later would leave modules to be freed after their context.
            kernels = {name: kernel(name) for name in names}
            with atomic_file(path) as file:
                file.write(_object_code(kernels, f"+{flag}" if flag else ""))
    return _link(path.read_bytes(), [*names])


def _library_of(engine: Engine, network: inference.CompiledNetwork) -> Library:
    """Return the network's kernels, which are compiled by being used."""
    keys, library = np.zeros(1, np.int64), network.library(engine)
    games = CompiledGames.start(engine, keys, keys)
    network.evaluate(engine, games.states, games.running())
    NetworkPolicy(network).choose(games, games.running())
    assert isinstance(library, Library)
    return library


def export(engine: Engine, network: inference.CompiledNetwork | None = None) -> bytes:
    """Return the machine code and the tables as a NumPy archive, for `Precompiled` to load."""
    images = {ENGINE: _image(cache_folder(engine.game), KERNELS, engine.kernel)}
    if network:
        library = _library_of(engine, network)
        for prefix, flag in NETWORK_FLAGS.items():
            images[prefix] = _image(
                writable(library.folder), inference.KERNELS, library.kernels.__getitem__, flag
            )
    arrays = {prefix + name: each for prefix, image in images.items() for name, each in image.items()}
    np.savez(buffer := io.BytesIO(), tables=engine.tables.view(np.uint8), **arrays)
    return buffer.getvalue()
