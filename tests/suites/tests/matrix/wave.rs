//! Runs pieces of assembly on registers of our choosing, and gives back what became of them.

use std::fmt::Write as _;

use hiprun_suites::*;

/// The registers that a piece may use: `v0` to `v63`, and from here `a0` to `a63`.
pub const FIRST_AGPR: usize = 64;
pub const REGISTERS: usize = 128;

#[derive(Clone, Copy)]
pub struct Gpu {
    pub target: &'static str,
    pub lanes: usize,
}

impl Gpu {
    pub const fn new(target: &'static str, lanes: usize) -> Self {
        Self { target, lanes }
    }

    pub fn is_cdna(self) -> bool {
        self.target.starts_with("gfx9")
    }

    pub fn is_gfx11(self) -> bool {
        self.target.starts_with("gfx11")
    }

    pub fn is_gfx12(self) -> bool {
        self.target.starts_with("gfx12")
    }
}

impl std::fmt::Display for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} with {} lanes", self.target, self.lanes)
    }
}

/// Each lane's registers.
#[derive(Clone, PartialEq)]
pub struct Wave(pub Vec<[u32; REGISTERS]>);

impl Wave {
    pub fn random(gpu: Gpu, random: &mut Rng) -> Self {
        Self((0..gpu.lanes).map(|_| std::array::from_fn(|_| random.u32(..))).collect())
    }

    /// Element `slot` of `bits` bits, in the registers from `first` on.
    pub fn get(&self, lane: usize, first: usize, slot: usize, bits: usize) -> u64 {
        let start = 32 * first + slot * bits;
        let words = self.0[lane][start / 32..].iter().take(2).rev();
        let pair = words.fold(0, |pair, &word| pair << 32 | u64::from(word));
        pair >> (start % 32) & u64::MAX >> (64 - bits)
    }

    pub fn set(&mut self, lane: usize, first: usize, slot: usize, bits: usize, code: u64) {
        let start = 32 * first + slot * bits;
        let changes = (self.get(lane, first, slot, bits) ^ code) << (start % 32);
        for (word, shift) in self.0[lane][start / 32..].iter_mut().zip([0, 32]) {
            *word ^= (changes >> shift) as u32;
        }
    }

    /// The first difference from `expected`.
    pub fn check(&self, expected: &Self) -> Result<(), String> {
        for (lane, (found, expected)) in self.0.iter().zip(&expected.0).enumerate() {
            if let Some(register) = (0..REGISTERS).find(|&at| found[at] != expected[at]) {
                let name = registers(register, 1);
                let [found, expected] = [found[register], expected[register]];
                return Err(format!("lane {lane} of {name} is {found:#x}, not {expected:#x}"));
            }
        }
        Ok(())
    }
}

/// Assembly text for `count` registers.
pub fn registers(first: usize, count: usize) -> String {
    let bank = if first < FIRST_AGPR { 'v' } else { 'a' };
    format!("{bank}[{}:{}]", first % FIRST_AGPR, first % FIRST_AGPR + count - 1)
}

