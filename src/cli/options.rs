//! The flags that every command takes.

use std::num::NonZeroUsize;

use mirrorcheck::geometry::Selection;

use super::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// euclidean, entropy, polynomial:Q, burg or pnorm:P
    #[arg(long, global = true)]
    pub geometry: Option<String>,
    /// free, orthant, box:LO:HI, simplex, simplices:ROWS, ball:R or l1ball:R
    #[arg(long, global = true)]
    pub domain: Option<String>,
    /// none, l1:W or elastic:W1:W2
    #[arg(long, global = true)]
    pub reg: Option<String>,
    /// The dimension
    #[arg(long, global = true, value_name = "N")]
    pub dim: Option<NonZeroUsize>,
    /// The seed of all random choices; a seed gives the same result on any number of threads
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// The number of threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
}

impl Common {
    pub fn selection(&self) -> Selection {
        Selection {
            geometry: self.geometry.clone(),
            domain: self.domain.clone(),
            regulariser: self.reg.clone(),
        }
    }

    pub fn start_threads(&self) -> Result<()> {
        if let Some(threads) = self.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
        }
        Ok(())
    }
}
