//! Demangling, and finding a kernel by any of its names.

use std::borrow::Cow;
use std::fmt;

use cpp_demangle::DemangleOptions;

use crate::Kernel;
use crate::spelling::plainest;

/// Substitutions let a short mangled name expand without bound; past this it stays mangled.
const MAX_DEMANGLED: usize = 1 << 16;

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_DEMANGLED { Err(fmt::Error) } else { Ok(()) }
    }
}

fn demangle_with<'a>(name: &'a str, options: DemangleOptions) -> Cow<'a, str> {
    if let Ok(rust) = rustc_demangle::try_demangle(name) {
        return format!("{rust:#}").into();
    }
    // Without this test, a C name such as `f` would be read as the type `float`.
    if !name.starts_with("_Z") {
        return name.into();
    }
    // Clang marks a static kernel with `.intern.HASH` or `.static.HASH`; LLVM marks clones alike.
    let stem = name.split('.').next().unwrap_or(name);
    let mut text = Bounded(String::new());
    match cpp_demangle::Symbol::new(stem)
        .map(|symbol| symbol.structured_demangle(&mut text, &options.no_return_type()))
    {
        Ok(Ok(())) => text.0.into(),
        _ => name.into(),
    }
}

/// A C++ or Rust symbol as its source spells it, with C++ parameter types. Others are unchanged.
pub fn demangle(name: &str) -> Cow<'_, str> {
    demangle_with(name, DemangleOptions::new())
}

/// Like [`demangle`], without the parameters.
pub(crate) fn demangle_name(name: &str) -> Cow<'_, str> {
    demangle_with(name, DemangleOptions::new().no_params())
}

/// Splits `text` at each `separator` that is outside all brackets.
pub(crate) fn split_outside_brackets(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0_i32;
    text.split(move |c| {
        depth += i32::from("(<[{".contains(c)) - i32::from(")>]}".contains(c));
        c == separator && depth == 0
    })
}

impl Kernel {
    /// The demangled name without parameters: `ns::scale<float>`.
    pub fn plain_name(&self) -> Cow<'_, str> {
        demangle_name(&self.name)
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// How closely `wanted` names `kernel`; lower is closer. `spell` has been applied to it.
fn closeness(kernel: &Kernel, wanted: &str, spell: fn(&str) -> String) -> Option<u8> {
    if wanted.ends_with(')') {
        let full = [kernel.signature().into(), demangle(&kernel.name)];
        return full.iter().any(|name| spell(name) == wanted).then_some(0);
    }
    let plain = spell(&kernel.plain_name());
    let untemplated =
        plain.rfind('>').filter(|&end| end + 1 == plain.len()).map_or(&*plain, |_| {
            let last = split_outside_brackets(&plain, ':').last().unwrap_or_default();
            &plain[..plain.len() - last.len() + last.find('<').unwrap_or(last.len())]
        });
    let in_a_scope =
        |name: &str| name.strip_suffix(wanted).is_some_and(|scope| scope.ends_with("::"));
    let tests =
        [plain == wanted, untemplated == wanted, in_a_scope(&plain), in_a_scope(untemplated)];
    tests.iter().position(|&passed| passed).map(|rank| rank as u8)
}

/// The candidates whose kernel `name` names most closely: none, one, or several if it is ambiguous.
///
/// `name` is the mangled name, the descriptor's symbol, the signature, or the plain name, from
/// which template arguments and outer scopes may be left out. Spaces do not matter, nor how numbers
/// and common types are spelt.
pub fn find_kernels<T>(
    candidates: impl IntoIterator<Item = T>,
    kernel: impl Fn(&T) -> &Kernel,
    name: &str,
) -> Vec<T> {
    let name = name.trim().strip_prefix("void ").unwrap_or(name);
    let wanted = without_spaces(name);
    let (exact, others): (Vec<T>, Vec<T>) = candidates.into_iter().partition(|candidate| {
        let kernel = kernel(candidate);
        kernel.name == wanted || kernel.symbol == wanted
    });
    if !exact.is_empty() {
        return exact;
    }
    // Mangling keeps identifiers as they are, except `std`, so most names need no demangling.
    let first_word = wanted.split(|c: char| !c.is_ascii_alphanumeric()).next();
    let first_word = first_word.filter(|&word| word != "std").unwrap_or_default();
    let wanted_plainly = plainest(name);
    let rank = |kernel: &Kernel| {
        let as_it_stands = closeness(kernel, &wanted, without_spaces).map(|rank| (false, rank));
        as_it_stands
            .or_else(|| closeness(kernel, &wanted_plainly, plainest).map(|rank| (true, rank)))
    };
    let ranked: Vec<_> = others
        .into_iter()
        .filter(|candidate| kernel(candidate).name.contains(first_word))
        .filter_map(|candidate| Some((rank(kernel(&candidate))?, candidate)))
        .collect();
    let closest = ranked.iter().map(|entry| entry.0).min();
    ranked.into_iter().filter(|entry| Some(entry.0) == closest).map(|entry| entry.1).collect()
}
