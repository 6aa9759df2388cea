//! Instantiating a kernel template that the source never uses.

use hiprun_object::Object;

const POINTER: &str = "__hiprun_instance";

/// C++ that instantiates the kernel called `name`, such as `fill<float, 3>`, if that could be a template's name.
pub fn declaration(name: &str) -> Option<String> {
    let name = name.trim();
    let name = name.strip_prefix("void ").unwrap_or(name);
    let name = name.get(..=name.rfind('>')?)?.replace("(anonymous namespace)::", "");
    let is_a_name = name.chars().all(|c| c.is_alphanumeric() || " _:<>,*&()[]+-.".contains(c));
    is_a_name.then(|| format!("__attribute__((device, used)) void *{POINTER} = (void *)&{name};\n"))
}

/// The symbol of the kernel that [`declaration`] named, however the name was spelt.
pub fn symbol(object: &Object) -> Option<String> {
    let entry = *object.stored_pointers().ok()?.get(&object.symbol(POINTER)?.address)?;
    Some(object.kernels().iter().find(|kernel| kernel.entry_address() == entry)?.name.clone())
}
