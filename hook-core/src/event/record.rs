//! How the parts of a payload are declared, read leniently and written back whole.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::InputError;

pub(crate) type Fields = serde_json::Map<String, Value>;

/// Moves one field out of `fields`. A missing one gets its default.
///
/// An optional field of an unexpected shape stays among the extra fields: hosts change, and a gate
/// must not fail over a detail that it may never look at.
pub(crate) fn take<T>(fields: &mut Fields, key: &'static str) -> Result<T, InputError>
where
    T: DeserializeOwned + Default,
{
    let Some(value) = fields.get(key).filter(|value| !value.is_null()) else {
        return Ok(T::default());
    };
    match T::deserialize(value) {
        Ok(field) => {
            fields.remove(key);
            Ok(field)
        }
        Err(_) if T::deserialize(&Value::Null).is_ok() => Ok(T::default()),
        Err(cause) => Err(InputError::field(key, cause)),
    }
}

pub(crate) fn put(fields: &mut Fields, key: &str, field: &impl Serialize) {
    if let Ok(value) = serde_json::to_value(field)
        && !value.is_null()
    {
        fields.insert(key.into(), value);
    }
}

/// The key of a field: its name, unless the host spells it with a Rust keyword.
macro_rules! key {
    ($field:ident) => {
        stringify!($field)
    };
    ($field:ident $key:literal) => {
        $key
    };
}

/// Declares an object of a payload.
macro_rules! record {
    ($(
        $(#[$doc:meta])*
        $name:ident $(with $common:ident)? {
            $($(#[$field_doc:meta])* $field:ident $(as $key:literal)?: $type:ty,)*
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $(
                /// The fields that every event has.
                pub $common: $crate::event::Common,
            )?
            $($(#[$field_doc])* pub $field: $type,)*
            /// The fields that this release does not know.
            pub extra: serde_json::Map<String, serde_json::Value>,
        }

        impl $name {
            #[allow(unused_mut, reason = "some events have no field to take")]
            pub(crate) fn from_fields(
                mut fields: $crate::event::record::Fields,
            ) -> Result<Self, $crate::InputError> {
                Ok(Self {
                    $($common: $crate::event::Common::take(&mut fields)?,)?
                    $($field: $crate::event::record::take(
                        &mut fields,
                        $crate::event::record::key!($field $($key)?),
                    )?,)*
                    extra: fields,
                })
            }

            pub(crate) fn to_fields(&self) -> $crate::event::record::Fields {
                let mut fields = self.extra.clone();
                $(self.$common.put(&mut fields);)?
                $($crate::event::record::put(
                    &mut fields,
                    $crate::event::record::key!($field $($key)?),
                    &self.$field,
                );)*
                fields
            }
        }
    )*};
}

/// Declares objects that stand inside an event.
macro_rules! nested {
    ($($(#[$doc:meta])* $name:ident { $($fields:tt)* })*) => {$(
        $crate::event::record::record! { $(#[$doc])* $name { $($fields)* } }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let fields = serde_json::Map::deserialize(from)?;
                Self::from_fields(fields).map_err(serde::de::Error::custom)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                self.to_fields().serialize(to)
            }
        }
    )*};
}

/// Declares sets of words that the host may add to.
macro_rules! words {
    ($(
        $(#[$doc:meta])*
        $name:ident { $($variant:ident = $word:literal,)* }
    )*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize)]
        #[serde(from = "String", into = "String")]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`")] $variant,)*
            /// A value that this release does not know. Empty if the host sent none.
            Unknown(String),
        }

        impl $name {
            /// The value as the host spells it.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $word,)*
                    Self::Unknown(word) => word,
                }
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::Unknown(String::new())
            }
        }

        impl From<String> for $name {
            fn from(word: String) -> Self {
                match word.as_str() {
                    $($word => Self::$variant,)*
                    _ => Self::Unknown(word),
                }
            }
        }

        impl From<$name> for String {
            fn from(word: $name) -> Self {
                word.as_str().into()
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    )*};
}

pub(crate) use {key, nested, record, words};
