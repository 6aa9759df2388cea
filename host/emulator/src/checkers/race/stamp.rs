//! The record of one access, and which kinds of access can race at all.

use crate::checkers::log::Site;
use crate::error::Access;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Read,
    /// Atomic or volatile.
    MarkedRead,
    Store,
    /// A store that may be setting a flag, where such a store has no mark.
    Signal,
    MarkedStore,
    /// An atomic that computes from the old value, or a compare-and-swap that stands for one.
    Update,
    /// An exchange or a compare-and-swap, as locks use them.
    Swap,
}

impl Role {
    const ALL: [Self; 7] = [
        Self::Read,
        Self::MarkedRead,
        Self::Store,
        Self::Signal,
        Self::MarkedStore,
        Self::Update,
        Self::Swap,
    ];

    pub fn is_marked(self) -> bool {
        !matches!(self, Self::Read | Self::Store | Self::Signal)
    }

    pub fn access(self) -> Access {
        match self {
            Self::Read | Self::MarkedRead => Access::Read,
            Self::Store | Self::Signal | Self::MarkedStore => Access::Write,
            Self::Update | Self::Swap => Access::Atomic,
        }
    }
}

/// The default is no access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Stamp {
    /// Counted from 1 through the whole launch.
    pub wave: u32,
    /// By that wave's clock.
    pub time: u32,
    /// From the top: the site, whether it is narrower than a word, the role, and the lane.
    detail: u32,
}

impl Stamp {
    pub fn new(wave: u32, time: u32, site: Site, bytes: u32, role: Role) -> Self {
        Self { wave, time, detail: site << 10 | u32::from(bytes < 4) << 9 | (role as u32) << 6 }
    }

    #[inline]
    pub fn in_lane(self, lane: usize) -> Self {
        Self { detail: self.detail & !63 | lane as u32, ..self }
    }

    #[inline]
    pub fn with_role(self, role: Role) -> Self {
        Self { detail: self.detail & !(7 << 6) | (role as u32) << 6, ..self }
    }

    #[inline]
    pub fn exists(self) -> bool {
        self.wave != 0
    }

    pub fn site(self) -> Site {
        self.detail >> 10
    }

    pub fn role(self) -> Role {
        Role::ALL[self.detail as usize >> 6 & 7]
    }

    pub fn lane(self) -> usize {
        self.detail as usize & 63
    }

    /// Whether the two need to be ordered, given that one of them writes. `hides_stores` says that
    /// an atomic store to their memory looks like a plain one.
    pub fn conflicts_with(self, other: Self, hides_stores: bool) -> bool {
        let (plain, rest) = if self.role().is_marked() { (other, self) } else { (self, other) };
        let is_narrow = plain.detail >> 9 & 1 != 0;
        match (plain.role(), rest.role()) {
            (role, _) if role.is_marked() => false,
            // An atomic on a byte is one on its whole word.
            (_, Role::Update | Role::Swap) if is_narrow => false,
            (Role::Store | Role::Signal, Role::MarkedRead) | (Role::Signal, Role::Swap) => {
                !hides_stores
            }
            _ => true,
        }
    }
}
