// The kernel and the test both include this, each with its own `println!`.
|id: u32| {
    let (real, width) = (0.1 + id as f32 / 3.0, id as usize + 6);
    let text = ["plain", "tab\t\"é\"\0", ""][id as usize % 3];
    let letter = char::from_u32(0x41 << (id % 11)).unwrap_or('?');
    println!("{id} {} {:5}|{:<5}|{:+} {:08.3} {:#x} {:#010b}", -(id as i64), id, id as i8, id, real, -(id as i16), id);
    println!("{id} {real} {real:?} {real:e} {} {:?} {:.1}", f64::from(real), 1e21 * f64::from(id), 1.0 / (id as f32));
    println!("{id} {text} {text:?} {text:*^width$} {text:.2} {letter} {letter:?} {:>6}", id & 1 == 0);
    println!("{id} {} {:x} {:p} 100% {{}} C:\\new", i128::MIN + i128::from(id), u128::MAX >> id, (id as usize * 64) as *const u8);
}
