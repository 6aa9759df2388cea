//! The HIP back end, through AMD's unmodified runtime over the stand-in driver.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use hiprun_suites::rocm::{amd_launch, hip_library, hiprun_on_hip, over_standin, rocm_path};
use hiprun_suites::*;

const GREETINGS: &str = "thread 0 was here\nthread 1 was here\n";

fn kernels(name: &str) -> PathBuf {
    Compile::file(format!("hip/{name}.hip")).build()
}

/// A launch from `hip/NAME.hip` on a stand-in gfx942, which describes each dispatch packet on stderr.
fn launch(name: &str, words: &str) -> Command {
    let mut command = hiprun_on_hip("gfx942");
    command.env("HSA_STANDIN_TRACE", "1").arg(kernels(name)).args(words.split(' '));
    command
}

/// The stack size in the dispatch packet of `kernel`.
fn packet_stack(ran: &Ran, kernel: &str) -> u64 {
    let line = ran
        .stderr
        .lines()
        .find(|line| line.starts_with(&format!("hsa-standin: dispatch {kernel} ")));
    line.and_then(|line| line.rsplit_once(" stack ")?.1.parse().ok())
        .unwrap_or_else(|| panic!("no packet\n{ran}"))
}

/// With `HIPRUN_TEST_GPU=hip:N`, this runs on that real GPU instead, and at -O0 too.
#[test]
#[ignore = "needs clang and ROCm"]
fn conformance_on_hip() {
    let real = std::env::var("HIPRUN_TEST_GPU").ok();
    let builds = match &real {
        None => vec![("gfx942".to_owned(), "-O3"), ("gfx1100".to_owned(), "-O3")],
        Some(id) => {
            let listed = hiprun().args(["devices", "--json"]).run();
            let gpu = listed.json_lines().into_iter().find(|device| device["device"] == **id);
            let target = gpu.and_then(|gpu| gpu["target"].as_str().map(String::from));
            let target = target.unwrap_or_else(|| panic!("{id} is no GPU\n{listed}"));
            vec![(target.clone(), "-O0"), (target, "-O3")]
        }
    };
    let cases = conformance();
    let runs: Vec<_> =
        builds.iter().flat_map(|build| cases.iter().map(move |case| (case, build))).collect();
    check_all(&runs, |(case, (target, level))| {
        let mut command = if real.is_some() { hiprun() } else { hiprun_on_hip(target) };
        command.args([
            "--device",
            real.as_deref().unwrap_or("hip"),
            "--stack",
            "measure",
            "--printf-buffer",
            "1M",
        ]);
        let ran = command
            .arg(case.compile().target(target).flags(level).build())
            .args(&case.launch)
            .run();
        case.judge(&ran)
            .map_err(|difference| format!("{} {target} {level}: {difference}", case.name))
    });
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_flood_keeps_every_line_where_amds_buffer_does_not() {
    let flood = Case::new("bench/printf_flood.hip");
    let object = flood.compile().target("gfx1100").build();
    let ours = hiprun_on_hip("gfx1100").arg(&object).args(&flood.launch).run().exits(0);
    let lines = sorted_lines(&ours.stdout_bytes);
    assert_eq!(lines.len(), 1_000_000);
    assert!(
        lines
            .iter()
            .enumerate()
            .all(|(number, line)| line.starts_with(format!("line {number:07} ").as_bytes()))
    );

    let amds = amd_launch(&object, "gfx1100", "k", [250, 1, 1], [250, 1, 1]).run().exits(0);
    assert_eq!(amds.stdout.lines().count(), 116_508);
    assert!(sorted_lines(&amds.stdout_bytes).iter().all(|line| lines.binary_search(line).is_ok()));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn arguments_and_buffers_make_the_round_trip() {
    let words = "-k arguments --grid 2 --block 2 --shared 8 3 4xf32=iota -2 4xf32=100 0.5 --show 3";
    let ran = launch("memory", words).run().exits(0);
    let values: Vec<f32> =
        ran.stdout.split_whitespace().map(|word| word.parse().unwrap()).collect();
    assert_eq!(values, [1.0, 0.0, 3.0, 2.0].map(|input| 100.0 + input * 3.0 - 2.0 + 0.5));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn strings_are_read_from_the_image_and_from_buffers() {
    launch("memory", "-k strings str=given").run().exits(0).prints("literal cord given\n");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_large_stack_arrives_whole_in_the_packet() {
    let ran = launch("stack", "-k recurse --stack 40000 300").run().exits(0).prints("sum 45150\n");
    assert_eq!(packet_stack(&ran, "recurse"), 40_000);
    // AMD's runtime takes that limit too, and then cuts it.
    let recursion = Case::new("conformance/recursion.hip").compile().build();
    let mut unedited = amd_launch(&recursion, "gfx942", "k", [1; 3], [1; 3]);
    assert_eq!(
        packet_stack(&unedited.env("STACK", "40000").env("HSA_STANDIN_TRACE", "1").run(), "k"),
        16_384
    );
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_stack_policy_reaches_the_packet() {
    assert!(packet_stack(&launch("stack", "-k recurse 3").run().exits(0), "recurse") >= 16_384);
    assert_eq!(packet_stack(&launch("stack", "-k flat --stack 40000").run().exits(0), "flat"), 0);
    // Measuring is silent.
    let measured =
        launch("stack", "-k recurse --stack measure 500").run().exits(0).prints("sum 125250\n");
    assert!(packet_stack(&measured, "recurse") > 500 * 80);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_kernel_passes_at_its_peak_and_overflows_one_frame_below_on_both_back_ends() {
    for (target, depth) in [("gfx942", 20), ("gfx1100", 300)] {
        let object = Compile::file("hip/stack.hip").target(target).build();
        let recurse = |mut command: Command, depth: u64, options: &[&str]| {
            command.arg(&object).args(["-k", "recurse", &depth.to_string()]).args(options).run()
        };
        let peak = |depth| {
            recurse(hiprun(), depth, &["--json"]).exits(0).json_lines().pop().unwrap()["stack_peak"]
                .to_string()
        };
        let (enough, one_frame_less) = (peak(depth), peak(depth - 1));
        let sum = format!("sum {}\n", (0..=depth).sum::<u64>());
        for back_end in [&hiprun as &dyn Fn() -> Command, &|| hiprun_on_hip(target)] {
            recurse(back_end(), depth, &["--stack", &enough]).exits(0).prints(&sum);
            recurse(back_end(), depth, &["--stack", &one_frame_less])
                .exits(3)
                .prints("")
                .says("stack overflow");
        }
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn output_survives_a_memory_fault_and_replays() {
    let folder = temp_dir();
    let dump = folder.path().join("dump");
    let ran = launch("endings", "-k fault --block 2 --dump").arg(&dump).run();
    ran.exits(3).prints(GREETINGS).says("memory fault in the page of 0x1000");
    assert_eq!(hiprun().arg("decode").arg(dump).run().stdout, GREETINGS);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn output_survives_a_trap() {
    // The message is that of AMD's runtime, just before it calls abort().
    let lines = launch("endings", "-k trap --block 2 --json")
        .run()
        .exits(3)
        .says("aborting with error")
        .json_lines();
    let types: Vec<_> = lines.iter().map(|line| &line["type"]).collect();
    assert_eq!(types, ["print", "print", "fault", "summary"]);
    assert_eq!(lines[2]["kind"], "trap");
    assert_eq!(lines[3]["device"], "hip:0");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn output_survives_the_time_limit() {
    launch("endings", "-k spin --block 2 --timeout 1s").run().exits(124).prints(GREETINGS);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn output_survives_ctrl_c() {
    let mut command = launch("endings", "-k spin --block 2 --timeout 60s");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains("dispatch spin")));
    // Nothing outside shows when the two buffered lines have been written.
    std::thread::sleep(std::time::Duration::from_secs(1));
    // SAFETY: the process is our child, and has not been waited for.
    unsafe { libc::kill(child.id().cast_signed(), libc::SIGINT) };
    Ran::new(&command, child.wait_with_output().unwrap()).exits(130).prints(GREETINGS);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn devices_lists_the_gpu_and_the_emulator() {
    let listed = hiprun_on_hip("gfx90a").arg("devices").run().exits(0);
    listed.prints("hip:0  gfx90a:sramecc+:xnack-  hiprun HSA stand-in\nemu    any                     built-in emulator\n");
    let listed =
        hiprun_on_hip("gfx90a").env_remove("HSA_STANDIN_TARGET").args(["devices", "--json"]).run();
    let devices = listed.exits(0).says("no AMD GPU").json_lines();
    assert_eq!(devices.iter().map(|device| &device["device"]).collect::<Vec<_>>(), ["emu"]);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn auto_takes_a_gpu_that_fits_and_says_so() {
    let auto = |gpu| {
        launch("stack", "-k flat --device AUTO")
            .env("HSA_STANDIN_TARGET", gpu)
            .run()
            .exits(0)
            .prints("flat\n")
    };
    auto("gfx942").says("running on hip:0").says("dispatch flat");
    auto("gfx1100").says("running on the emulator").says("does not fit hip:0 (gfx1100)");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_object_that_fits_the_gpu_is_taken_from_a_bundle() {
    let flags = "--gpu-bundle-output --offload-arch=gfx90a:xnack- --offload-arch=gfx90a:xnack+";
    let bundle = Compile::file("hip/stack.hip").target("gfx1100").flags(flags).build();
    for gpu in ["gfx90a:sramecc+:xnack+", "gfx90a:sramecc+:xnack-"] {
        hiprun_on_hip(gpu).arg(&bundle).args(["-k", "flat"]).run().exits(0).prints("flat\n");
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn rocm_path_names_the_runtime() {
    let mut command = hiprun_on_hip("gfx1201");
    let listed = command
        .env_remove("HIPRUN_HIP_LIBRARY")
        .env("ROCM_PATH", tool_dir("runtime"))
        .arg("devices")
        .run();
    assert!(listed.stdout.starts_with("hip:0  gfx1201"), "{listed}");
}

#[test]
fn a_missing_or_wrong_library_is_named() {
    let with = |library, device| {
        hiprun()
            .env("HIPRUN_HIP_LIBRARY", library)
            .args(["examples/hello.co", "--device", device])
            .run()
    };
    with("/nowhere/libamdhip64.so", "hip")
        .exits(1)
        .prints("")
        .says("/nowhere/libamdhip64.so")
        .says("No such file");
    with("libc.so.6", "hip").exits(1).prints("").says("has no function `hipInit`");
    with("/nowhere/libamdhip64.so", "auto")
        .exits(0)
        .says("running on the emulator")
        .says("/nowhere/libamdhip64.so");
    with("", "gpu").exits(2).says("auto, emu, hip or hip:N");
}

#[test]
fn a_broken_library_on_the_loaders_path_is_not_called_missing() {
    let folder = temp_dir();
    for major in 5..=7 {
        std::fs::write(folder.path().join(format!("libamdhip64.so.{major}")), "cut").unwrap();
    }
    let mut command = hiprun();
    command.env_remove("ROCM_PATH").env_remove("HIPRUN_HIP_LIBRARY");
    let ran = command.env("LD_LIBRARY_PATH", folder.path()).arg("devices").run().exits(0);
    // A machine with ROCm has a sound one to go on to.
    if !std::path::Path::new("/opt/rocm").exists() {
        ran.says("cannot load the HIP runtime").says("file too short");
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_missing_folder_for_temporary_files_is_named() {
    launch("stack", "-k flat")
        .env("TMPDIR", "/nowhere")
        .run()
        .exits(1)
        .says("TMPDIR names /nowhere");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_missing_gpu_is_refused() {
    launch("stack", "-k flat")
        .env_remove("HSA_STANDIN_TARGET")
        .run()
        .exits(1)
        .prints("")
        .says("HIP sees no AMD GPU");
    launch("stack", "-k flat --device hip:1")
        .run()
        .exits(1)
        .says("there is no hip:1: HIP sees 1 GPU,");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_wrong_target_shows_both_sides_and_the_flag() {
    let refused = |object, gpu| {
        let object = Compile::file("hip/stack.hip").target(object).build();
        hiprun_on_hip(gpu).arg(object).args(["-k", "flat"]).run().exits(1).prints("")
    };
    refused("gfx942", "gfx1100").says("gfx942").says("--offload-arch=gfx1100");
    refused("gfx90a:xnack+", "gfx90a")
        .says("gfx90a:xnack+")
        .says("xnack-")
        .says("--offload-arch=gfx90a");
    // The object fits, but this runtime is older than generic targets.
    refused("gfx11-generic", "gfx1100")
        .says("HIP 6.3 refused the gfx11-generic")
        .says("--offload-arch=gfx1100");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_stack_size_out_of_range_is_refused() {
    launch("stack", "-k recurse --stack 1M 3")
        .run()
        .exits(2)
        .prints("")
        .says("1048576 bytes")
        .says("gfx942");
    // The GPU could, but this runtime cannot.
    let object = Compile::file("hip/stack.hip").target("gfx1100").build();
    let ran = hiprun_on_hip("gfx1100")
        .arg(object)
        .args(["-k", "recurse", "--stack", "200000", "3"])
        .run();
    ran.exits(1).prints("").says("HIP 6.3 does not accept a stack of 200000 bytes");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_failed_allocation_gives_its_size() {
    let ran = launch("memory", "-k strings 100000000000xu8").run();
    ran.exits(1).says("could not allocate 100000000000 bytes of GPU memory");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_link_feature_launches_a_kernel() {
    // The result gets a folder of its own, or it would replace the command under the other tests.
    let folder = root().join("target/link");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(root())
        .env("CARGO_BUILD_BUILD_DIR", root().join("target"))
        .env("HIP_PATH", rocm_path());
    cargo.args(
        "build --quiet -p hiprun -p hiprun-suites --bin hiprun --features hiprun/link --target-dir"
            .split(' '),
    );
    cargo.arg(&folder).run().exits(0);

    let mut linked = Command::new(folder.join("debug/hiprun"));
    over_standin(&mut linked, "gfx942").env("LD_LIBRARY_PATH", hip_library().with_file_name(""));
    linked.env("HIPRUN_HIP_LIBRARY", "/not/used").arg(kernels("endings"));
    linked
        .args(["-k", "fault", "--block", "2", "--device", "hip"])
        .run()
        .exits(3)
        .prints(GREETINGS)
        .says("0x1000");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn constructors_and_destructors_run_once() {
    let source = Compile::file("library/lifetime.hip").flags("-fgpu-allow-device-init");
    let ran = hiprun_on_hip("gfx942").arg(source.build()).run();
    ran.exits(0).prints("construct 7\nrun 8\ndestroy 8\n");
}
