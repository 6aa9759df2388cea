//! The types of a kernel's parameters, from OpenCL's metadata or from the mangled name.

use std::fmt;

use crate::names::{demangle, split_outside_brackets};
use crate::{Argument, ArgumentKind, Kernel};

/// A scalar type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are Rust's, and bf16")]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    Bf16,
    F32,
    F64,
}

impl Scalar {
    /// The scalar that a C++ or OpenCL type names on the device.
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "char" | "signed char" => Self::I8,
            "short" => Self::I16,
            "int" | "wchar_t" => Self::I32,
            "long" | "long long" | "ptrdiff_t" | "intptr_t" => Self::I64,
            "uchar" | "unsigned char" | "char8_t" => Self::U8,
            "ushort" | "unsigned short" | "char16_t" => Self::U16,
            "uint" | "unsigned int" | "char32_t" => Self::U32,
            "ulong" | "unsigned long" | "unsigned long long" | "size_t" | "uintptr_t" => Self::U64,
            "half" | "__half" | "_Float16" => Self::F16,
            "std::bfloat16_t" | "hip_bfloat16" | "__hip_bfloat16" => Self::Bf16,
            "float" => Self::F32,
            "double" | "long double" => Self::F64,
            _ => return None,
        })
    }

    /// Its size in bytes.
    pub fn size(self) -> u32 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// An explicit argument, with what the file tells of its type.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// The argument.
    pub argument: &'a Argument,
    /// Its type as the source spells it. An `extern "C"` HIP kernel has none.
    pub type_name: Option<String>,
    /// Its type, if it is passed by value and is a scalar of the argument's size.
    pub scalar: Option<Scalar>,
    /// The type that it points to, if that is a scalar.
    pub pointee: Option<Scalar>,
}

impl<'a> Parameter<'a> {
    fn new(argument: &'a Argument, type_name: Option<String>) -> Self {
        let spaced = type_name.as_deref().unwrap_or_default().replace('*', " * ");
        let is_qualifier = |word: &str| {
            matches!(word, "const" | "volatile" | "restrict")
                || word.strip_prefix("AS").is_some_and(|space| space.parse::<u32>().is_ok())
        };
        let bare = spaced
            .split_whitespace()
            .filter(|word| !is_qualifier(word))
            .collect::<Vec<_>>()
            .join(" ");
        Self {
            scalar: Scalar::named(&bare).filter(|scalar| {
                argument.kind == ArgumentKind::Value && scalar.size() == argument.size
            }),
            pointee: bare.strip_suffix(" *").and_then(Scalar::named),
            argument,
            type_name,
        }
    }
}

impl fmt::Display for Parameter<'_> {
    /// The type, or failing that the kind and size, and the name if there is one.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.type_name, &self.argument.kind) {
            (Some(name), ArgumentKind::DynamicShared) => write!(f, "local {name}"),
            (Some(name), _) => f.write_str(name),
            (None, ArgumentKind::Value) => write!(f, "{}-byte value", self.argument.size),
            (None, ArgumentKind::Buffer) => f.write_str("pointer"),
            (None, ArgumentKind::DynamicShared) => f.write_str("local pointer"),
            (None, ArgumentKind::Other(kind)) => f.write_str(kind),
        }?;
        self.argument.name.iter().try_for_each(|name| write!(f, " {name}"))
    }
}

/// A kernel's name and parameters. It displays as a person would declare it: `scale(float*, int)`,
/// or `k(pointer, 4-byte value)` where the file has no types.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Declaration<'a> {
    name: String,
    /// One for each of [`Kernel::args`].
    pub parameters: Vec<Parameter<'a>>,
}

impl fmt::Display for Declaration<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<String> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(f, "{}({})", self.name, parameters.join(", "))
    }
}

/// Splits `name(list)` at the bracket that its last one closes.
fn split_call(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_suffix(')')?;
    let mut depth = 1;
    inner.rsplit_once(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth == 0
    })
}

impl Kernel {
    /// The name and the parameters, for the cost of demangling once.
    pub fn declaration(&self) -> Declaration<'_> {
        let full = demangle(&self.name);
        let (name, list) = split_call(&full).unwrap_or((&full, ""));
        let listed = split_outside_brackets(list, ',').map(str::trim);
        let mut types: Vec<&str> = listed.filter(|name| !name.is_empty()).collect();
        // A compiler that adds or splits arguments leaves no way to pair them with the types.
        if types.len() != self.args.len() {
            types.clear();
        }
        let mut types = types.into_iter().map(str::to_owned);
        let parameters = self
            .args
            .iter()
            .map(|arg| Parameter::new(arg, types.next().or_else(|| arg.type_name.clone())));
        Declaration { name: name.to_owned(), parameters: parameters.collect() }
    }

    /// The explicit arguments with their types, one for each of [`args`](Self::args).
    pub fn parameters(&self) -> Vec<Parameter<'_>> {
        self.declaration().parameters
    }

    /// The [`declaration`](Self::declaration) as text.
    pub fn signature(&self) -> String {
        self.declaration().to_string()
    }
}