/// A kernel of one wave that, for each piece, loads all registers, runs it and stores them. In a
/// piece, `%1` is the address of the first wave's registers, and 1 KiB of LDS is free.
fn source(gpu: Gpu, pieces: &[&str]) -> String {
    let each_four = |line: &dyn Fn(String, usize) -> String, offset: usize| -> String {
        (0..FIRST_AGPR).step_by(4).map(|at| line(registers(at, 4), 4 * (at + offset))).collect()
    };
    let load = |data, offset| format!("global_load_dwordx4 {data}, %0, %1 offset:{offset}\n");
    let store = |data, offset| format!("global_store_dwordx4 %0, {data}, %2 offset:{offset}\n");
    let mut loads = each_four(&load, 0);
    let mut stores = each_four(&store, 0);
    let mut clobbers: Vec<_> = (0..FIRST_AGPR).map(|at| format!("\"v{at}\"")).collect();
    if gpu.is_cdna() {
        let mut agprs = each_four(&load, FIRST_AGPR) + "s_waitcnt 0\n";
        for at in 0..FIRST_AGPR {
            writeln!(agprs, "v_accvgpr_write_b32 a{at}, v{at}").unwrap();
            writeln!(stores, "v_accvgpr_read_b32 v{at}, a{at}").unwrap();
            clobbers.push(format!("\"a{at}\""));
        }
        loads = agprs + &loads;
        stores += &each_four(&store, FIRST_AGPR);
    }
    let mut text = String::new();
    for piece in pieces {
        writeln!(text, "s_call_b64 s[20:21], load\n{piece}\ns_call_b64 s[20:21], store").unwrap();
    }
    let wave_bits = (4 * REGISTERS * gpu.lanes).ilog2();
    write!(
        text,
        "s_branch done\nload:\n{loads}s_waitcnt 0\ns_setpc_b64 s[20:21]\nstore:\n{stores}\
         v_lshl_add_u32 %0, 1, {wave_bits}, %0\ns_setpc_b64 s[20:21]\ndone:"
    )
    .unwrap();
    format!(
        "__attribute__((global, amdgpu_flat_work_group_size(1, 64)))
         void run(unsigned *before, unsigned *after) {{
           unsigned offset = __builtin_amdgcn_workitem_id_x() * {};
           __asm__ volatile({text:?} : \"+v\"(offset) : \"s\"(before), \"s\"(after)
                            : \"memory\", \"s20\", \"s21\", {});
         }}",
        4 * REGISTERS,
        clobbers.join(", ")
    )
}

/// Launches the pieces with the host's vectors capped at `simd`, and gives each one's registers.
pub fn try_run(gpu: Gpu, simd: &str, pieces: &[(&str, &Wave)]) -> Result<Vec<Wave>, Ran> {
    let texts: Vec<_> = pieces.iter().map(|&(text, _)| text).collect();
    let flags = if gpu.lanes == 64 { "-mwavefrontsize64" } else { "" };
    let object = Compile::text("matrix.hip", &source(gpu, &texts)).target(gpu.target).flags(flags);

    let folder = temp_dir();
    let file = folder.path().join("registers");
    let words: Vec<u32> =
        pieces.iter().flat_map(|(_, wave)| wave.0.as_flattened()).copied().collect();
    std::fs::write(&file, bytemuck::cast_slice(&words)).unwrap();
    // Without AGPRs, their part of the output is never written.
    let buffer = format!("{}xu32=@{}", words.len(), file.display());
    let mut command = hiprun();
    command.env("HIPRUN_SIMD", simd).arg(object.build()).args([&buffer, &buffer]);
    command.args(["--shared", "1K", "--block", &gpu.lanes.to_string()]);
    let saved = folder.path().join("after");
    let ran = command.arg(format!("--save=1={}", saved.display())).run();
    if ran.code != 0 {
        return Err(ran);
    }
    let bytes = std::fs::read(&saved).unwrap();
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    Ok(words.as_chunks().0.chunks(gpu.lanes).map(|lanes| Wave(lanes.to_vec())).collect())
}

/// Runs the pieces at every SIMD level, which must all give the same bits.
pub fn run(gpu: Gpu, pieces: &[(&str, &Wave)]) -> Vec<Wave> {
    let at = |simd| try_run(gpu, simd, pieces).unwrap_or_else(|ran| panic!("{gpu}: {ran}"));
    let portable = at("portable");
    assert_eq!(portable.len(), pieces.len());
    for simd in ["avx2", "avx512"] {
        for ((found, expected), (text, _)) in at(simd).iter().zip(&portable).zip(pieces) {
            found.check(expected).unwrap_or_else(|error| panic!("{gpu}, {simd}: {text}: {error}"));
        }
    }
    portable
}
