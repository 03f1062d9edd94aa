// Ranges.

#[derive(Clone, PartialEq)]
struct Range<T> {
    start: T,
    end: T,
}

#[derive(Clone, PartialEq)]
struct RangeInclusive<T> {
    start: T,
    end: T,
}

#[derive(Clone)]
struct RangeFrom<T> {
    start: T,
}

#[derive(Clone)]
struct RangeTo<T> {
    end: T,
}

#[derive(Clone)]
struct RangeToInclusive<T> {
    end: T,
}

#[derive(Clone)]
struct RangeFull;

impl<T> Range<T> {
    fn contains(&self, item: &T) -> bool {
        (self.start <= *item) & (*item < self.end)
    }
    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
    fn len(&self) -> usize {
        (self.start..self.end).into_iter().len()
    }
}

impl<T> RangeInclusive<T> {
    fn contains(&self, item: &T) -> bool {
        (self.start <= *item) & (*item <= self.end)
    }
    fn is_empty(&self) -> bool {
        !(self.start <= self.end)
    }
    fn start(&self) -> &T {
        &self.start
    }
    fn end(&self) -> &T {
        &self.end
    }
}

impl<T> RangeFrom<T> {
    fn contains(&self, item: &T) -> bool {
        self.start <= *item
    }
}

impl<T> Iterator for Range<T> {
    fn next(&mut self) -> Option<T> {
        (self.start < self.end).then(|| {
            self.start += 1;
            self.start - 1
        })
    }
}

impl<T> Iterator for RangeInclusive<T> {
    fn next(&mut self) -> Option<T> {
        (self.start <= self.end).then(|| {
            let item: T = self.start;
            (self.start, self.end) = if item < self.end { (item + 1, self.end) } else { (1, 0) };
            item
        })
    }
}

impl<T> Iterator for RangeFrom<T> {
    fn next(&mut self) -> Option<T> {
        self.start += 1;
        Some(self.start - 1)
    }
}
