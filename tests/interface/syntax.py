"""Spells the types, bounds and generics of rustdoc's JSON as Rust that compiles in another crate."""

from collections.abc import Callable
from dataclasses import dataclass


class Unnameable(Exception):
    """A type that no user can write down."""


def tagged(value):
    """The tag and the content of one of the JSON's enums."""
    if isinstance(value, str):
        return value, None
    ((tag, content),) = value.items()
    return tag, content


def angled(parts):
    return f"<{', '.join(parts)}>" if parts else ""


@dataclass
class Syntax:
    path_of: Callable[[int], str]
    self_type: str = "Self"
    # The name to give to a lifetime that the source leaves out.
    elided: str | None = None

    def lifetime(self, name):
        return self.elided or name if name in (None, "'_") else name

    def type(self, value):
        match tagged(value):
            case "primitive", "never":
                return "!"
            case "generic", "Self":
                return self.self_type
            case (("primitive" | "generic"), name):
                return name
            case "resolved_path", path:
                return self.path(path)
            case "tuple", members:
                return f"({''.join(self.type(member) + ', ' for member in members).rstrip()})"
            case "slice", element:
                return f"[{self.type(element)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "raw_pointer", pointer:
                return f"*{'mut' if pointer['is_mutable'] else 'const'} {self.pointee(pointer)}"
            case "borrowed_ref", reference:
                words = [self.lifetime(reference["lifetime"]), reference["is_mutable"] and "mut"]
                return "&" + " ".join([*filter(None, words), self.pointee(reference)])
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", dynamic:
                traits = [self.trait(trait) for trait in dynamic["traits"]]
                return "dyn " + " + ".join(filter(None, [*traits, dynamic["lifetime"]]))
            case "qualified_path", path:
                owner = self.type(path["self_type"])
                return f"<{owner} as {self.path_of(path['trait']['id'])}>::{path['name']}"
        raise NotImplementedError(value)

    def pointee(self, pointer):
        text = self.type(pointer["type"])
        return f"({text})" if text.startswith(("dyn ", "impl ")) else text

    def path(self, path, more=()):
        name = self.path_of(path["id"])
        match tagged(path["args"] or "none"):
            case "parenthesized", call:
                # `Fn(&T)` has elision rules of its own.
                inner = Syntax(self.path_of, self.self_type)
                output = f" -> {inner.type(call['output'])}" if call["output"] else ""
                return f"{name}({', '.join(map(inner.type, call['inputs']))}){output}"
            case "angle_bracketed", args:
                constraints = map(self.constraint, args["constraints"])
                return name + angled([*map(self.argument, args["args"]), *constraints, *more])
        return name + angled(more)

    def argument(self, value):
        match tagged(value):
            case "lifetime", name:
                return self.lifetime(name)
            case "type", content:
                return self.type(content)
            case "const", constant:
                return constant["expr"]
        raise NotImplementedError(value)

    def constraint(self, value):
        match tagged(value["binding"]):
            case "equality", {"type": content}:
                return f"{value['name']} = {self.type(content)}"
            case "constraint", bounds:
                return f"{value['name']}: {self.bounds(bounds)}"
        raise NotImplementedError(value)

    def trait(self, bound):
        lifetimes = [param["name"] for param in bound["generic_params"]]
        return (f"for{angled(lifetimes)} " if lifetimes else "") + self.path(bound["trait"])

    def bound(self, value):
        match tagged(value):
            case "trait_bound", bound:
                return ("?" if bound["modifier"] == "maybe" else "") + self.trait(bound)
            case "outlives", name:
                return self.lifetime(name)
            case "use", captured:
                return f"use<{', '.join(tagged(param)[1] for param in captured)}>"
        raise NotImplementedError(value)

    def bounds(self, values):
        return " + ".join(map(self.bound, values))

    def generics(self, *lists):
        """The parameters and `where` clauses of an item and of the `impl` around it."""
        result = Generics([], [], [], [])
        for generics in lists:
            for param in generics["params"]:
                self.add_parameter(result, param["name"], param["kind"])
            result.clauses += map(self.predicate, generics["where_predicates"])
        return result

    def add_parameter(self, generics, name, kind):
        match tagged(kind):
            case "lifetime", lifetime:
                generics.lifetimes.append(name)
                generics.clauses += [f"{name}: {other}" for other in lifetime["outlives"]]
            case "const", constant:
                generics.names.append(name)
                generics.declared.append(f"const {name}: {self.type(constant['type'])}")
            # A synthetic parameter is an `impl Trait` among the arguments.
            case "type", {"is_synthetic": False, "bounds": bounds}:
                generics.names.append(name)
                generics.declared.append(f"{name}: {self.bounds(bounds)}" if bounds else name)

    def predicate(self, value):
        match tagged(value):
            case "bound_predicate", clause:
                lifetimes = [param["name"] for param in clause["generic_params"]]
                prefix = f"for{angled(lifetimes)} " if lifetimes else ""
                return f"{prefix}{self.type(clause['type'])}: {self.bounds(clause['bounds'])}"
            case "lifetime_predicate", clause:
                return f"{clause['lifetime']}: {' + '.join(clause['outlives'])}"
        raise NotImplementedError(value)


@dataclass
class Generics:
    lifetimes: list[str]
    # Type and const parameters: bare, and as declared.
    names: list[str]
    declared: list[str]
    clauses: list[str]

    def arguments(self):
        return angled(self.lifetimes + self.names)

    def turbofish(self):
        return f"::{angled(self.names)}" if self.names else ""

    def function(self, name, signature, *more_clauses):
        """The head of a function with these generics. It also declares the names given to elided lifetimes."""
        clauses = [*self.clauses, *more_clauses]
        # An `impl` implies this for the references in its head, and a function does not.
        if any("&'any" in clause for clause in more_clauses):
            clauses = [f"{param}: 'any" for param in self.names] + clauses
        text = signature + (f" where {', '.join(clauses)}" if clauses else "")
        named = [lifetime for lifetime in ("'any", "'this") if lifetime in text]
        return f"fn {name}{angled(named + self.lifetimes + self.declared)}{text}"
