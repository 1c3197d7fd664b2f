//! Enums that travel as text: in JSON, in SQL and in the policy.

use std::str::FromStr;

use serde::{Deserialize, Deserializer};

/// An enum with room for values that a later release adds.
pub trait Open: FromStr {
    const UNKNOWN: Self;
}

/// Reads an enum in a reply, where an unfamiliar value is no error. Requests are read strictly.
pub fn open<'de, T: Open, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    Ok(String::deserialize(deserializer)?.parse().unwrap_or(T::UNKNOWN))
}

pub fn open_optional<'de, T: Open, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::<String>::deserialize(deserializer)?.map(|text| text.parse().unwrap_or(T::UNKNOWN)))
}

pub fn open_list<'de, T: Open, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let texts = Vec::<String>::deserialize(deserializer)?;
    Ok(texts.iter().map(|text| text.parse().unwrap_or(T::UNKNOWN)).collect())
}

macro_rules! text_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)+
            /// A value from a later release. It is never accepted as input.
            Unknown,
        }

        impl $name {
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                    Self::Unknown => "unknown",
                }
            }
        }

        impl $crate::text_enum::Open for $name {
            const UNKNOWN: Self = Self::Unknown;
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                match text {
                    $($text => Ok(Self::$variant),)+
                    _ => Err(format!("must be one of {}", [$($text),+].join(", "))),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        #[cfg(feature = "openapi")]
        impl utoipa::ToSchema for $name {}

        #[cfg(feature = "openapi")]
        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                utoipa::openapi::ObjectBuilder::new()
                    .schema_type(utoipa::openapi::Type::String)
                    .enum_values(Some([$($text),+]))
                    .into()
            }
        }

        #[cfg(feature = "sqlx")]
        const _: () = {
            use sqlx::{Postgres, encode::IsNull, error::BoxDynError, postgres};

            impl sqlx::Type<Postgres> for $name {
                fn type_info() -> postgres::PgTypeInfo {
                    <&str as sqlx::Type<Postgres>>::type_info()
                }
            }

            impl postgres::PgHasArrayType for $name {
                fn array_type_info() -> postgres::PgTypeInfo {
                    <&str>::array_type_info()
                }
            }

            impl sqlx::Encode<'_, Postgres> for $name {
                fn encode_by_ref(&self, buffer: &mut postgres::PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
                    <&str as sqlx::Encode<Postgres>>::encode(self.as_str(), buffer)
                }
            }

            impl sqlx::Decode<'_, Postgres> for $name {
                fn decode(value: postgres::PgValueRef<'_>) -> Result<Self, BoxDynError> {
                    Ok(value.as_str()?.parse().unwrap_or(Self::Unknown))
                }
            }
        };
    };
}

pub(crate) use text_enum;
