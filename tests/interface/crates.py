"""Writes src/CRATE.rs from rustdoc's JSON: crates.py RELEASE JSON..., each crate after those that it re-exports.

Each documented item becomes a use of it that compiles only while the item keeps its path and its shape. The compiler
is then the judge, so moves behind a re-export pass, as do additions and wider signatures. It misses the value of a
constant, the rules of a macro, and auto traits that show through a returned `impl Trait`.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

from syntax import Syntax, Unnameable, angled, tagged

# No stable program can name these, and none needs `Drop` as a bound.
UNUSABLE_TRAITS = {"Drop", "Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}


class Crate:
    def __init__(self, file, exported):
        """`exported` maps where an item is defined to its public path and its description, for all crates so far."""
        self.document = json.loads(Path(file).read_text())
        self.exported = exported
        self.syntax = Syntax(self.path_of)
        root = self.item(self.document["root"])
        self.name = root["name"]
        self.exports = sorted(self.walk(root, f"::{self.name}"))
        for path, id in self.exports:
            if self.item(id):
                exported.setdefault(self.definition(id), (path, self.item(id)))

    def item(self, id):
        return self.document["index"].get(str(id))

    def documented(self, ids):
        """Rustdoc is asked for hidden items too, or it would drop what a hidden module defines and the root exports."""
        items = [self.item(id) for id in ids if id is not None]
        return [item for item in items if "doc(hidden)" not in json.dumps(item["attrs"])]

    def definition(self, id):
        if str(id) not in self.document["paths"]:
            raise Unnameable
        return tuple(self.document["paths"][str(id)]["path"])

    def walk(self, module, prefix):
        for item in self.documented(module["inner"]["module"]["items"]):
            name = item["name"]
            id = item["id"]
            if use := item["inner"].get("use"):
                if use["is_glob"]:
                    yield from self.walk(self.item(use["id"]), prefix)
                    continue
                name = use["name"]
                id = use["id"]
            if self.item(id) and "module" in self.item(id)["inner"]:
                yield from self.walk(self.item(id), f"{prefix}::{name}")
            else:
                yield f"{prefix}::{name}", id

    def path_of(self, id):
        definition = self.definition(id)
        if definition in self.exported:
            return self.exported[definition][0]
        if definition[0].startswith("hiprun"):
            raise Unnameable
        # The JSON gives the private module of a foreign item.
        if definition[0] in ("core", "alloc", "std"):
            module = "sync::atomic" if "atomic" in definition else definition[1]
            return f"std::{module}::{definition[-1]}"
        return f"::{definition[0]}::{definition[-1]}"

    def uses(self, path, id):
        """The lines that use one export."""
        name = path.removeprefix(f"::{self.name}::").replace("::", "_")
        item = self.item(id)
        if not item:
            yield from self.reexport(name, path, self.definition(id))
            return
        match tagged(item["inner"]):
            case (("struct" | "enum") as kind, content):
                yield from self.shape(name, path, kind, item)
                yield from self.impls(name, content["impls"])
            case "function", function:
                yield self.call(name, path, function, self.syntax, [])
            case "constant", constant:
                yield f"const {name}: {self.syntax.type(constant['type'])} = {path};"
            case "type_alias", alias:
                yield from self.alias(name, path, alias)
            case (("macro" | "proc_macro"), _):
                yield f"use {path} as _;"
            case kind, _:
                raise NotImplementedError(f"{path} is a {kind}")

    def reexport(self, name, path, definition):
        if len(definition) == 1:
            prefix = f"::{definition[0]}::"
            names = [inner.removeprefix(prefix) for inner, _ in self.exported.values() if inner.startswith(prefix)]
            yield f"mod {name} {{ use {path}::{{{', '.join(names)}}}; }}"
        elif definition in self.exported:
            original, item = self.exported[definition]
            generics = self.syntax.generics(tagged(item["inner"])[1]["generics"])
            arguments = generics.arguments()
            yield generics.function(name, f"(it: *mut {path}{arguments}) -> *mut {original}{arguments}") + " { it }"
        else:
            yield f"use {path} as _;"

    def alias(self, name, path, alias):
        generics = self.syntax.generics(alias["generics"])
        full = path + generics.arguments()
        yield generics.function(name, f"(it: *mut {full}) -> *mut {self.syntax.type(alias['type'])}") + " { it }"
        defaults = {}
        for param in alias["generics"]["params"]:
            if default := param["kind"].get("type", {}).get("default"):
                defaults[param["name"]] = self.syntax.type(default)
        if defaults:
            short = angled(generics.lifetimes + [param for param in generics.names if param not in defaults])
            full = angled(generics.lifetimes + [defaults.get(param, param) for param in generics.names])
            yield generics.function(f"{name}_defaults", f"(it: *mut {path}{short}) -> *mut {path}{full}") + " { it }"

    def shape(self, name, path, kind, item):
        """Matches on a struct or an enum, exhaustively if users can."""
        content = item["inner"][kind]
        generics = self.syntax.generics(content["generics"])
        syntax = replace(self.syntax, self_type=path + generics.arguments())
        yield generics.function(name, f"(it: &{syntax.self_type})") + " {"
        yield "    match it {"
        if kind == "struct":
            yield self.arm(path, item, syntax)
        else:
            variants = self.documented(content["variants"])
            for variant in variants:
                yield self.arm(f"{path}::{variant['name']}", variant, syntax)
            if "non_exhaustive" in item["attrs"] or len(variants) < len(content["variants"]):
                yield "        _ => {}"
        yield "    }"
        yield "}"

    def arm(self, path, item, syntax):
        form, content = tagged(tagged(item["inner"])[1]["kind"])
        ids = content["fields"] if isinstance(content, dict) else content or []
        fields = self.documented(ids)
        is_open = "non_exhaustive" in item["attrs"] or len(fields) < len(ids)
        is_open |= isinstance(content, dict) and content["has_stripped_fields"]
        bindings = []
        checks = []
        for field in fields:
            binding = f"_{field['name']}"
            bindings.append(binding if form == "tuple" and not is_open else f"{field['name']}: {binding}")
            try:
                # A pointer, since a reference would also accept whatever dereferences to the type.
                checks.append(f"let _: *const {syntax.type(field['inner']['struct_field'])} = {binding}; ")
            except Unnameable:
                continue
        if is_open:
            pattern = f" {{ {', '.join([*bindings, '..'])} }}"
        elif form == "tuple":
            pattern = f"({', '.join(bindings)})"
        else:
            pattern = f" {{ {', '.join(bindings)} }}" if content else ""
        return f"        {path}{pattern} => {{ {''.join(checks)}}}"

    def impls(self, name, ids):
        syntax = replace(self.syntax, elided="'any")
        traits = {}
        for block in [item["inner"]["impl"] for item in self.documented(ids)]:
            if block["blanket_impl"] or block["is_negative"]:
                continue
            members = self.documented(block["items"])
            try:
                inner = replace(syntax, self_type=syntax.type(block["for"]))
                if not block["trait"]:
                    yield from self.members(name, members, block["generics"], replace(inner, elided=None))
                elif self.definition(block["trait"]["id"])[-1] not in UNUSABLE_TRAITS:
                    types = [member for member in members if "assoc_type" in member["inner"]]
                    equal = [f"{it['name']} = {inner.type(it['inner']['assoc_type']['type'])}" for it in types]
                    key = (inner.self_type, json.dumps(block["generics"]))
                    traits[key] = [*traits.get(key, []), inner.path(block["trait"], equal)]
            except Unnameable:
                continue
        for (owner, generics), bounds in traits.items():
            generics = syntax.generics(json.loads(generics))
            yield "const _: () = {"
            clauses = [f"\n        {owner}: {bound}" for bound in sorted(bounds)]
            head = generics.function("needs", f"(_: *mut {owner})", *clauses).replace(" \n", "\n")
            yield f"    {head} {{}}"
            yield f"    {generics.function('has', f'(it: *mut {owner})')} {{ needs{generics.turbofish()}(it) }}"
            yield "};"

    def members(self, owner, members, outer_generics, syntax):
        for member in sorted(members, key=lambda member: member["name"]):
            name = f"{owner}_{member['name']}"
            path = f"<{syntax.self_type}>::{member['name']}"
            match tagged(member["inner"]):
                case "function", function:
                    yield self.call(name, path, function, syntax, [outer_generics])
                case "assoc_const", constant:
                    generics = syntax.generics(outer_generics)
                    yield f"const {generics.function(name, '() -> ' + syntax.type(constant['type']))} {{ {path} }}"

    def call(self, name, path, function, syntax, outer_generics):
        """A function with the same signature, which calls the real one."""
        parameters = []
        output_syntax = syntax
        try:
            for index, (parameter, kind) in enumerate(function["sig"]["inputs"]):
                if parameter == "self" and "borrowed_ref" in kind:
                    output_syntax = replace(syntax, elided=kind["borrowed_ref"]["lifetime"] or "'this")
                    parameters.append(f"a{index}: {output_syntax.type(kind)}")
                else:
                    parameters.append(f"a{index}: {syntax.type(kind)}")
            output = function["sig"]["output"]
            signature = f"({', '.join(parameters)})" + (f" -> {output_syntax.type(output)}" if output else "")
            head = syntax.generics(*outer_generics, function["generics"]).function(name, signature)
        except Unnameable:
            sys.exit(f"{path} is documented, but has a type in its signature that users cannot name")
        arguments = ", ".join(f"a{index}" for index in range(len(parameters)))
        body = f"{path}{syntax.generics(function['generics']).turbofish()}({arguments})"
        if function["header"]["is_unsafe"]:
            body = f"unsafe {{ {body} }}"
        elif not output:
            body = f"let () = {body};"
        return f"{'const ' if function['header']['is_const'] else ''}{head} {{ {body} }}"


def main(release, *files):
    exported = {}
    for file in files:
        crate = Crate(file, exported)
        blocks = ["\n".join(crate.uses(path, id)) for path, id in crate.exports]
        text = "\n\n".join([f"// Release {release}, written by tests/interface/record.", *blocks])
        (Path(__file__).parent / "src" / f"{crate.name}.rs").write_text(text + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
