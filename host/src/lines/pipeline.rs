//! Renders jobs on several threads. One of them is the calling thread, which also writes all the chunks, in order.
//!
//! A thread takes the next job from the input itself, so that the bytes which it reads are in its own cache, and leaves
//! its number in a list. Before the calling thread writes a chunk of its own, it writes those of the helpers that the
//! list names. Every channel is short, so memory does not grow with the input.
//!
//! While the input stalls, so does the calling thread, and the helpers' last few chunks wait with it.

use std::io;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};

use hiprun_decoder::{Batch, Problem, Record};

use super::Style;
use super::chunk::{Chunk, Renderer, Writer};
use crate::lock;

/// More would wait for the one writer, and only add memory.
const MAX_THREADS: usize = 16;
/// How many chunks a helper may have waiting to be written.
const CHUNKS_AHEAD: usize = 4;

/// Some records in a row.
pub trait Job: Send {
    fn records(&self) -> impl Iterator<Item = Result<Record<'_>, Problem>>;

    /// The batch, if the records are all of one and in its order.
    fn as_batch(&self) -> Option<&Batch<'_>> {
        None
    }
}

impl Job for Batch<'_> {
    fn records(&self) -> impl Iterator<Item = Result<Record<'_>, Problem>> {
        Batch::records(self)
    }

    fn as_batch(&self) -> Option<&Batch<'_>> {
        Some(self)
    }
}

struct Queue<I> {
    jobs: I,
    /// The helper of each job that was taken since the calling thread's last.
    takers: Vec<usize>,
}

impl<I: Iterator> Queue<I> {
    fn take_as_helper(&mut self, number: usize) -> Option<I::Item> {
        self.jobs.next().inspect(|_| self.takers.push(number))
    }

    /// The next job, and the helpers of those before it.
    fn take_as_writer(&mut self) -> (Option<I::Item>, Vec<usize>) {
        (self.jobs.next(), std::mem::take(&mut self.takers))
    }
}

/// Whether a chunk is the last of its job.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Early,
    Last,
}

/// The writer's ends of a helper's channels.
struct Helper {
    delivered: Receiver<(Chunk, Part)>,
    give_back: Sender<Chunk>,
}

impl Helper {
    /// Writes the chunks of its next job.
    fn write_job(&self, writer: &mut Writer) -> io::Result<()> {
        // A helper hangs up in a job only by a panic, which the scope passes on.
        for (mut chunk, part) in &self.delivered {
            writer.write(&mut chunk)?;
            self.give_back.send(chunk).ok();
            if part == Part::Last {
                break;
            }
        }
        Ok(())
    }
}

pub fn run(
    jobs: impl Iterator<Item = impl Job> + Send,
    style: Style<'_>,
    threads: usize,
    writer: &mut Writer,
) -> io::Result<()> {
    let mut jobs = jobs.fuse();
    let mut renderer = Renderer::new(style);
    // Most output is one batch, which is not worth a thread.
    for job in jobs.by_ref().take(if threads > 1 { 1 } else { usize::MAX }) {
        render(&job, &mut renderer, |chunk, _| writer.write(chunk))?;
    }
    let mut jobs = jobs.peekable();
    if jobs.peek().is_none() {
        return Ok(());
    }
    let queue = &Mutex::new(Queue { jobs, takers: Vec::new() });
    std::thread::scope(|scope| {
        let start = |number| {
            let (deliver, delivered) = sync_channel(CHUNKS_AHEAD);
            let (give_back, spare) = channel();
            let jobs = std::iter::from_fn(move || lock(queue).take_as_helper(number));
            std::thread::Builder::new()
                .spawn_scoped(scope, move || help(jobs, style, &deliver, &spare))?;
            Ok(Helper { delivered, give_back })
        };
        let helpers: Vec<_> =
            (0..threads.min(MAX_THREADS) - 1).map(start).collect::<io::Result<_>>()?;
        loop {
            let (next, mut takers) = lock(queue).take_as_writer();
            let mut write_earlier = |writer: &mut Writer| {
                takers.drain(..).try_for_each(|taker| helpers[taker].write_job(writer))
            };
            let Some(job) = next else { return write_earlier(writer) };
            render(&job, &mut renderer, |chunk, _| {
                write_earlier(writer)?;
                writer.write(chunk)
            })?;
        }
    })
}

/// `hand_on` must take the chunk and leave an empty one.
fn render(
    job: &impl Job,
    renderer: &mut Renderer<'_>,
    mut hand_on: impl FnMut(&mut Chunk, Part) -> io::Result<()>,
) -> io::Result<()> {
    let mut hand_on_early = |chunk: &mut Chunk| hand_on(chunk, Part::Early);
    match job.as_batch() {
        Some(batch) => renderer.add_batch(batch, &mut hand_on_early)?,
        None => job.records().try_for_each(|record| renderer.add(record, &mut hand_on_early))?,
    }
    hand_on(&mut renderer.chunk, Part::Last)
}

/// Fails only once the writer has hung up, which then tells why.
fn help(
    mut jobs: impl Iterator<Item = impl Job>,
    style: Style<'_>,
    deliver: &SyncSender<(Chunk, Part)>,
    spare: &Receiver<Chunk>,
) -> io::Result<()> {
    let mut renderer = Renderer::new(style);
    jobs.try_for_each(|job| {
        render(&job, &mut renderer, |chunk, part| {
            let full = std::mem::replace(chunk, spare.try_recv().unwrap_or_default());
            deliver.send((full, part)).map_err(|_| io::ErrorKind::BrokenPipe.into())
        })
    })
}
