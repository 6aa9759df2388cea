//! Renders jobs on several threads into one ordered writer, which is the calling thread.
//!
//! Job n goes to worker n mod N, and the writer visits the workers in the same turn. Every channel is short, so memory
//! does not grow with the input.

use std::io;

use crossbeam_channel::{Receiver, Sender, bounded};
use hiprun_decoder::{Batch, Problem, Record};

use super::Style;
use super::chunk::{Chunk, Renderer, Writer};

/// More would wait for the one writer, and only add memory.
const MAX_WORKERS: usize = 16;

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
        render(&job, &mut renderer, &mut |chunk| writer.write(chunk))?;
    }
    let mut jobs = jobs.peekable();
    if jobs.peek().is_none() {
        return Ok(());
    }
    std::thread::scope(|scope| {
        let (give_back, spare) = bounded(4 * MAX_WORKERS);
        let workers = (0..threads.min(MAX_WORKERS)).map(|_| {
            let (assign, assigned) = bounded(2);
            let (deliver, delivered) = bounded(4);
            let spare = spare.clone();
            std::thread::Builder::new()
                .spawn_scoped(scope, move || work(&assigned, style, &deliver, &spare))?;
            Ok((assign, delivered))
        });
        let (assign, delivered): (Vec<_>, Vec<_>) = workers.collect::<io::Result<_>>()?;
        // A worker hangs up only after the writer has, which then tells why.
        let feed = move || {
            jobs.zip(assign.iter().cycle()).try_for_each(|(job, worker)| worker.send(job)).ok();
        };
        std::thread::Builder::new().spawn_scoped(scope, feed)?;
        write_in_turn(&delivered, writer, &give_back)
    })
}

fn render(
    job: &impl Job,
    renderer: &mut Renderer<'_>,
    hand_on: &mut impl FnMut(&mut Chunk) -> io::Result<()>,
) -> io::Result<()> {
    match job.as_batch() {
        Some(batch) => renderer.add_batch(batch, hand_on)?,
        None => job.records().try_for_each(|record| renderer.add(record, hand_on))?,
    }
    hand_on(&mut renderer.chunk)
}

/// Delivers the chunks of each job, and `None` after its last.
fn work(
    jobs: &Receiver<impl Job>,
    style: Style<'_>,
    deliver: &Sender<Option<Chunk>>,
    spare: &Receiver<Chunk>,
) -> io::Result<()> {
    let send =
        |message| deliver.send(message).map_err(|_| io::Error::from(io::ErrorKind::BrokenPipe));
    let mut renderer = Renderer::new(style);
    for job in jobs {
        render(&job, &mut renderer, &mut |chunk| {
            send(Some(std::mem::replace(chunk, spare.try_recv().unwrap_or_default())))
        })?;
        send(None)?;
    }
    Ok(())
}

fn write_in_turn(
    workers: &[Receiver<Option<Chunk>>],
    writer: &mut Writer,
    give_back: &Sender<Chunk>,
) -> io::Result<()> {
    for worker in workers.iter().cycle() {
        loop {
            let Ok(message) = worker.recv() else {
                return Ok(());
            };
            let Some(mut chunk) = message else { break };
            writer.write(&mut chunk)?;
            give_back.try_send(chunk).ok();
        }
    }
    Ok(())
}
