//! Arguments, shapes, names and globals. All of these run on both back ends.

use hiprun::{
    Arg, Buffer, CodeObject, Device, Error, Launch, Local, Misfit, Module, Report, Value,
};
use hiprun_suites::{Compile, root};

use crate::{Outcome, compile, load, open, text};

#[track_caller]
fn misfit(launch: Launch<'_>) -> Misfit {
    match launch.run() {
        Err(Error::Misfit(misfit)) => misfit,
        other => panic!("the launch was not refused: {other:?}"),
    }
}

#[test]
fn owners_can_move_between_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(CodeObject, Device, Module, Buffer<u32>, Report, Error)>();
}

#[test]
fn files_and_targets_that_do_not_fit_are_named() -> Outcome {
    let missing = CodeObject::open("no/such.co").unwrap_err();
    assert!(missing.to_string().starts_with("no/such.co: No such file"), "{missing}");
    let code = CodeObject::open(root().join("host/examples/walk.co"))?;
    assert_eq!(code.targets(), ["gfx942"]);
    let other = Device::emulator("gfx1100")?.load(&code).unwrap_err().to_string();
    assert!(other.contains("gfx942") && other.ends_with("--offload-arch=gfx1100"), "{other}");
    assert!(matches!(code.for_target("sm_90"), Err(Error::Misfit(Misfit::Target(_)))));
    assert_eq!(Device::emulator_for(&code.for_target(" GFX942")?)?.target(), "gfx942");
    Ok(())
}

