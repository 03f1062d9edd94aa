// Maps and sets.

/// The pairs are in the order of their insertion, which is as good as any. Each bucket is a chain of their numbers,
/// which count from 1.
#[derive(Clone, Default)]
struct HashMap<K, V> {
    pairs: Vec<(K, V)>,
    links: Vec<usize>,
    buckets: Vec<usize>,
}

impl<K, V> HashMap<K, V> {
    fn new() -> Self {
        Self::default()
    }
    fn with_capacity(_: usize) -> Self {
        Self::new()
    }
    fn from(pairs: _) -> Self {
        Self::from_iter(pairs)
    }
    fn from_iter(pairs: _) -> Self {
        let mut map: Self = Self::new();
        map.extend(pairs);
        map
    }
    fn extend(&mut self, pairs: _) {
        for (key, value) in pairs {
            self.insert(key, value);
        }
    }
    fn len(&self) -> usize {
        self.pairs.len()
    }
    fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }
    fn clear(&mut self) {
        *self = Self::new()
    }
    fn contains_key(&self, key: &K) -> bool {
        self.find(key).is_some()
    }
    fn get(&self, key: &K) -> Option<&V> {
        Some(&self.pairs[self.find(key)?].1)
    }
    fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        Some(&mut self.pairs[self.find(key)?].1)
    }
    fn index(&self, key: &K) -> &V {
        &self.pairs[self.find(key).unwrap()].1
    }
    fn insert(&mut self, key: K, value: V) -> Option<V> {
        if let Some(at) = self.find(&key) {
            return Some(std::mem::replace(&mut self.pairs[at].1, value));
        }
        self.add(key, value);
        None
    }
    fn remove(&mut self, key: &K) -> Option<V> {
        let (at, last): (usize, usize) = (self.find(key)?, self.len() - 1);
        self.redirect(at, self.links[at]);
        if at != last {
            self.redirect(last, at + 1);
        }
        self.links.swap_remove(at);
        Some(self.pairs.swap_remove(at).1)
    }
    fn entry(&mut self, key: K) -> Vacancy<K, V> {
        Vacancy { map: self, key }
    }
    fn iter(&self) -> _ {
        self.pairs.iter().map(|(key, value)| (key, value))
    }
    fn iter_mut(&mut self) -> _ {
        self.pairs.iter_mut().map(|(key, value)| (&*key, value))
    }
    fn keys(&self) -> _ {
        self.iter().map(|(key, _)| key)
    }
    fn values(&self) -> _ {
        self.iter().map(|(_, value)| value)
    }
    fn values_mut(&mut self) -> _ {
        self.iter_mut().map(|(_, value)| value)
    }
    fn into_values(self) -> _ {
        self.pairs.into_iter().map(|(_, value)| value)
    }

    fn bucket(&self, key: &K) -> usize {
        (intrinsic::hash(key) >> 32) as usize & (self.buckets.len() - 1)
    }
    fn find(&self, key: &K) -> Option<usize> {
        let mut number: usize = if self.is_empty() { 0 } else { self.buckets[self.bucket(key)] };
        while number != 0 && self.pairs[number - 1].0 != *key {
            number = self.links[number - 1];
        }
        number.checked_sub(1)
    }
    /// Makes whatever leads to the pair at `at` lead to `number` in its place.
    fn redirect(&mut self, at: usize, number: usize) {
        let bucket: usize = self.bucket(&self.pairs[at].0);
        let mut before: usize = self.buckets[bucket];
        if before == at + 1 {
            return self.buckets[bucket] = number;
        }
        while self.links[before - 1] != at + 1 {
            before = self.links[before - 1];
        }
        self.links[before - 1] = number;
    }
    fn add(&mut self, key: K, value: V) -> usize {
        self.pairs.push((key, value));
        self.links.push(0);
        let is_full: bool = self.len() > self.buckets.len();
        if is_full {
            let count: usize = (2 * self.buckets.len()).max(16);
            self.buckets.clear();
            self.buckets.resize(count, 0);
        }
        for at in (if is_full { 0 } else { self.len() - 1 })..self.len() {
            let bucket: usize = self.bucket(&self.pairs[at].0);
            self.links[at] = std::mem::replace(&mut self.buckets[bucket], at + 1);
        }
        self.len() - 1
    }
}

impl<K, V> IntoIterator for HashMap<K, V> {
    fn into_iter(self) -> _ {
        self.pairs.into_iter()
    }
}

impl<K, V> IntoIterator for &HashMap<K, V> {
    fn into_iter(self) -> _ {
        self.iter()
    }
}

impl<K, V> IntoIterator for &mut HashMap<K, V> {
    fn into_iter(self) -> _ {
        self.iter_mut()
    }
}

