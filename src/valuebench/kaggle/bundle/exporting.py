"""Writes a game's kernels as machine code for any x86-64 Linux, which `precompiled.py` runs.

Numba's own cache is for one CPU, and one version each of Python and Numba.
"""

import io
from typing import Any, Final

import numpy as np
from llvmlite import binding as llvm

from valuebench.engine.cache import checked
from valuebench.engine.compiler import Engine, cache_folder
from valuebench.files import atomic_file

KERNELS: Final = (
    *(f"{name}_rows" for name in ("start", "reopen", "advance", "locate", "score", "observe", "summarize")),
    "list_actions",
    "action_features",
)
_CPU: Final = "x86-64-v2"  # Every server since 2011.
_FILE: Final = "x86-64-2.o"  # Raise the number whenever the file is made differently.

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


def _object_code(engine: Engine) -> bytes:
    """Compile the kernels in the large code model, where every address is 64 plain bits to be patched."""
    # Compiled first: an interruption below would leave modules to be freed after their context, and crash.
    kernels = {name: engine.kernel(name) for name in KERNELS}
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
        if not each.is_declaration and each.name not in KERNELS and not each.name.startswith("llvm."):
            each.linkage = "internal"
    for each in whole.functions:
        if not each.is_declaration:
            each.add_function_attribute("nounwind")
    target = llvm.Target.from_triple("x86_64-unknown-linux-gnu")
    machine = target.create_target_machine(_CPU, opt=2, reloc="static", codemodel="large")
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(whole, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return bytes(machine.emit_object(whole))


def _link(code: bytes) -> dict[str, Any]:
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
        "kernels": np.array(KERNELS),
        "entries": np.array([places[names.index(name)] for name in KERNELS]),
    }


def export(engine: Engine) -> bytes:
    """Return the engine's machine code and tables as a NumPy archive, for `Precompiled` to load."""
    path = cache_folder(engine.game) / _FILE
    with checked(path.parent):
        if not path.exists():
            with atomic_file(path) as file:
                file.write(_object_code(engine))
    np.savez(buffer := io.BytesIO(), tables=engine.tables.view(np.uint8), **_link(path.read_bytes()))
    return buffer.getvalue()
