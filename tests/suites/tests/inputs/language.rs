//! Source means the same with ROCm's headers and with ours.

use half::{bf16, f16};

use crate::*;

/// `source`, built without ROCm and with it.
fn both_builds(folder: &Folder, source: &str, target: &str) -> [PathBuf; 2] {
    [("ours", without_rocm()), ("rocms", with_rocm())].map(|(name, mut command)| {
        let object = folder.path(name);
        command
            .arg("build")
            .arg(kernel_file(source))
            .args(["--target", target, "-o"])
            .arg(&object)
            .run()
            .exits(0);
        object
    })
}

/// Whether the texts agree, their last words as numbers within `relative`.
fn agree(ours: &str, rocms: &str, relative: f64) -> bool {
    let number = |line: &str| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap();
    ours == rocms
        || (number(ours) - number(rocms)).abs() <= relative * number(rocms).abs()
        || (number(ours).is_nan() && number(rocms).is_nan())
}

#[test]
#[ignore = "needs clang and ROCm"]
fn everyday_idioms_give_rocms_values() {
    let folder = Folder::new();
    let objects = both_builds(&folder, "idioms.hip", "gfx942");
    // The clock has no right value.
    let kernels: Vec<u32> = (1..=33).filter(|&kernel| kernel != 22).collect();
    check_all(&kernels, |kernel| {
        let [ours, rocms] = objects.each_ref().map(|object| {
            let line = format!("-k k{kernel} 4xf32=0.25,1234567.75,70000.5,3 --block 1 --show 0");
            // ROCm's `_sync` functions trap unless all the lanes of their mask are there.
            let line = if (18..=19).contains(kernel) {
                line.replace("--block 1", "--block 64")
            } else {
                line
            };
            let line = if (3..=9).contains(kernel) || *kernel == 27 {
                line.replace("1234567", "0")
            } else {
                line
            };
            hiprun().arg(object).args(words(&line)).run().exits(0).stdout
        });
        let mut pairs = ours.split_whitespace().zip(rocms.split_whitespace());
        // OpenCL allows each side 16 ulps for the worst of these functions.
        let is_same = !ours.is_empty() && pairs.all(|(ours, rocms)| agree(ours, rocms, 4e-7));
        if is_same { Ok(()) } else { Err(format!("k{kernel}: {ours} against {rocms}")) }
    });
}

#[test]
#[ignore = "needs clang and ROCm"]
fn intrinsics_vectors_and_votes_print_what_rocms_print() {
    check_all(&["gfx942", "gfx1100"], |target| {
        let folder = Folder::new();
        let objects = both_builds(&folder, "library.hip", target);
        for kernel in ["integers", "conversions", "vectors", "waves", "maths"] {
            let [ours, rocms] = objects.each_ref().map(|object| {
                hiprun()
                    .arg(object)
                    .args(["-k", kernel, "--block", "64", "--sort"])
                    .run()
                    .exits(0)
                    .stdout
            });
            assert!(ours.lines().count() >= 128 && ours.lines().count() == rocms.lines().count());
            for (ours, rocms) in ours.lines().zip(rocms.lines()) {
                let relative = if ours.starts_with("double") { 1e-13 } else { 4e-6 };
                if ours != rocms && !(kernel == "maths" && agree(ours, rocms, relative)) {
                    return Err(format!("{target} {kernel}: {ours} against {rocms}"));
                }
            }
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs clang"]
fn narrow_floats_round_as_the_half_crate_does() {
    let mut rng = rng(3);
    let inputs: Vec<f32> =
        (0..64).map(|_| (rng.f32() - 0.5) * 2_f32.powi(rng.i32(-20..12))).collect();
    let folder = Folder::new();
    folder.write("in", bytemuck::cast_slice(&inputs));
    build_into(&folder, "narrow.co", "narrow.cu", "");
    let expect = |name: &str, of: &dyn Fn(f32) -> u16| {
        folder.write(
            name,
            inputs.iter().flat_map(|&input| of(input).to_le_bytes()).collect::<Vec<_>>(),
        );
    };

    let fused = |a: f16, c: f16| f16::from_f32((f64::from(a) * 3.0 + f64::from(c)) as f32);
    expect("rounded", &|x| f16::from_f32(x).to_bits());
    expect("sums", &|x| {
        (fused(f16::from_f32(x), f16::from_f32(x)) - fused(f16::ONE, f16::from_f32(x))).to_bits()
    });
    let line = "narrow.co -k halves 64xf32=@in 64xf16 64xf16 1xf16 --block 64 --expect 1=rounded --expect 2=sums --show 3";
    folder.run(line).exits(0).prints("64.0\n");

    expect("rounded", &|x| bf16::from_f32(x).to_bits());
    expect("products", &|x| (bf16::from_f32(x) * bf16::from_f32(1.7)).to_bits());
    folder.run("narrow.co -k brains 64xf32=@in 64xbf16 64xbf16 --block 64 --expect 1=rounded --expect 2=products").exits(0);
}

#[test]
#[ignore = "needs clang"]
fn groups_reduce_over_tiles_and_the_grid() {
    for target in ["gfx942", "gfx1100"] {
        let line = format!(
            "-k groups 384xi32=iota 3xi32 1xi32 --grid 3 --block 128 --show 2 --target {target}"
        );
        run_source("narrow.cu", &line).exits(0).prints(&format!("{}\n", (0..384).sum::<u32>()));
    }
}

#[test]
#[ignore = "needs clang"]
fn a_32_bit_mask_is_refused_where_it_would_give_a_wrong_result() {
    let folder = Folder::new();
    folder.write(
        "k.cu",
        "__global__ void k(unsigned *o) { *o = __popc(__ballot_sync(0xffffffff, 1)); }",
    );
    folder.run("k.cu 1xu32 --block 32").exits(1).says("--target gfx1100");
    folder.run("k.cu 1xu32 --block 32 --show 0 --target gfx1100").exits(0).prints("32\n");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn assert_and_opencls_built_ins_work_with_rocm() {
    let folder = Folder::new();
    folder.write(
        "assert.hip",
        "#include <hip/hip_runtime.h>\n__global__ void k(int n) { assert(n > 3); }\n",
    );
    let opencl = "float4 twice(const float *p) { return vload4(0, p) * 2; }\n\
        kernel void k(global float *o) { local float t[4]; float whole; vstore4(twice(o), 0, t); barrier(CLK_LOCAL_MEM_FENCE);\n\
        vstore4(vload4(0, t) + fract(1.5f, &whole) + whole, 1, o); }\n";
    folder.write("k.cl", opencl);
    let run = |line| folder.command(line).env("ROCM_PATH", rocm::rocm_path()).run();
    run("assert.hip 3").exits(3).says("assertion `n > 3' failed");
    let ran =
        run("k.cl 8xf32=iota --show 0 -q").exits(0).prints("0.0 1.0 2.0 3.0 1.5 3.5 5.5 7.5\n");
    assert_eq!(ran.stderr, "");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn what_only_amds_library_has_says_so_and_is_taken_from_it() {
    let folder = Folder::new();
    folder.write("k.hip", "__global__ void k(double x) { printf(\"%.6f\\n\", j0(x)); }");
    folder.run("k.hip 1").exits(1).says("install ROCm or set ROCM_PATH");
    let libraries = rocm::rocm_path().join("amdgcn/bitcode");
    folder
        .command("k.hip 1")
        .env("HIP_DEVICE_LIB_PATH", libraries)
        .run()
        .exits(0)
        .prints("0.765198\n");
}