/// What `entry` gives. It has a name of its own, since it cannot be matched as std's can.
struct Vacancy<K, V> {
    map: &mut HashMap<K, V>,
    key: K,
}

impl<K, V> Vacancy<K, V> {
    fn or_insert(self, value: V) -> &mut V {
        self.or_insert_with(|| value)
    }
    fn or_default(self) -> &mut V {
        self.or_insert_with(V::default)
    }
    fn or_insert_with(self, make: _) -> &mut V {
        let at: usize = self.map.find(&self.key).unwrap_or_else(|| self.map.add(self.key, make()));
        &mut self.map.pairs[at].1
    }
    fn and_modify(self, change: _) -> Self {
        if let Some(value) = self.map.get_mut(&self.key) {
            change(value);
        }
        self
    }
}

#[derive(Clone, Default)]
struct HashSet<K> {
    map: HashMap<K, ()>,
}

impl<K> HashSet<K> {
    fn new() -> Self {
        Self::default()
    }
    fn from(keys: _) -> Self {
        Self::from_iter(keys)
    }
    fn from_iter(keys: _) -> Self {
        Self { map: keys.into_iter().map(|key| (key, ())).collect() }
    }
    fn len(&self) -> usize {
        self.map.len()
    }
    fn is_empty(&self) -> bool {
        self.map.is_empty()
    }
    fn contains(&self, key: &K) -> bool {
        self.map.contains_key(key)
    }
    fn insert(&mut self, key: K) -> bool {
        self.map.insert(key, ()).is_none()
    }
    fn remove(&mut self, key: &K) -> bool {
        self.map.remove(key).is_some()
    }
    fn iter(&self) -> _ {
        self.map.keys()
    }
}

/// A hash map that sorts its pairs whenever they are listed.
#[derive(Clone, Default)]
struct BTreeMap<K, V> {
    map: HashMap<K, V>,
}

impl<K, V> BTreeMap<K, V> {
    fn new() -> Self {
        Self::default()
    }
    fn from(pairs: _) -> Self {
        Self::from_iter(pairs)
    }
    fn from_iter(pairs: _) -> Self {
        Self { map: HashMap::from_iter(pairs) }
    }
    fn order(&self) -> _ {
        sorted_indices(self.len(), |left, right| self.pairs[left].0.cmp(&self.pairs[right].0).is_gt()).into_iter()
    }
    fn iter(&self) -> _ {
        self.order().map(move |at| (&self.pairs[at].0, &self.pairs[at].1))
    }
    fn iter_mut(&mut self) -> _ {
        self.order().map(move |at| (&self.pairs[at].0, &mut self.pairs[at].1))
    }
    fn keys(&self) -> _ {
        self.iter().map(|(key, _)| key)
    }
    fn values(&self) -> _ {
        self.iter().map(|(_, value)| value)
    }
    fn values_mut(&mut self) -> _ {
        self.iter_mut().map(|(_, value)| value)
    }
    fn into_values(self) -> _ {
        self.into_iter().map(|(_, value)| value)
    }
}

impl<K, V> Deref for BTreeMap<K, V> {
    fn deref(&self) -> &HashMap<K, V> {
        &self.map
    }
    fn deref_mut(&mut self) -> &mut HashMap<K, V> {
        &mut self.map
    }
}

impl<K, V> IntoIterator for BTreeMap<K, V> {
    fn into_iter(self) -> _ {
        self.order().map(move |at| intrinsic::read(&self.pairs[at]))
    }
}

impl<K, V> IntoIterator for &BTreeMap<K, V> {
    fn into_iter(self) -> _ {
        self.iter()
    }
}

impl<K> IntoIterator for &HashSet<K> {
    fn into_iter(self) -> _ {
        self.iter()
    }
}

impl<K> IntoIterator for HashSet<K> {
    fn into_iter(self) -> _ {
        self.map.into_iter().map(|(key, ())| key)
    }
}

#[derive(Clone, Default)]
struct BTreeSet<K> {
    map: BTreeMap<K, ()>,
}

impl<K> BTreeSet<K> {
    fn new() -> Self {
        Self::default()
    }
    fn from_iter(keys: _) -> Self {
        Self { map: keys.into_iter().map(|key| (key, ())).collect() }
    }
    fn len(&self) -> usize {
        self.map.len()
    }
    fn contains(&self, key: &K) -> bool {
        self.map.contains_key(key)
    }
    fn insert(&mut self, key: K) -> bool {
        self.map.insert(key, ()).is_none()
    }
    fn iter(&self) -> _ {
        self.map.keys()
    }
}

impl<K> IntoIterator for &BTreeSet<K> {
    fn into_iter(self) -> _ {
        self.iter()
    }
}