#[test]
fn buffers_check_their_bounds_and_sizes() -> Outcome {
    let device = Device::emulator("gfx942")?;
    let mut buffer = device.upload(&[1_u16, 2, 3])?;
    buffer.write(1, &[8, 9])?;
    assert_eq!(buffer.to_vec()?, [1, 8, 9]);
    assert!(matches!(buffer.write(2, &[0, 0]), Err(Error::Misfit(Misfit::Range { .. }))));
    assert!(buffer.read(usize::MAX, &mut [0]).is_err());
    assert!(device.zeroed::<u8>(0)?.to_vec()?.is_empty());
    assert!(
        device.zeroed::<u64>(usize::MAX).unwrap_err().to_string().contains("could not allocate")
    );
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn every_kind_of_argument_arrives() -> Outcome {
    let (_, module) = load("launch.hip");
    let pair = Value([5, 0.25_f64.to_bits()]);
    let launch = module
        .launch("scalars")?
        .arg(-3_i8)
        .arg(65535_u16)
        .arg(1.5_f32)
        .arg(-1_i64 << 40)
        .arg(true);
    assert_eq!(
        text(launch.arg(2.5).arg(pair).arg(Arg::null()).run()?),
        "-3 65535 1.5 -1099511627776 1 2.5 5 0.25 1\n"
    );
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn hidden_arguments_describe_the_launch() -> Outcome {
    let (_, module) = load("launch.hip");
    let report = module.launch("shape")?.grid((2, 3, 4)).block([5, 6, 7]).shared(96).run()?;
    assert_eq!(text(report), "2,3,4 of 5,6,7 with 96\n");
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn overloads_are_told_apart_and_their_types_checked() -> Outcome {
    let (device, module) = load("launch.hip");
    let ambiguous = module.launch("scale").unwrap_err().to_string();
    assert!(
        ambiguous.contains("`scale(float*, float)`") && ambiguous.contains("`scale(int*, int)`"),
        "{ambiguous}"
    );
    assert!(module.launch("scales").unwrap_err().to_string().contains("`shape`"));
    assert!(matches!(module.launch_only(), Err(Error::Misfit(Misfit::AmbiguousKernel { .. }))));

    let mut data = device.upload(&[1.0_f32, -2.0])?;
    let scale = || module.launch("scale(float*, float)").unwrap().block(2);
    scale().arg(&mut data).arg(0.5_f32).run()?.check()?;
    assert_eq!(data.to_vec()?, [0.5, -1.0]);
    assert!(matches!(
        misfit(scale().arg(&data)),
        Misfit::ArgumentCount { wanted: 2, found: 1, .. }
    ));
    for wrong in [Arg::from(2), 2.0_f64.into(), (&data).into(), Local(4).into()] {
        assert!(matches!(misfit(scale().arg(&data).arg(wrong)), Misfit::Argument { index: 1, .. }));
    }
    let foreign = Device::emulator("gfx942")?.zeroed::<f32>(2)?;
    assert!(matches!(
        misfit(scale().arg(&foreign).arg(1.0_f32)),
        Misfit::ForeignBuffer { index: 0, .. }
    ));
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn shapes_are_refused_just_past_their_bounds() -> Outcome {
    let (device, module) = load("launch.hip");
    let out = device.zeroed::<u32>(1)?;
    let bounded = || module.launch("bounded").unwrap().arg(&out);
    bounded().block((8, 8)).shared(64512).run()?.check()?;
    assert!(matches!(misfit(bounded().block((13, 5))), Misfit::BlockTooLarge { max: 64, .. }));
    assert!(matches!(misfit(bounded().block([u32::MAX; 3])), Misfit::BlockTooLarge { .. }));
    for shared in [64513, u64::MAX] {
        assert!(matches!(
            misfit(bounded().shared(shared)),
            Misfit::SharedTooLarge { fixed: 1024, max: 65536, .. }
        ));
    }
    assert!(matches!(misfit(bounded().grid((1, 0))), Misfit::Empty { .. }));
    assert!(matches!(misfit(bounded().grid((1, 65537))), Misfit::GridTooLarge { axis: 'y', .. }));
    assert!(matches!(
        misfit(bounded().grid(1 << 26).block(64)),
        Misfit::GridTooLarge { axis: 'x', max: 0x3ff_ffff, .. }
    ));
    assert!(matches!(misfit(bounded().printf_buffer(15)), Misfit::PrintfBuffer { .. }));
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn opencl_local_pointers_get_memory_of_their_own() -> Outcome {
    let (device, module) = load("local.cl");
    let out = device.zeroed::<i64>(8)?;
    let reverse = |large| module.launch_only().unwrap().arg(&out).arg(Local(9)).arg(large);
    reverse(Arg::from(Local(64))).run()?.check()?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..8).rev().map(|i| 10101 * i)));
    assert!(matches!(misfit(reverse(Local(64).into()).block(4)), Misfit::RequiredBlock { .. }));
    assert!(matches!(misfit(reverse(Local(65536).into())), Misfit::SharedTooLarge { .. }));
    assert!(matches!(misfit(reverse(64.into())), Misfit::Argument { index: 2, .. }));
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn globals_are_read_written_and_kept() -> Outcome {
    let (device, module) = load("launch.hip");
    let accumulate = |module: &Module| text(module.launch("accumulate").unwrap().run().unwrap());
    assert_eq!(accumulate(&module), "104\n");
    module.global::<u32>("tables::weights")?.write(2, &[30])?;
    assert_eq!(accumulate(&module), "135\n");
    assert_eq!(
        accumulate(&device.load(&CodeObject::open(compile("launch.hip").build())?)?),
        "104\n"
    );
    assert!(matches!(
        module.global::<u64>("tables::weights"),
        Err(Error::Misfit(Misfit::GlobalSize { bytes: 12, .. }))
    ));
    assert!(module.global::<u8>("sum").unwrap_err().to_string().contains("`total`"));

    let total = module.global::<u32>("total")?;
    drop((module, device));
    assert_eq!(total.to_vec()?, [135]);
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn constructors_and_destructors_run_once_and_are_heard() -> Outcome {
    let load = || open(compile("lifetime.hip").flags("-fgpu-allow-device-init").build());
    let (_, module) = load();
    assert_eq!(module.kernels(), ["k"]);
    assert_eq!(text(module.launch_only()?.run()?), "construct 7\nrun 8\n");
    assert_eq!(text(module.launch_only()?.finalize(true).run()?), "run 9\ndestroy 9\n");

    let (device, module) = load();
    let witness = device.zeroed::<u32>(1)?;
    module.global("witness")?.write(0, &[witness.address()])?;
    module.global("value")?.write(0, &[40_u32])?;
    assert_eq!(text(module.launch_only()?.run()?), "construct 7\nrun 41\n");
    drop(module);
    assert_eq!(witness.to_vec()?, [41]);
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn cpp_objects_are_constructed_once_or_refused_by_name() -> Outcome {
    let source = compile("objects.hip").flags("-fgpu-allow-device-init");
    let run = |source: Compile| open(source.build()).1.launch_only()?.run();
    let refusal = |source| run(source).unwrap_err().to_string();
    if crate::on_hip() {
        assert!(refusal(source).contains("did not export `_GLOBAL__sub_I_objects.hip`"));
    } else {
        assert_eq!(text(run(source.clone())?), "construct first\nconstruct second\n1 2 of 2\n");
        assert!(refusal(source.flags("-DWITH_FUNCTION")).contains("use only one of the two"));
    }
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn code_object_v4_finds_its_printf_buffer() -> Outcome {
    let source = "#include <hiprun.h>\n__global__ void k(int a) { printf(\"%d\\n\", a); }";
    let (_, module) =
        open(Compile::text("v4.hip", source).flags("-mcode-object-version=4").build());
    assert_eq!(text(module.launch_only()?.block(2).arg(4).run()?), "4\n4\n");
    Ok(())
}

#[test]
#[ignore = "needs clang"]
fn threads_share_a_module_without_sharing_output() {
    let (_, module) = load("launch.hip");
    std::thread::scope(|scope| {
        for count in 1..=4_u32 {
            let module = &module;
            scope.spawn(move || {
                let expected: String = (0..count).map(|line| format!("0.{line}\n")).collect();
                for _ in 0..5 {
                    let launch = module.launch("lines").unwrap().arg(count).printf_buffer(1 << 16);
                    assert_eq!(text(launch.run().unwrap()), expected);
                }
            });
        }
    });
}
