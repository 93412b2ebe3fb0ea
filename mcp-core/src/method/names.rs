//! Attribute values that may be one name or several.

/// The value of `required_role`, `required_scope` or `alias`.
#[diagnostic::on_unimplemented(message = "expected a name or a list of names, such as `\"admin\"`")]
#[doc(hidden)]
pub trait Names {
    /// `None` demands nothing, whereas an empty list of roles admits nobody.
    fn names(&self) -> Option<Vec<String>>;
}

impl Names for str {
    fn names(&self) -> Option<Vec<String>> {
        Some(vec![self.to_owned()])
    }
}

impl Names for String {
    fn names(&self) -> Option<Vec<String>> {
        self.as_str().names()
    }
}

impl<T: AsRef<str>> Names for [T] {
    fn names(&self) -> Option<Vec<String>> {
        Some(self.iter().map(|name| name.as_ref().to_owned()).collect())
    }
}

impl<T: AsRef<str>, const N: usize> Names for [T; N] {
    fn names(&self) -> Option<Vec<String>> {
        self.as_slice().names()
    }
}

impl<T: AsRef<str>> Names for Vec<T> {
    fn names(&self) -> Option<Vec<String>> {
        self.as_slice().names()
    }
}

impl<T: Names> Names for Option<T> {
    fn names(&self) -> Option<Vec<String>> {
        self.as_ref()?.names()
    }
}

impl<T: Names + ?Sized> Names for &T {
    fn names(&self) -> Option<Vec<String>> {
        (**self).names()
    }
}
