//! `--memory`.

use scivia_gen::parse_count;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::Failure;

#[derive(clap::Args, Debug)]
pub struct MemoryArgs {
    /// Refuse a run that would need more than this, such as 4GiB [default: what the machine has free]
    #[arg(long, value_name = "BYTES", value_parser = parse_count)]
    memory: Option<u64>,
}

impl MemoryArgs {
    pub fn limit(&self) -> u64 {
        self.memory.unwrap_or_else(|| {
            let memory =
                RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
            let system = System::new_with_specifics(memory);
            let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
            system.available_memory().min(container)
        })
    }

    pub fn check(&self, needed: u64) -> Result<(), Failure> {
        let limit = self.limit();
        if needed <= limit {
            return Ok(());
        }
        let [needed, limit] = [needed, limit].map(indicatif::HumanBytes);
        let whose =
            if self.memory.is_some() { "--memory allows" } else { "this machine has free only" };
        Err(Failure::bad_input(format!(
            "the run would need about {needed} of memory, and {whose} {limit}; \
             use fewer nodes, peers or bytes, or allow more with --memory"
        )))
    }
}
