//! The buffer or global variable that `--show`, `--save` or `--expect` is about.

use std::fmt;
use std::str::FromStr;

use hiprun::internal::array::Element;
use serde_json::{Map, Value, json};

use super::buffers::dotted;

#[derive(Clone, PartialEq)]
pub enum Subject {
    /// An argument's index, then an index within each of its brackets.
    Argument(Vec<usize>),
    Global {
        name: String,
        element: Option<Element>,
    },
}

impl FromStr for Subject {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if !text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '(') {
            let place = text.split('.').map(str::parse).collect::<Result<_, _>>();
            let expected =
                "expected an argument's position, counted from 0, or a global variable's name";
            return place.map(Self::Argument).map_err(|_| expected.to_owned());
        }
        let typed = text.rsplit_once(':').filter(|(name, _)| !name.ends_with(':'));
        Ok(match typed {
            Some((name, element)) => {
                let element =
                    Element::named(element).ok_or_else(|| format!("`{element}` is not a type"))?;
                Self::Global { name: name.to_owned(), element: Some(element) }
            }
            None => Self::Global { name: text.to_owned(), element: None },
        })
    }
}

impl Subject {
    /// The keys that name it in a JSON record of this type.
    pub fn record(&self, kind: &str) -> Map<String, Value> {
        let mut record = Map::from_iter([("type".to_owned(), json!(kind))]);
        let (argument, more) = match self {
            Self::Argument(place) => {
                (json!(place[0]), (place.len() > 1).then(|| ("field", json!(place[1..]))))
            }
            Self::Global { name, .. } => (Value::Null, Some(("name", json!(name)))),
        };
        record.insert("argument".to_owned(), argument);
        record.extend(more.map(|(key, value)| (key.to_owned(), value)));
        record
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(place) => write!(f, "argument {}", dotted(place)),
            Self::Global { name, .. } => write!(f, "global `{name}`"),
        }
    }
}
