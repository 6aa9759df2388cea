//! Writing a plain offload bundle, as clang does for several targets.

use std::io::{self, Write};

use crate::Target;
use crate::bundle::PLAIN_MAGIC;

/// Clang's tools expect an empty entry for the host.
const HOST: &str = "host-x86_64-unknown-linux-gnu-";
const PAYLOAD_ALIGNMENT: usize = 4096;

/// Writes one bundle that holds each ELF under its target.
pub fn write_bundle(objects: &[(Target, Vec<u8>)], out: &mut dyn Write) -> io::Result<()> {
    let devices = objects
        .iter()
        .map(|(target, elf)| (format!("hipv4-amdgcn-amd-amdhsa--{target}"), elf.as_slice()));
    let entries: Vec<(String, &[u8])> =
        [(HOST.to_owned(), [].as_slice())].into_iter().chain(devices).collect();
    let word = |number: usize| (number as u64).to_le_bytes();

    let mut index = [PLAIN_MAGIC, &word(entries.len())].concat();
    let index_size = index.len() + entries.iter().map(|(id, _)| 24 + id.len()).sum::<usize>();
    let mut payloads = Vec::new();
    for (id, payload) in &entries {
        let offset = (index_size + payloads.len()).next_multiple_of(PAYLOAD_ALIGNMENT);
        index.extend([offset, payload.len(), id.len()].map(word).as_flattened());
        index.extend(id.as_bytes());
        payloads.resize(offset - index_size, 0);
        payloads.extend(*payload);
    }
    out.write_all(&index)?;
    out.write_all(&payloads)
}
