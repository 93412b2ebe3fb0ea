//! Sequences and tuples on their way through the shaper.

use serde::ser::{Serialize, SerializeSeq, SerializeTuple, SerializeTupleStruct, SerializeTupleVariant};

use super::shaper::{Outcome, Shaper, Source};
use crate::output::writer::{Step, Stop};

pub(crate) struct List<'s, 'r, 'o> {
    shaper: &'s mut Shaper<'r, 'o>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Sequence,
    /// Positions have a meaning, so an omitted member leaves a null.
    Tuple,
    Variant,
    Omitted,
}

impl<'s, 'r, 'o> List<'s, 'r, 'o> {
    pub(super) fn sequence(shaper: &'s mut Shaper<'r, 'o>) -> Step<Self> {
        shaper.disinherit()?;
        shaper.writer.open(b'[')?;
        Ok(Self { shaper, kind: Kind::Sequence })
    }

    pub(super) fn tuple(
        shaper: &'s mut Shaper<'r, 'o>,
        name: Option<&'static str>,
        variant: Option<&str>,
    ) -> Step<Self> {
        if let Some(name) = name
            && shaper.wrapper(name, &mut |shaper| shaper.disinherit().map(|()| Outcome::Written))?
                == Outcome::Omitted
        {
            return Ok(Self { shaper, kind: Kind::Omitted });
        }
        if let Some(variant) = variant {
            shaper.writer.open_variant(variant)?;
        }
        Ok(Self { kind: variant.map_or(Kind::Tuple, |_| Kind::Variant), ..Self::sequence(shaper)? })
    }

    pub(super) fn member(&mut self, value: &dyn Source) -> Step {
        if self.kind == Kind::Omitted {
            return Ok(());
        }
        let mark = self.shaper.writer.out.len();
        self.shaper.writer.next()?;
        if self.kind != Kind::Sequence {
            self.shaper.value_or_null(value)?;
        } else if self.shaper.value(value)? == Outcome::Omitted {
            self.shaper.writer.out.truncate(mark);
        }
        Ok(())
    }

    pub(super) fn close(self) -> Step<Outcome> {
        if self.kind == Kind::Omitted {
            return Ok(Outcome::Omitted);
        }
        self.shaper.writer.close(b']');
        if self.kind == Kind::Variant {
            self.shaper.writer.close(b'}');
        }
        Ok(Outcome::Written)
    }
}

macro_rules! lists {
    ($($kind:ident::$method:ident)*) => {$(
        impl $kind for List<'_, '_, '_> {
            type Ok = Outcome;
            type Error = Stop;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Step {
                self.member(&value)
            }

            fn end(self) -> Step<Outcome> {
                self.close()
            }
        }
    )*};
}

lists! {
    SerializeSeq::serialize_element
    SerializeTuple::serialize_element
    SerializeTupleStruct::serialize_field
    SerializeTupleVariant::serialize_field
}
