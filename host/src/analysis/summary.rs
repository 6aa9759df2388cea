//! What `inspect` says of an object. The fields are the keys of `--json`, so none is ever removed.

use hiprun_decoder::Table;
use hiprun_decoder::internal::{Dialect, TableExt};
use hiprun_object::{Hidden, Kernel, KernelKind, Limit, Object, Parameter};
use serde::Serialize;

use super::calls::CallGraph;
use super::{Checker, Picked, label};

#[derive(Serialize)]
pub struct ObjectSummary {
    #[serde(skip)]
    pub label: String,
    target: String,
    unit: usize,
    pub version: u32,
    pub line_tables: bool,
    #[serde(serialize_with = "as_text")]
    pub formats: Vec<Vec<u8>>,
    pub kernels: Vec<KernelSummary>,
    /// For `check --baseline`.
    findings: Vec<String>,
}

#[derive(Serialize)]
pub struct KernelSummary {
    pub name: String,
    pub signature: String,
    pub kind: &'static str,
    pub args: Vec<ArgumentSummary>,
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    pub scratch: u32,
    pub dynamic_stack: bool,
    pub dynamic_stack_causes: Vec<String>,
    pub occupancy: u32,
    pub max_occupancy: u32,
    pub occupancy_limit: Option<&'static str>,
    pub sgpr_spills: u32,
    pub vgpr_spills: u32,
    pub lds: u32,
    pub wave: u32,
    pub max_block: u32,
    pub required_block: Option<[u32; 3]>,
    pub max_grid: [Option<u32>; 3],
    pub printf: Option<&'static str>,
}

#[derive(Serialize)]
pub struct ArgumentSummary {
    #[serde(skip)]
    pub declaration: String,
    name: Option<String>,
    r#type: Option<String>,
    kind: String,
    pub offset: u32,
    pub size: u32,
}

fn as_text<S: serde::Serializer>(formats: &[Vec<u8>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(formats.iter().map(|format| String::from_utf8_lossy(format)))
}

impl ObjectSummary {
    /// `with_causes` also reads the code of each kernel that has a dynamic stack.
    pub fn new(picked: &Picked, with_causes: bool) -> Self {
        let object = picked.object;
        let table = Table::parse(object.printf_entries());
        let mut graph = CallGraph::new(object);
        let kernels = picked.kernels.iter().map(|kernel| {
            let causes = if with_causes { graph.dynamic_stack_causes(kernel) } else { Vec::new() };
            KernelSummary::new(object, kernel, &table, causes)
        });
        Self {
            label: label(object.target(), picked.unit),
            target: object.target().to_string(),
            unit: picked.unit.unwrap_or(0),
            version: object.version(),
            line_tables: object.has_line_tables(),
            formats: table.formats().map(|format| format.text().to_vec()).collect(),
            kernels: kernels.collect(),
            findings: Vec::new(),
        }
    }

    /// Adds what `check` finds, for which all of the code is read.
    #[must_use]
    pub fn with_findings(self, picked: &Picked) -> Self {
        Self { findings: Checker::identities(picked), ..self }
    }
}

impl KernelSummary {
    fn new(
        object: &Object,
        kernel: &Kernel,
        table: &Table,
        dynamic_stack_causes: Vec<String>,
    ) -> Self {
        let occupancy = kernel.occupancy(object.target());
        let declaration = kernel.declaration();
        let has = |slot| kernel.hidden_offset(slot).is_some();
        Self {
            name: kernel.name.clone(),
            signature: declaration.to_string(),
            kind: match kernel.kind {
                KernelKind::Normal => "normal",
                KernelKind::Init => "init",
                KernelKind::Fini => "fini",
            },
            args: declaration.parameters.into_iter().map(ArgumentSummary::new).collect(),
            sgprs: kernel.sgprs,
            vgprs: kernel.vgprs,
            agprs: kernel.agprs.unwrap_or(0),
            scratch: kernel.descriptor.private_size,
            dynamic_stack: kernel.descriptor.dynamic_stack,
            dynamic_stack_causes,
            occupancy: occupancy.waves,
            max_occupancy: occupancy.max_waves,
            occupancy_limit: occupancy.limit.map(|limit| match limit {
                Limit::Vgprs => "vgprs",
                Limit::Sgprs => "sgprs",
                Limit::Lds => "lds",
                Limit::BlockSize => "block",
                Limit::Attribute => "waves_per_eu",
            }),
            sgpr_spills: kernel.sgpr_spills,
            vgpr_spills: kernel.vgpr_spills,
            lds: kernel.descriptor.lds_size,
            wave: kernel.wave_size,
            max_block: kernel.max_block,
            required_block: kernel.required_block,
            max_grid: kernel.max_grid,
            printf: match (
                has(Hidden::PrintfBuffer),
                table.dialect() == Dialect::OpenCl,
                has(Hidden::HostcallBuffer),
            ) {
                (false, _, false) => None,
                (false, _, true) => Some("hostcall"),
                (true, false, false) => Some("buffered"),
                (true, false, true) => Some("buffered+hostcall"),
                (true, true, false) => Some("opencl"),
                (true, true, true) => Some("opencl+hostcall"),
            },
        }
    }
}

impl ArgumentSummary {
    fn new(parameter: Parameter) -> Self {
        let argument = parameter.argument;
        Self {
            declaration: parameter.to_string(),
            name: argument.name.clone(),
            r#type: parameter.type_name,
            kind: argument.kind.name().to_owned(),
            offset: argument.offset,
            size: argument.size,
        }
    }
}
