//! One launch on its way to AMD's runtime.

use std::sync::Once;

use hiprun_object::Hidden;

use super::code::{self, Known};
use super::flight::{self, Stream, Work};
use super::{capture, fault, graphs, printing, stack};
use crate::abi::*;
use crate::state::launch::{Arguments, Shape};
use crate::state::saving::{self, Keep};
use crate::state::{process, report, turns};

pub type Pointers = In<In<u8>>;

/// Makes the program's call, with a pointer to each argument in place of its own if they are given.
pub type PassOn<'a> = &'a dyn Fn(Option<Pointers>) -> Status;

pub struct Request<'a> {
    pub key: Handle,
    pub shape: Shape,
    /// Nothing, if HIP is sure to refuse them.
    pub arguments: Option<Arguments<'a>>,
    pub stream: Stream,
}

/// Calls `pass_on` with `arguments`, and with the address of a printf `buffer` after them if there is one.
pub fn with_buffer(
    known: &Known,
    arguments: Option<&Arguments<'_>>,
    buffer: Option<Address>,
    pass_on: PassOn<'_>,
) -> Status {
    let Some(buffer) = buffer.map(u64::to_le_bytes) else { return pass_on(None) };
    let Some(packed) = packed(known, arguments) else { return hipErrorInvalidValue };
    let own = known.kernel().args.iter().map(|it| In::lend(&packed[it.offset as usize..]));
    pass_on(Some(In::lend(&Vec::from_iter(own.chain([In::lend(&buffer)])))))
}

fn packed(known: &Known, arguments: Option<&Arguments<'_>>) -> Option<Vec<u8>> {
    arguments?.copy_for(known.kernel()).ok()
}

pub fn launch(request: &Request<'_>, pass_on: PassOn<'_>) -> Status {
    try_launch(request, pass_on).unwrap_or_else(|status| status)
}

fn try_launch(request: &Request<'_>, pass_on: PassOn<'_>) -> Result<Status, Status> {
    fault::watch()?;
    let stream = request.stream;
    let Some(known) = code::kernel(request.key, stream.device) else {
        return Ok(launch_unknown(stream, pass_on));
    };
    let stack_limit = stack::provide(&known)?;
    remark_on_printing(&known);
    let arguments = request.arguments.as_ref();
    if graphs::is_recording(stream) {
        return Ok(with_buffer(&known, arguments, graphs::add_node(&known)?, pass_on));
    }

    let number = saving::count_launch();
    let keep = saving::wish(number, known.kernel());
    let turn = keep.map(|_| turns::alone()).or_else(turns::shared);
    if let Some((keep, turn)) = keep.zip(turn.as_ref())
        && let Some(packed) = packed(&known, arguments)
    {
        let device = format!("hip:{}", stream.device);
        let head = request.shape.head(
            number,
            known.kernel(),
            device,
            known.image.target.clone(),
            stack_limit,
        );
        capture::begin(keep, head, packed, &known, turn);
    }

    let wants_result = keep == Some(Keep::Always);
    let status = run(request, &known, number, wants_result, pass_on);
    match turn {
        _ if status != Ok(hipSuccess) => {
            drop(capture::take(number));
            saving::uncount_launch(number);
        }
        Some(turn) if wants_result => capture::finish(number, stream.device, &turn),
        _ => {}
    }
    status
}

fn run(
    request: &Request<'_>,
    known: &Known,
    number: u64,
    must_wait: bool,
    pass_on: PassOn<'_>,
) -> Result<Status, Status> {
    let stream = request.stream;
    let take_off = || flight::take_off(stream, Work::Launch(number, Some(known.clone())));
    if !known.takes_buffer() {
        return Ok(submit(stream, take_off(), must_wait, &|| pass_on(None)));
    }
    let mut listener = printing::take_listener(&known.image)?;
    let [grid, block] = request.shape.extents();
    let listening = printing::listen(&mut listener, known, grid, block)?;
    let buffer = Some(listener.address());
    let call = || with_buffer(known, request.arguments.as_ref(), buffer, pass_on);
    let status = printing::attend(vec![listening], || submit(stream, take_off(), true, &call));
    printing::give_back(&known.image, listener);
    Ok(status)
}

fn launch_unknown(stream: Stream, pass_on: PassOn<'_>) -> Status {
    static WARNING: Once = Once::new();

    if graphs::is_recording(stream) {
        return pass_on(None);
    }
    let number = saving::count_launch();
    let _turn = turns::shared();
    let ticket = flight::take_off(stream, Work::Launch(number, None));
    let status = submit(stream, ticket, false, &|| pass_on(None));
    if status != hipSuccess {
        saving::uncount_launch(number);
        return status;
    }
    WARNING.call_once(|| {
        report::warning(format_args!(
            "hiprun cannot read the code of launch {number}: its printf and stack are left to AMD's runtime, and it cannot be captured"
        ));
    });
    status
}

/// Makes the call for the work that has `ticket`, and waits for its end if it must.
pub fn submit(stream: Stream, ticket: u64, must_wait: bool, call: &dyn Fn() -> Status) -> Status {
    let status = call();
    if status != hipSuccess {
        // A launch that blocks may return its own kernel's fault, and any launch an earlier one's.
        let has_run = flight::launches_block() && is_lasting(stream);
        if !has_run {
            flight::cancel(stream, ticket);
        }
        // HIP gives this code to a block that is too large as well.
        if has_run || status != hipErrorLaunchFailure {
            fault::check(status);
        }
        return status;
    }
    if !must_wait && !flight::launches_block() {
        return status;
    }
    let wait = || amd!(hipStreamSynchronize(stream.handle));
    fault::check_wait(flight::await_all(|other| *other == stream, wait))
}

/// Whether `stream` is in error, as it is after a fault and not after a refusal.
fn is_lasting(stream: Stream) -> bool {
    let query = || amd!(hipStreamQuery(stream.handle));
    ![hipSuccess, hipErrorNotReady].contains(&super::amd::aside(stream.device, query))
}

/// Says once if options are given that cannot apply to what a kernel prints.
fn remark_on_printing(known: &Known) {
    static UNEDITED: Once = Once::new();
    static HOSTCALL: Once = Once::new();

    let kernel = known.kernel();
    let session = process::session();
    let has_options = session.dump.is_some()
        || session.report.is_some()
        || session.printf_buffer.is_some()
        || !session.matches.is_empty();
    if code::prints(kernel) && !known.takes_buffer() {
        UNEDITED.call_once(|| {
            report::warning(format_args!(
                "AMD's runtime prints for `{}`, and drops what exceeds 4 MiB: hiprun cannot take over \
                 code that has constructors or destructors which may print, or whose metadata it cannot edit",
                kernel.plain_name()
            ));
        });
    } else if has_options
        && !code::prints(kernel)
        && kernel.hidden_offset(Hidden::HostcallBuffer).is_some()
    {
        HOSTCALL.call_once(|| {
            report::warning(format_args!(
                "`{}` uses hostcall, which AMD's runtime serves, so hiprun does not see what it prints\n\
                 for `--dump`, `--report`, `--match` and `--printf-buffer`, compile with -mprintf-kind=buffered",
                kernel.plain_name()
            ));
        });
    }
}
