//! Option values that several subcommands share. Each function is a clap `value_parser`.

use std::time::Duration;

/// A SIZE in bytes: `4096`, `64K`, `16MiB`, `1.5 GB`, `0x1000`. Units are powers of 1024, in any letter case.
pub fn size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_ascii_lowercase().replace('_', "");
    let expected = || "expected a size such as 4096, 64K, 16MiB or 1G".to_owned();
    if let Some(digits) = text.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).map_err(|_| expected());
    }
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let shift = match unit.trim_start() {
        "" | "b" => 0,
        "k" | "kb" | "ki" | "kib" => 10,
        "m" | "mb" | "mi" | "mib" => 20,
        "g" | "gb" | "gi" | "gib" => 30,
        "t" | "tb" | "ti" | "tib" => 40,
        _ => return Err(expected()),
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u64 = format!("{whole}{fraction}").parse().map_err(|_| expected())?;
    let divisor = 10_u128.checked_pow(fraction.len() as u32).ok_or_else(expected)?;
    let scaled = u128::from(digits) << shift;
    // `4.000` is 4 to some and 4000 to others.
    if scaled % divisor != 0 || (shift == 0 && divisor > 1) {
        return Err("not a whole number of bytes".to_owned());
    }
    u64::try_from(scaled / divisor).map_err(|_| "too large".to_owned())
}

/// A SIZE that the hardware counts in 32 bits.
pub fn size32(text: &str) -> Result<u32, String> {
    u32::try_from(size(text)?).map_err(|_| "must be under 4G".to_owned())
}

/// `X[,Y[,Z]]` or `XxYxZ`; the missing extents are 1.
pub fn dimensions(text: &str) -> Result<[u32; 3], String> {
    let text = text.trim().replace('_', "");
    let parts: Vec<&str> =
        text.trim_matches(['(', ')', '[', ']']).split([',', 'x', 'X']).map(str::trim).collect();
    if parts.len() > 3 {
        return Err("expected at most three extents, X[,Y[,Z]]".to_owned());
    }
    let mut extents = [1; 3];
    for (extent, part) in extents.iter_mut().zip(parts) {
        *extent = part.parse().map_err(|_| {
            format!("`{part}` is not a whole number under 2^32; expected X[,Y[,Z]]")
        })?;
        if *extent == 0 {
            return Err("every extent must be at least 1 (commas separate X, Y and Z)".to_owned());
        }
        // `1,024` is far more likely 1024 than 1 by 24.
        if part.starts_with('0') {
            return Err(format!(
                "`{part}` has a leading zero (commas separate X, Y and Z, not thousands)"
            ));
        }
    }
    Ok(extents)
}

/// `30s`, `500ms`, `1m30s`, or a bare number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let text = text.trim().to_ascii_lowercase();
    let duration = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(&text).ok(),
    };
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or_else(|| "expected a time above zero, such as 30s, 500ms or 2m".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_powers_of_1024_in_any_case() {
        for text in ["65536", "64K", "64k", "64KiB", " 64 kb ", "0x10000", "65_536", "0.0625M"] {
            assert_eq!(size(text), Ok(65536), "{text}");
        }
        for text in
            ["", "K", "-1", "1.5", "4.000", "4,096", "1.2.3K", "64Q", "99999999999T", "0.1K"]
        {
            assert!(size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn dimensions_default_to_one_and_refuse_thousands_separators() {
        for text in ["4,2", "4, 2, 1", "4x2", "(4,2)"] {
            assert_eq!(dimensions(text), Ok([4, 2, 1]), "{text}");
        }
        for text in ["", "0", "1,024", "1,000", "1,1,1,1", "-1", "4,", "0x10", "4294967296"] {
            assert!(dimensions(text).is_err(), "{text}");
        }
    }

    #[test]
    fn durations_take_units_or_seconds() {
        for text in ["1.5", "1.5s", "1500MS", "1s 500ms"] {
            assert_eq!(duration(text), Ok(Duration::from_millis(1500)), "{text}");
        }
        for text in ["", "0", "-1", "nan", "inf", "soon"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
