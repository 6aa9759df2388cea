//! Where host programs, libraries and object files keep their device code.

use std::ops::Range;

use object::read::elf::SectionHeader;
use object::{LittleEndian as LE, Object as _, ObjectSection};

use crate::bundle::Fields;
use crate::error::slice;
use crate::kpack::Reference;
use crate::{Error, Foreign, Result, elf};

/// What starts one of LLVM's offload binaries, which OpenMP uses in place of a bundle.
pub(crate) const OFFLOAD_MAGIC: &[u8] = &[0x10, 0xff, 0x10, 0xad];

/// A part of a host file.
pub(crate) enum DeviceCode {
    Bundles(Range<usize>),
    OffloadBinaries(Range<usize>),
}

/// A section's name, and the offset and size of its bytes.
type Section<'a> = (&'a [u8], Option<(u64, u64)>);

pub(crate) fn in_elf(file: &[u8]) -> Result<DeviceCode> {
    let table = elf::sections(file)?;
    let sections = table.iter().filter_map(|section| {
        Some((table.section_name(LE, section).ok()?, section.file_range(LE)))
    });
    among(file, &sections.collect::<Vec<_>>())
}

/// In a Windows program or DLL.
pub(crate) fn in_pe(file: &[u8]) -> Result<DeviceCode> {
    let parsed = object::read::pe::PeFile64::parse(file).map_err(|_| Foreign::OtherWindowsFile)?;
    among(file, &parsed.sections().filter_map(|section| describe(&section)).collect::<Vec<_>>())
}

/// In a Windows object file.
pub(crate) fn in_coff(file: &[u8]) -> Result<DeviceCode> {
    let parsed = <object::read::coff::CoffFile>::parse(file).map_err(|_| Foreign::Unknown)?;
    among(file, &parsed.sections().filter_map(|section| describe(&section)).collect::<Vec<_>>())
}

fn describe<'a>(section: &impl ObjectSection<'a>) -> Option<Section<'a>> {
    Some((section.name_bytes().ok()?, section.file_range()))
}

fn among(file: &[u8], sections: &[Section<'_>]) -> Result<DeviceCode> {
    // A linked Windows file keeps eight characters of a name.
    let named = |names: &[&str]| {
        sections.iter().find(|section| names.iter().any(|name| name.as_bytes() == section.0))
    };
    let range = |section: &Section<'_>| {
        let (offset, size) =
            section.1.filter(|range| range.1 != 0).ok_or(Foreign::ExternalDeviceCode)?;
        slice(file, offset, size, "the section of device code")?;
        Ok::<_, Error>(offset as usize..(offset + size) as usize)
    };
    if let Some(section) = named(&[".rocm_kpack_ref", ".kpackrf"]) {
        let reference = Reference::parse(&file[range(section)?]);
        return Err(reference.map_or(Foreign::ExternalDeviceCode.into(), Error::InArchives));
    }
    if let Some(section) = named(&[".hip_fatbin", ".hip_fat"]) {
        return Ok(DeviceCode::Bundles(range(section)?));
    }
    if let Some(section) = named(&[".llvm.offloading"]) {
        return Ok(DeviceCode::OffloadBinaries(range(section)?));
    }
    let foreign = sections.iter().find_map(|&(name, _)| match name {
        _ if name.starts_with(b"__CLANG_OFFLOAD_BUNDLE__") => Some(Foreign::RelocatableDeviceCode),
        b".nv_fatbin" | b".nv_fatb" | b".nv.info" => Some(Foreign::Cuda),
        _ => None,
    });
    Err(foreign.unwrap_or(Foreign::HostOnly).into())
}

/// Where the images are of the offload binaries that lie in a row from `start` to the end of `file`.
pub(crate) fn offload_images(file: &[u8], mut start: usize) -> Result<Vec<Range<usize>>> {
    const WHAT: &str = "an offload binary";
    /// An entry's kinds, flags and strings come before the offset and size of its image.
    const BEFORE_IMAGE: u64 = 24;

    let mut images = Vec::new();
    while let Some(padding) = file[start..].iter().position(|&byte| byte != 0) {
        start += padding;
        let damaged =
            |problem| Error::Damaged { what: "offload binary", offset: start as u64, problem };
        let mut header = Fields::new(file, start as u64, WHAT);
        if header.take(4)? != OFFLOAD_MAGIC {
            return Err(damaged("it does not start as one"));
        }
        let version = header.number(4)?;
        let binary = slice(file, start as u64, header.number(8)?, WHAT)?;
        let mut entries = Fields::new(binary, header.number(8)?, WHAT);
        let count = match version {
            1 => 1,
            2 => header.number(8)?,
            _ => {
                return Err(Error::NotRead(format!(
                    "version {version} of LLVM's offload binaries"
                )));
            }
        };
        let mut room = binary.len();
        for _ in 0..count {
            entries.take(BEFORE_IMAGE)?;
            let offset = entries.number(8)?;
            let size = slice(binary, offset, entries.number(8)?, WHAT)?.len();
            room = room.checked_sub(size).ok_or_else(|| damaged("its images overlap"))?;
            images.push(start + offset as usize..start + offset as usize + size);
        }
        start += binary.len().max(OFFLOAD_MAGIC.len());
    }
    Ok(images)
}
