//! The types of global variables, from full debug information.

use gimli::{AttributeValue, DebuggingInformationEntry, Unit};

use crate::object::DwarfReader;
use crate::source::dwarf;
use crate::{Object, Scalar, Symbol};

type Entry = DebuggingInformationEntry<DwarfReader>;

/// Qualifiers, typedefs and arrays nest less deeply than this, unless the file is damaged.
const MAX_DEPTH: usize = 32;

impl Object {
    /// The element type and extents of a variable that is a number or an array of numbers, if `-g` recorded them.
    pub fn variable_type(&self, symbol: &Symbol) -> Option<(Scalar, Vec<u64>)> {
        let dwarf = dwarf(self.bytes())?;
        let mut headers = dwarf.units();
        while let Some(header) = headers.next().ok()? {
            let unit = dwarf.unit(header).ok()?;
            let mut entries = unit.entries();
            while let Some(entry) = entries.next_dfs().ok()? {
                // Variables of functions lie deeper, and have no symbol of their plain name.
                let linked = entry.attr_value(gimli::DW_AT_linkage_name);
                let name = linked
                    .or_else(|| entry.attr_value(gimli::DW_AT_name).filter(|_| entry.depth() == 1));
                let is_wanted = entry.tag() == gimli::DW_TAG_variable
                    && name
                        .and_then(|name| dwarf.attr_string(&unit, name).ok())
                        .is_some_and(|name| *name == *symbol.variable_name().as_bytes());
                if is_wanted {
                    return type_of(&unit, entry.clone());
                }
            }
        }
        None
    }
}

fn type_of(unit: &Unit<DwarfReader>, mut entry: Entry) -> Option<(Scalar, Vec<u64>)> {
    let mut extents = Vec::new();
    for _ in 0..MAX_DEPTH {
        let AttributeValue::UnitRef(offset) = entry.attr_value(gimli::DW_AT_type)? else {
            return None;
        };
        entry = unit.entry(offset).ok()?;
        match entry.tag() {
            gimli::DW_TAG_base_type => return Some((scalar(&entry)?, extents)),
            gimli::DW_TAG_pointer_type => return Some((Scalar::U64, extents)),
            gimli::DW_TAG_array_type => {
                let mut tree = unit.entries_tree(Some(offset)).ok()?;
                let mut ranges = tree.root().ok()?.children();
                while let Some(range) = ranges.next().ok()? {
                    extents.push(range.entry().attr_value(gimli::DW_AT_count)?.udata_value()?);
                }
            }
            _ => {}
        }
    }
    None
}

fn scalar(entry: &Entry) -> Option<Scalar> {
    use Scalar::{Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
    let AttributeValue::Encoding(encoding) = entry.attr_value(gimli::DW_AT_encoding)? else {
        return None;
    };
    let candidates: &[Scalar] = match encoding {
        gimli::DW_ATE_boolean => &[Bool],
        // Two bytes could be either of the narrow formats.
        gimli::DW_ATE_float => &[F32, F64],
        gimli::DW_ATE_signed | gimli::DW_ATE_signed_char => &[I8, I16, I32, I64],
        gimli::DW_ATE_unsigned | gimli::DW_ATE_unsigned_char => &[U8, U16, U32, U64],
        _ => &[],
    };
    let size = entry.attr_value(gimli::DW_AT_byte_size)?.udata_value()?;
    candidates.iter().copied().find(|scalar| u64::from(scalar.size()) == size)
}
