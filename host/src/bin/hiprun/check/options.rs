//! The options that describe a launch to check.

use hiprun::internal::syntax::values;

use crate::devices::Choice;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "A launch to check")]
pub struct LaunchOptions {
    /// Blocks in the grid
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::dimensions)]
    pub grid: Option<[u32; 3]>,
    /// Threads in a block
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::dimensions)]
    pub block: Option<[u32; 3]>,
    /// Dynamic LDS for each block
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    pub shared: Option<u64>,
    /// Check only the objects that this device would load, and against its limits
    #[arg(long, value_name = "auto|emu|hip[:N]")]
    pub device: Option<Choice>,
}
