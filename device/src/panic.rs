//! The panic handler. A message with arguments is left out, as only `core::fmt` could make its text.

use core::panic::PanicInfo;

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    let (file, line, column) =
        info.location().map_or(("", 0, 0), |place| (place.file(), place.line(), place.column()));
    let (separator, message) = info.message().as_str().map_or(("", ""), |message| (": ", message));
    crate::eprintln!("kernel panicked at {file}:{line}:{column}{separator}{message}");
    crate::shim::__hiprun_trap()
}
