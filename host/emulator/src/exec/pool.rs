//! Host threads that outlive a launch. There are as many as were ever needed at once.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::memory::lock;

type Job<'a> = &'a (dyn Fn() + Sync);

/// Its threads end when it is dropped.
#[derive(Default)]
pub(super) struct Pool(Mutex<Option<Arc<Threads>>>);

struct Threads {
    /// A forked child has none of its parent's threads.
    process: u32,
    queue: Mutex<Queue>,
    has_work: Condvar,
}

#[derive(Default)]
struct Queue {
    jobs: VecDeque<(Job<'static>, Arc<Crew>)>,
    /// The threads that have no job, and for which none is queued.
    free: usize,
    is_closed: bool,
}

/// The threads that run one job.
#[derive(Default)]
pub(super) struct Crew {
    progress: Mutex<Progress>,
    has_ended: Condvar,
}

#[derive(Default)]
struct Progress {
    hired: usize,
    ended: usize,
    panic: Option<Box<dyn Any + Send>>,
}

impl Crew {
    /// The system had no thread to give, or none was asked for.
    pub fn is_empty(&self) -> bool {
        lock(&self.progress).hired == 0
    }

    pub fn ends_within(&self, limit: Duration) -> bool {
        let is_running = |progress: &mut Progress| progress.ended < progress.hired;
        let waited = self.has_ended.wait_timeout_while(lock(&self.progress), limit, is_running);
        !waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }
}

/// Waits for a crew, also while a panic unwinds.
struct Join<'a>(&'a Crew);

impl Drop for Join<'_> {
    fn drop(&mut self) {
        let is_running = |progress: &mut Progress| progress.ended < progress.hired;
        drop(self.0.has_ended.wait_while(lock(&self.0.progress), is_running));
    }
}

impl Pool {
    /// Runs `job` on up to `count` threads and `meanwhile` on this one, and waits for all of them.
    pub fn share(&self, count: usize, job: Job<'_>, meanwhile: impl FnOnce(&Crew)) {
        let crew = Arc::new(Crew::default());
        let join = Join(&crew);
        // SAFETY: only the lifetime changes. A thread is done with the job before it counts itself
        // as ended, and `join` keeps this function from returning or unwinding before all have.
        let job = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
        let threads = self.threads();
        for _ in 0..count {
            if !threads.hire(job, &crew) {
                break;
            }
        }
        meanwhile(&crew);
        drop(join);
        let panic = lock(&crew.progress).panic.take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }

    fn threads(&self) -> Arc<Threads> {
        let process = std::process::id();
        let mut threads = lock(&self.0);
        threads.take_if(|threads| threads.process != process);
        let new =
            || Arc::new(Threads { process, queue: Mutex::default(), has_work: Condvar::new() });
        threads.get_or_insert_with(new).clone()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let threads = self.threads();
        lock(&threads.queue).is_closed = true;
        threads.has_work.notify_all();
    }
}

impl Threads {
    /// Fails if the system has no more threads to give.
    fn hire(self: &Arc<Self>, job: Job<'static>, crew: &Arc<Crew>) -> bool {
        let mut queue = lock(&self.queue);
        if queue.free > 0 {
            queue.free -= 1;
        } else {
            let threads = self.clone();
            let builder = std::thread::Builder::new().name("hiprun-worker".to_owned());
            if builder.spawn(move || threads.serve()).is_err() {
                return false;
            }
        }
        lock(&crew.progress).hired += 1;
        queue.jobs.push_back((job, crew.clone()));
        drop(queue);
        self.has_work.notify_one();
        true
    }

    fn serve(&self) {
        while let Some((job, crew)) = self.next_job() {
            let result = catch_unwind(AssertUnwindSafe(job));
            // First, so that the launch that follows this one finds the thread free.
            lock(&self.queue).free += 1;
            let mut progress = lock(&crew.progress);
            progress.ended += 1;
            progress.panic = progress.panic.take().or(result.err());
            drop(progress);
            crew.has_ended.notify_all();
        }
    }

    fn next_job(&self) -> Option<(Job<'static>, Arc<Crew>)> {
        let is_idle = |queue: &mut Queue| queue.jobs.is_empty() && !queue.is_closed;
        let queue = self.has_work.wait_while(lock(&self.queue), is_idle);
        queue.unwrap_or_else(PoisonError::into_inner).jobs.pop_front()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn the_same_threads_run_one_job_after_another() {
        let pool = Pool::default();
        let ids = Mutex::new(HashSet::new());
        let all_at_once = Barrier::new(3);
        let job = || {
            all_at_once.wait();
            lock(&ids).insert(std::thread::current().id());
        };
        for _ in 0..20 {
            pool.share(3, &job, |_| ());
        }
        assert_eq!(lock(&ids).len(), 3);
    }

    #[test]
    fn a_panic_reaches_the_caller_and_leaves_the_pool_usable() {
        let pool = Pool::default();
        let share = || pool.share(2, &|| resume_unwind(Box::new(7)), |_| ());
        let panic = catch_unwind(AssertUnwindSafe(share)).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&7));
        let runs = Mutex::new(0);
        pool.share(2, &|| *lock(&runs) += 1, |_| ());
        assert_eq!(*lock(&runs), 2);
    }
}
