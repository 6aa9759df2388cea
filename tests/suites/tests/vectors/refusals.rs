//! What must stop a kernel instead of giving a value.

use hiprun_suites::*;

use crate::row::{FAMILIES, Gpu};
use crate::wave::{assemble, declare};

/// Runs `body` in a kernel that declares these VGPRs, the first AGPR among them, and SGPRs.
fn launch(family: &str, lanes: usize, body: &str, [vgprs, first_agpr, sgprs]: [u32; 3]) -> Ran {
    let gpu = Gpu { family: FAMILIES.iter().position(|&name| name == family).unwrap(), lanes };
    let object = assemble(gpu, body, &declare(gpu, vgprs, first_agpr, sgprs));
    hiprun().arg(object).args(["1xu32"; 3]).args(["--block", "1"]).run()
}

#[test]
#[ignore = "needs clang"]
fn a_register_that_the_descriptor_does_not_declare_is_a_fault() {
    for (family, lanes, registers, last, beyond, name) in [
        ("900", 64, [4, 4, 8], "v_mov_b32 v3, 0", "v_mov_b32 v0, v4", "v4"),
        ("900", 64, [4, 4, 8], "s_mov_b32 s15, 0", "s_mov_b64 s[16:17], 0", "s16"),
        ("908", 64, [8, 4, 8], "v_accvgpr_write_b32 a7, 0", "v_accvgpr_write_b32 a8, 0", "a8"),
        ("942", 64, [4, 4, 8], "v_mov_b32 v7, 0", "v_add_u32 v9, 1, v2", "v9"),
        ("942", 64, [16, 12, 8], "v_accvgpr_write_b32 a3, 0", "v_accvgpr_read_b32 v0, a4", "a4"),
        ("1100", 32, [1, 4, 8], "s_mov_b32 s105, 0", "ds_load_b128 v[6:9], v0", "v8"),
        ("1100", 64, [1, 4, 8], "v_mov_b32 v3, 0", "v_mov_b32 v4, 0", "v4"),
    ] {
        launch(family, lanes, last, registers).exits(0);
        launch(family, lanes, &format!("s_endpgm\n{beyond}"), registers).exits(0);
        launch(family, lanes, beyond, registers).exits(3).says(&format!("use of register {name},"));
    }
}

#[test]
#[ignore = "needs clang"]
fn what_a_processor_lacks_or_nobody_has_measured_is_refused_by_name() {
    let dpp = |control: u32| format!(".long 0x7e0202fa, {:#x}", 0xff08_0000 | control << 8);
    for (family, body, message) in [
        ("1100", &*dpp(0x142), "v_mov_b32 at"),
        ("1030", &dpp(0x138), "DPP control"),
        ("908", &dpp(0x151), "DPP control"),
        ("942", &dpp(0x161), "DPP control"),
        ("942", &dpp(0x100), "DPP control"),
        ("1200", "v_dot2_f32_bf16 v0, v1, v2, v3 clamp", "clamp bit"),
        ("942", "s_sethalt 1", "s_sethalt"),
        ("1200", ".long 0xbffe0000", "not an instruction"),
    ] {
        launch(family, 64, body, [8, 8, 8]).exits(1).says(message);
    }
}
