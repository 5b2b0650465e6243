//! Words from a fixed list, such as `deny`, which are read in any letter case.

/// Implements `Deserialize` for an enum that derives it with `remote = "Self"`.
macro_rules! fixed_word {
    ($name:ident) => {
        impl $name {
            fn from_word<E: serde::de::Error>(word: &str) -> Result<Self, E> {
                Self::deserialize(serde::de::value::StringDeserializer::new(
                    word.to_lowercase(),
                ))
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(word: D) -> Result<Self, D::Error> {
                Self::from_word(&<String as serde::Deserialize>::deserialize(word)?)
            }
        }
    };
}

pub(super) use fixed_word;
