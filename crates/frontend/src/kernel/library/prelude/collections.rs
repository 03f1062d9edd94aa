// `VecDeque`, `BinaryHeap` and cells.

/// The items are those of `room` from `head` on. It has the methods of a slice, through `Deref`.
#[derive(Clone, Default)]
struct VecDeque<T> {
    room: Vec<T>,
    head: usize,
}

impl<T> VecDeque<T> {
    fn new() -> Self {
        Self { room: Vec::new(), head: 0 }
    }
    fn with_capacity(_: usize) -> Self {
        Self::new()
    }
    fn from(items: _) -> Self {
        Self::from_iter(items)
    }
    fn from_iter(items: _) -> Self {
        Self { room: items.into_iter().collect(), head: 0 }
    }
    fn front(&self) -> Option<&T> {
        self.first()
    }
    fn back(&self) -> Option<&T> {
        self.last()
    }
    fn front_mut(&mut self) -> Option<&mut T> {
        self.first_mut()
    }
    fn back_mut(&mut self) -> Option<&mut T> {
        self.last_mut()
    }
    fn make_contiguous(&mut self) -> &mut [T] {
        &mut self.room[self.head..]
    }
    fn range(&self, range: _) -> _ {
        self[range].iter()
    }
    fn clear(&mut self) {
        self.truncate(0)
    }
    fn truncate(&mut self, len: usize) {
        self.room.truncate(self.head + len.min(self.len()))
    }
    fn extend(&mut self, items: _) {
        self.room.extend(items)
    }
    fn as_vec(&mut self) -> &mut Vec<T> {
        self.room.rotate_left(self.head);
        self.room.truncate(self.room.len() - std::mem::take(&mut self.head));
        &mut self.room
    }
    fn retain(&mut self, keeps: _) {
        self.as_vec().retain(keeps)
    }
    fn retain_mut(&mut self, keeps: _) {
        self.as_vec().retain_mut(keeps)
    }
    fn resize(&mut self, len: usize, value: T) {
        self.room.resize(self.head + len, value)
    }
    fn insert(&mut self, at: usize, item: T) {
        self.room.insert(self.head + at, item)
    }
    fn drain(&mut self, range: _) -> _ {
        self.as_vec().drain(range)
    }
    fn push_back(&mut self, item: T) {
        self.room.push(item)
    }
    fn pop_back(&mut self) -> Option<T> {
        if self.is_empty() { None } else { self.room.pop() }
    }
    fn pop_front(&mut self) -> Option<T> {
        (!self.is_empty()).then(|| {
            self.head += 1;
            intrinsic::read(&self.room[self.head - 1])
        })
    }
    fn push_front(&mut self, item: T) {
        if self.head == 0 {
            let len: usize = self.room.len();
            self.head = len + 1;
            self.room.extend((0..=len).map(|_| intrinsic::read(&item)));
            for at in 0..len {
                self.room[self.head + at] = intrinsic::read(&self.room[at]);
            }
        }
        self.head -= 1;
        self.room[self.head] = item;
    }
}

impl<T> Deref for VecDeque<T> {
    fn deref(&self) -> &[T] {
        &self.room[self.head..]
    }
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.room[self.head..]
    }
}

impl<T> IntoIterator for VecDeque<T> {
    fn into_iter(self) -> _ {
        self.room.into_iter().skip(self.head)
    }
}

impl<T> IntoIterator for &VecDeque<T> {
    fn into_iter(self) -> _ {
        self.iter()
    }
}

impl<T> IntoIterator for &mut VecDeque<T> {
    fn into_iter(self) -> _ {
        self.iter_mut()
    }
}

/// It moves its items as std does, so that those that are tied leave in the same order.
#[derive(Clone, Default)]
struct BinaryHeap<T> {
    tree: Vec<T>,
}

impl<T> BinaryHeap<T> {
    fn new() -> Self {
        Self { tree: Vec::new() }
    }
    fn with_capacity(_: usize) -> Self {
        Self::new()
    }
    fn len(&self) -> usize {
        self.tree.len()
    }
    fn is_empty(&self) -> bool {
        self.tree.is_empty()
    }
    fn from(items: _) -> Self {
        let mut tree: Vec<T> = Vec::from(items);
        for start in (0..tree.len() / 2).rev() {
            let mut at: usize = start;
            while 2 * at + 1 < tree.len() {
                let left: usize = 2 * at + 1;
                let child: usize = left + (left + 1 < tree.len() && tree[left] <= tree[left + 1]) as usize;
                if tree[at] >= tree[child] {
                    break;
                }
                tree.swap(at, child);
                at = child;
            }
        }
        Self { tree }
    }
    fn peek(&self) -> Option<&T> {
        self.tree.first()
    }
    fn push(&mut self, item: T) {
        self.tree.push(item);
        self.raise(self.len() - 1);
    }
    fn pop(&mut self) -> Option<T> {
        (!self.is_empty()).then(|| {
            let (top, mut at): (T, usize) = (self.tree.swap_remove(0), 0);
            while 2 * at + 1 < self.len() {
                let left: usize = 2 * at + 1;
                let child: usize = left + (left + 1 < self.len() && self.tree[left] <= self.tree[left + 1]) as usize;
                self.tree.swap(at, child);
                at = child;
            }
            self.raise(at);
            top
        })
    }
    fn raise(&mut self, mut at: usize) {
        while at > 0 && !(self.tree[at] <= self.tree[(at - 1) / 2]) {
            self.tree.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }
}

// A cell points to a variable, which it can then assign to through a shared reference.

struct Cell<T>(&mut T);

impl<T> Cell<T> {
    fn new(mut value: T) -> Self {
        Self(&mut value)
    }
    fn default() -> Self {
        Self::new(T::default())
    }
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
    fn get(&self) -> T {
        intrinsic::read(&*self.0)
    }
    fn set(&self, value: T) {
        *self.0 = value
    }
    fn replace(&self, value: T) -> T {
        std::mem::replace(self.0, value)
    }
    fn take(&self) -> T {
        std::mem::take(self.0)
    }
    fn into_inner(self) -> T {
        *self.0
    }
}

struct RefCell<T>(&mut T);

impl<T> RefCell<T> {
    fn new(mut value: T) -> Self {
        Self(&mut value)
    }
    fn default() -> Self {
        Self::new(T::default())
    }
    fn clone(&self) -> Self {
        Self::new(Clone::clone(&*self.0))
    }
    fn borrow(&self) -> &T {
        &*self.0
    }
    fn borrow_mut(&self) -> &mut T {
        self.0
    }
    fn replace(&self, value: T) -> T {
        std::mem::replace(self.0, value)
    }
    fn into_inner(self) -> T {
        *self.0
    }
}
