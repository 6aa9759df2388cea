//! Keeps one alarm for each kind and pair of sites. A site is an instruction with its callers.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use super::Actor;
use crate::error::Position;
use crate::inspection::{Alarm, AlarmKind};

/// Recursion would make endless sites, so only the innermost callers count.
const CALLERS: usize = 12;
/// Further sites are told apart by their instruction alone. The race checker has 22 bits for one.
const MOST_SITES: usize = 1 << 21;

pub(super) type Site = u32;

/// A thread at a site.
#[derive(Clone, Copy)]
pub(super) struct Witness {
    pub site: Site,
    pub block: u64,
    pub thread: u32,
}

type Key = (Discriminant<AlarmKind>, Site, Option<Site>);

#[derive(Default)]
pub(super) struct Log {
    /// Each site's instruction, and its entry in `chains`.
    sites: Vec<(u64, Option<u32>)>,
    site_numbers: FxHashMap<(u64, Option<u32>), Site>,
    chains: Vec<Vec<u64>>,
    chain_numbers: FxHashMap<Vec<u64>, u32>,
    last_chain: u32,
    /// One that was withdrawn leaves a gap.
    alarms: Vec<Option<Alarm>>,
    alarm_numbers: FxHashMap<Key, usize>,
}

impl Log {
    pub fn site(&mut self, actor: &Actor, pc: u64) -> Site {
        let callers = &actor.returns[actor.returns.len().saturating_sub(CALLERS)..];
        let has_chain = !callers.is_empty() && self.sites.len() < MOST_SITES;
        let site = (pc, has_chain.then(|| self.chain(callers)));
        self.site_numbers.get(&site).copied().unwrap_or_else(|| {
            let number = self.sites.len() as Site;
            self.sites.push(site);
            self.site_numbers.insert(site, number);
            number
        })
    }

    fn chain(&mut self, callers: &[u64]) -> u32 {
        if self.chains.get(self.last_chain as usize).is_none_or(|last| last != callers) {
            self.last_chain = self.chain_numbers.get(callers).copied().unwrap_or_else(|| {
                let number = self.chains.len() as u32;
                self.chains.push(callers.to_vec());
                self.chain_numbers.insert(callers.to_vec(), number);
                number
            });
        }
        self.last_chain
    }

    pub fn pc(&self, site: Site) -> u64 {
        self.sites[site as usize].0
    }

    /// The lowest of `lanes`, at `pc`.
    pub fn witness(&mut self, actor: &Actor, pc: u64, lanes: u64) -> Witness {
        let thread = actor.first_thread + lanes.trailing_zeros() % 64;
        Witness { site: self.site(actor, pc), block: actor.block, thread }
    }

    fn position(&self, witness: Witness) -> Position {
        let (pc, chain) = self.sites[witness.site as usize];
        let callers = chain.map_or(&[][..], |chain| &self.chains[chain as usize]);
        let calls = [pc].into_iter().chain(callers.iter().rev().copied()).collect();
        Position { block: witness.block, thread: witness.thread, calls, at_barrier: false }
    }

    /// Gives the alarm's number.
    pub fn raise(
        &mut self,
        kind: AlarmKind,
        place: Witness,
        earlier: Option<Witness>,
        count: u64,
    ) -> usize {
        let key = (discriminant(&kind), place.site, earlier.map(|earlier| earlier.site));
        let number = *self.alarm_numbers.entry(key).or_insert(self.alarms.len());
        if let Some(known) = self.alarms.get_mut(number) {
            known.iter_mut().for_each(|known| known.count += count);
        } else {
            let place = self.position(place);
            let earlier = earlier.map(|earlier| self.position(earlier));
            self.alarms.push(Some(Alarm { kind, place, earlier, count: count.max(1) }));
        }
        number
    }

    pub fn withdraw(&mut self, number: usize) {
        self.alarms[number] = None;
    }

    pub fn into_alarms(self) -> Vec<Alarm> {
        self.alarms.into_iter().flatten().collect()
    }
}
