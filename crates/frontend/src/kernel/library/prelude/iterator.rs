// Adaptors and consumers, in terms of the few that are built in.

/// The type of every iterator that is not a struct.
struct Iteration;

trait Iterator {
    fn flat_map(self, function: _) -> _ {
        self.map(function).flatten()
    }
    fn inspect(self, look: _) -> _ {
        self.map(move |item| {
            look(&item);
            item
        })
    }
    fn enumerate(self) -> _ {
        let mut count: usize = 0;
        self.map(move |item| {
            count += 1;
            (count - 1, item)
        })
    }
    fn skip(self, count: usize) -> _ {
        self.enumerate().filter(move |(at, _)| *at >= count).map(|(_, item)| item)
    }
    fn step_by(self, step: usize) -> _ {
        assert!(step > 0);
        self.enumerate().filter(move |(at, _)| at % step == 0).map(|(_, item)| item)
    }
    fn skip_while(self, test: _) -> _ {
        let mut is_skipping: bool = true;
        self.filter(move |item| {
            is_skipping = is_skipping && test(item);
            !is_skipping
        })
    }
    fn scan(self, mut state: _, step: _) -> _ {
        self.map_while(move |item| step(&mut state, item))
    }
    fn peekable(mut self) -> _ {
        Peekable { rest: self, is_ahead: false, item: None }
    }

    fn rfold<B, F>(self, initial: B, step: F) -> B {
        self.rev().fold(initial, step)
    }

    fn for_each(self, body: _) {
        for item in self {
            body(item);
        }
    }
    fn try_fold<B, F, R>(self, mut state: B, step: F) -> R {
        for item in self {
            let outcome: R = step(state, item);
            state = outcome?;
        }
        R::from_output(state)
    }
    fn try_for_each<F, R>(self, body: F) -> R {
        self.try_fold((), |(), item| body(item))
    }
    fn find_map<B, F>(self, function: F) -> Option<B> {
        for item in self {
            if let Some(found) = function(item) {
                return Some(found);
            }
        }
        None
    }
    fn any(self, test: _) -> bool {
        for item in self {
            if test(item) {
                return true;
            }
        }
        false
    }
    fn all(self, test: _) -> bool {
        !self.any(|item| !test(item))
    }
    fn find(self, test: _) -> Option<_> {
        self.find_map(|item| test(&item).then_some(item))
    }
    fn position(self, test: _) -> Option<usize> {
        self.enumerate().find_map(|(at, item)| test(item).then_some(at))
    }
    fn rposition(self, test: _) -> Option<usize> {
        self.enumerate().rev().find_map(|(at, item)| test(item).then_some(at))
    }
    fn nth(self, position: usize) -> Option<_> {
        self.skip(position).find_map(Some)
    }

    fn max_by(self, order: _) -> Option<_> {
        self.reduce(|best, item| if order(&best, &item).is_gt() { best } else { item })
    }
    fn min_by(self, order: _) -> Option<_> {
        self.reduce(|best, item| if order(&best, &item).is_gt() { item } else { best })
    }
    fn max(self) -> Option<_> {
        self.max_by(|left, right| left.cmp(right))
    }
    fn min(self) -> Option<_> {
        self.min_by(|left, right| left.cmp(right))
    }
    fn max_by_key(self, key: _) -> Option<_> {
        Some(self.map(|item| (key(&item), item)).max_by(|left, right| left.0.cmp(&right.0))?.1)
    }
    fn min_by_key(self, key: _) -> Option<_> {
        Some(self.map(|item| (key(&item), item)).min_by(|left, right| left.0.cmp(&right.0))?.1)
    }

    fn unzip<A, B, Firsts, Seconds>(self) -> (Firsts, Seconds) {
        let pairs: Vec<(A, B)> = self.collect();
        let firsts: Firsts = pairs.iter().map(|pair| intrinsic::read(&pair.0)).collect();
        (firsts, pairs.into_iter().map(|pair| pair.1).collect())
    }
    fn partition<Part, F>(self, test: F) -> (Part, Part) {
        let (mut passed, mut failed) = (Vec::new(), Vec::new());
        for item in self {
            if test(&item) { passed.push(item) } else { failed.push(item) }
        }
        (passed.into_iter().collect(), failed.into_iter().collect())
    }
}

struct Peekable<I, T> {
    rest: I,
    is_ahead: bool,
    item: Option<T>,
}

impl<I, T> Peekable<I, T> {
    fn peek(&mut self) -> Option<&T> {
        if !self.is_ahead {
            (self.item, self.is_ahead) = (self.rest.next(), true);
        }
        self.item.as_ref()
    }
    fn next_if(&mut self, test: _) -> Option<T> {
        if self.peek().is_some_and(test) { self.next() } else { None }
    }
}

impl<I, T> Iterator for Peekable<I, T> {
    fn next(&mut self) -> Option<T> {
        self.peek();
        self.is_ahead = false;
        self.item.take()
    }
}

mod iter {
    fn zip(left: _, right: _) -> _ {
        left.into_iter().zip(right)
    }
    fn repeat(item: _) -> _ {
        std::iter::repeat_with(move || Clone::clone(&item))
    }
    fn repeat_n(item: _, count: usize) -> _ {
        (0..count).map(move |_| Clone::clone(&item))
    }
    fn from_fn(next: _) -> _ {
        std::iter::repeat_with(next).map_while(|item| item)
    }
    fn successors<T>(mut next: Option<T>, after: _) -> _ {
        from_fn(move || {
            let item: T = next.take()?;
            next = after(&item);
            Some(item)
        })
    }
}
