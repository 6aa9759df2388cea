//! The transposing loads.

use hiprun_suites::*;

use crate::wave::{self, FIRST_AGPR, Gpu, Wave, registers};

const ADDRESS: usize = 21;

#[test]
#[ignore = "needs clang"]
fn lds_loads_transpose() {
    let gpu = Gpu::new("gfx950", 64);
    let mut random = rng(2);
    let loads =
        [("b64_tr_b16", 16, 4), ("b64_tr_b8", 8, 8), ("b96_tr_b6", 6, 16), ("b64_tr_b4", 4, 16)];
    // LDS gets `v[0:3]` of each lane, and then each lane reads those of a random one.
    let mut before = Wave::random(gpu, &mut random);
    let owners: Vec<_> = (0..64).map(|_| random.usize(1..64)).collect();
    for (lane, own) in before.0.iter_mut().enumerate() {
        own[20] = 16 * lane as u32;
        own[ADDRESS] = 16 * (owners[lane] as u32 - 1);
    }
    let mut cases = Vec::new();
    for (name, bits, slots) in loads {
        for into in [ADDRESS - 1, FIRST_AGPR + 8] {
            let mut expected = before.clone();
            for lane in 0..64 {
                for slot in 0..slots {
                    let reader = lane / 16 * 16 + (16 * slot + lane % 16) / slots;
                    expected.set(
                        lane,
                        into,
                        slot,
                        bits,
                        before.get(owners[reader], 0, lane % slots, bits),
                    );
                }
            }
            let into = registers(into, bits * slots / 32);
            let load = format!("ds_read_{name} {into}, v{ADDRESS} offset:16");
            cases.push((format!("ds_write_b128 v20, v[0:3]\n{load}\ns_waitcnt 0"), expected));
        }
    }
    check(gpu, &before, &cases);
}

#[test]
#[ignore = "needs clang"]
fn global_loads_transpose_in_both_wave_sizes() {
    let mut random = rng(3);
    for gpu in [Gpu::new("gfx1201", 32), Gpu::new("gfx1201", 64)] {
        // Each of the first 32 lanes reads `v[4:7]` of a random lane. The others' addresses are wild.
        let mut before = Wave::random(gpu, &mut random);
        let owners: Vec<_> = (0..32).map(|_| random.usize(..gpu.lanes)).collect();
        for (own, owner) in before.0.iter_mut().zip(&owners) {
            own[ADDRESS] = (owner * size_of_val(own)) as u32;
        }
        let slots = 8 * 32 / gpu.lanes;
        let cases = [16, 8].map(|bits| {
            let mut expected = before.clone();
            for lane in 0..gpu.lanes {
                for slot in 0..slots {
                    let reader = lane % 32 / 8 * 8 + lane / 32 * 4 + slot;
                    expected.set(
                        lane,
                        20,
                        slot,
                        bits,
                        before.get(owners[reader], 4, lane % 8, bits),
                    );
                }
            }
            let into = registers(20, bits * slots / 32);
            let load = format!("global_load_tr_b{} {into}, v{ADDRESS}, %1 offset:16", 8 * bits);
            (load + "\ns_waitcnt 0", expected)
        });
        check(gpu, &before, &cases);
    }
}

fn check(gpu: Gpu, before: &Wave, cases: &[(String, Wave)]) {
    let pieces: Vec<_> = cases.iter().map(|(text, _)| (text.as_str(), before)).collect();
    for (after, (text, expected)) in wave::run(gpu, &pieces).iter().zip(cases) {
        after.check(expected).unwrap_or_else(|error| panic!("{gpu}: {text}: {error}"));
    }
}
