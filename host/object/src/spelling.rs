//! One spelling for the many that demanglers and people give a C++ name.
//!
//! `tile<64u>`, `tile<(unsigned int)64>` and `tile<64>` are one name here, as are `const float *` and `float const*`.
//! This loses differences that C++ keeps, so it is asked only when no name agrees as it stands.

/// What typedefs and alternative names stand for on the device.
const TYPES: [(&str, &str); 21] = [
    ("true", "1"),
    ("false", "0"),
    ("int8_t", "signed char"),
    ("uint8_t", "unsigned char"),
    ("uchar", "unsigned char"),
    ("int16_t", "short"),
    ("uint16_t", "unsigned short"),
    ("ushort", "unsigned short"),
    ("int32_t", "int"),
    ("uint32_t", "unsigned"),
    ("uint", "unsigned"),
    ("int64_t", "long"),
    ("uint64_t", "unsigned long"),
    ("ulong", "unsigned long"),
    ("size_t", "unsigned long"),
    ("ptrdiff_t", "long"),
    ("half", "__half"),
    ("half2", "__half2"),
    ("const", ""),
    ("restrict", ""),
    ("__restrict__", ""),
];
const VECTOR_ELEMENTS: [&str; 10] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"];

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Words, numbers and single marks.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let length = if is_in_word(first) {
            rest.find(|c| !is_in_word(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        Some(token)
    })
}

fn number(token: &str) -> Option<u128> {
    let digits = token.trim_end_matches(['u', 'U', 'l', 'L']);
    digits
        .strip_prefix("0x")
        .map_or_else(|| digits.parse(), |hex| u128::from_str_radix(hex, 16))
        .ok()
}

fn resolved(word: &str) -> &str {
    TYPES.iter().find(|alias| alias.0 == word).map_or(word, |alias| alias.1)
}

/// `text` without spaces, casts of numbers, suffixes, qualifiers and typedefs.
pub(crate) fn plainest(text: &str) -> String {
    let text = text.replace("std::", "");
    let mut plain = String::new();
    let mut previous = "";
    // Where the last bracket opened, if it did so at the start of a template argument.
    let mut cast = None;
    for token in tokens(&text) {
        let value = number(token);
        if let Some(start) =
            cast.take_if(|_| previous == ")").filter(|_| value.is_some() || token == "-")
        {
            plain.truncate(start);
        }
        let vector = token
            .strip_suffix(['1', '2', '3', '4'])
            .filter(|element| VECTOR_ELEMENTS.contains(element));
        match (token, value, vector) {
            (_, Some(value), _) => plain += &value.to_string(),
            (_, _, Some(element)) => {
                let count = &token[element.len()..];
                plain +=
                    &format!("HIP_vector_type<{},{count}>", resolved(element).replace(' ', ""));
            }
            ("(", ..) => {
                cast = matches!(previous, "<" | ",").then_some(plain.len());
                plain += token;
            }
            ("int", ..) if matches!(previous, "unsigned" | "short" | "long") => {}
            _ => plain.extend(resolved(token).split(' ')),
        }
        previous = token;
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::plainest;

    #[test]
    fn the_spellings_of_demanglers_and_people_agree() {
        let names: [&[&str]; 6] = [
            &["tile<(unsigned int)64>", "tile<64u>", "tile< 64 >", "tile<0x40UL>"],
            &["tile<(long)-64>", "tile<-64l>"],
            &["f<(bool)1, (Mode)2>", "f<true,2>"],
            &[
                "f<unsigned int>(float const*, unsigned long)",
                "f<std::uint32_t>(const float *__restrict__, size_t)",
            ],
            &["f<HIP_vector_type<unsigned int, 4u> >", "f<uint4>"],
            &["f<int (*)(int), 3>", "f<int(*)(int),3u>"],
        ];
        for (group, spellings) in names.iter().enumerate() {
            for (other_group, others) in names.iter().enumerate() {
                for spelling in *spellings {
                    assert_eq!(
                        plainest(spelling) == plainest(others[0]),
                        group == other_group,
                        "{spelling}"
                    );
                }
            }
        }
    }
}
