//! A limit that callers share, and that none of them can use up.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::CallError;
use crate::caller::Account;
use crate::lock::lock;

/// A caller gets another place only while they hold fewer than are free. One caller thus stops at half the
/// limit, the next at half of the rest, and so on. Anonymous callers together count as one as well.
#[derive(Debug)]
pub(crate) struct Quota {
    what: &'static str,
    limit: usize,
    held: Mutex<Held>,
}

#[derive(Debug, Default)]
struct Held {
    total: usize,
    anonymous: usize,
    by_account: HashMap<Account, usize>,
}

/// Places in a [`Quota`], given back on drop.
#[derive(Debug)]
pub(crate) struct Permit {
    quota: Arc<Quota>,
    account: Account,
    places: usize,
}

impl Quota {
    pub(crate) fn new(what: &'static str, limit: usize) -> Arc<Self> {
        Arc::new(Self { what, limit, held: Mutex::default() })
    }

    pub(crate) fn acquire(self: &Arc<Self>, account: &Account) -> Result<Permit, CallError> {
        self.take(account, 1)
    }

    /// A caller who may have one more place may have any number, so that nothing is too large ever to get in.
    /// They are charged half of what is free at most, so that the next caller still has room.
    pub(crate) fn take(self: &Arc<Self>, account: &Account, places: usize) -> Result<Permit, CallError> {
        let held = &mut *lock(&self.held);
        let anonymous = !matches!(account, Account::Principal(_));
        let mut free = self.limit - held.total;
        let places = places.min(free.div_ceil(2));
        if anonymous && held.anonymous >= free {
            return Err(CallError::overloaded(self.what, self.limit));
        }
        if *account != Account::Anonymous {
            if anonymous {
                free = (free - held.anonymous).div_ceil(2);
            }
            if held.by_account.get(account).copied().unwrap_or(0) >= free {
                return Err(CallError::overloaded(self.what, self.limit));
            }
            *held.by_account.entry(account.clone()).or_default() += places;
        }
        held.total += places;
        held.anonymous += places * usize::from(anonymous);
        Ok(Permit { quota: Arc::clone(self), account: account.clone(), places })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let held = &mut *lock(&self.quota.held);
        held.total -= self.places;
        held.anonymous -= self.places * usize::from(!matches!(self.account, Account::Principal(_)));
        if self.account != Account::Anonymous
            && let Some(count) = held.by_account.get_mut(&self.account)
        {
            *count -= self.places;
            if *count == 0 {
                held.by_account.remove(&self.account);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take_all(quota: &Arc<Quota>, account: &Account) -> Vec<Permit> {
        std::iter::from_fn(|| quota.acquire(account).ok()).collect()
    }

    #[test]
    fn each_greedy_caller_leaves_half_of_what_was_free() {
        let quota = Quota::new("calls", 64);
        let held = ["a", "b", "c"].map(|name| take_all(&quota, &Account::Principal(name.into())));
        assert_eq!(held.each_ref().map(Vec::len), [32, 16, 8]);
        drop(held);
        assert!(lock(&quota.held).by_account.is_empty());
        assert_eq!(take_all(&quota, &Account::Anonymous).len(), 32);
    }

    #[test]
    fn a_request_that_is_larger_than_the_limit_leaves_room_for_others() {
        let (quota, [a, b]) =
            (Quota::new("bytes", 64), ["a", "b"].map(|name| Account::Principal(name.into())));
        let _held = quota.take(&a, 1000).unwrap();
        assert!(quota.take(&a, 1).is_err() && quota.take(&b, 1000).is_ok());
    }

    #[test]
    fn visitors_leave_room_for_each_other_and_for_signed_in_callers() {
        let quota = Quota::new("calls", 64);
        let visitors = (0..100).map(|n| take_all(&quota, &Account::Visitor(n.to_string().into())));
        let held: Vec<_> = visitors.collect();
        assert_eq!((held[0].len(), held[1].len()), (16, 8));
        assert_eq!(held.iter().map(Vec::len).sum::<usize>(), 32);
        assert_eq!(take_all(&quota, &Account::Principal("a".into())).len(), 16);
    }
}
