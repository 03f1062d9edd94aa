// Methods of numbers.

trait Boolean {
    fn then<T>(self, make: _) -> Option<T> {
        if self { Some(make()) } else { None }
    }
}

trait Float {
    fn is_sign_negative(self) -> bool {
        (1.0 as Self).copysign(self) < 0.0
    }
    fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }
    fn is_normal(self) -> bool {
        self.is_finite() && self.abs() >= Self::MIN_POSITIVE
    }

    /// Two NaNs of one sign are taken to be equal.
    fn total_cmp(self, other: &Self) -> Ordering {
        let class = |x: Self| (1.0 as Self).copysign(x) * if x.is_nan() { 2.0 } else { 1.0 };
        if self < *other {
            Ordering::Less
        } else if self > *other {
            Ordering::Greater
        } else {
            class(self).partial_cmp(&class(*other)).unwrap_or(Ordering::Equal)
        }
    }
}

trait Integer {
    fn signum(self) -> Self {
        (self > 0) as Self - (self < 0) as Self
    }
    fn is_positive(self) -> bool {
        self > 0
    }
    fn is_negative(self) -> bool {
        self < 0
    }
    fn wrapping_neg(self) -> Self {
        (0 as Self).wrapping_sub(self)
    }
    fn abs_diff(self, other: Self) -> _ {
        self.max(other).wrapping_sub(self.min(other)).cast_unsigned()
    }
    fn unsigned_abs(self) -> _ {
        self.abs_diff(0)
    }
    fn div_euclid(self, other: Self) -> Self {
        (self - self.rem_euclid(other)) / other
    }
    fn next_multiple_of(self, other: Self) -> Self {
        self.div_ceil(other) * other
    }
    fn checked_add(self, other: Self) -> Option<Self> {
        let sum: Self = self.wrapping_add(other);
        ((sum > self) == (other > 0)).then_some(sum)
    }
    fn checked_sub(self, other: Self) -> Option<Self> {
        let difference: Self = self.wrapping_sub(other);
        ((difference < self) == (other > 0)).then_some(difference)
    }
    fn checked_mul(self, other: Self) -> Option<Self> {
        let product: Self = self.wrapping_mul(other);
        (self == 0 || product / self == other).then_some(product)
    }
    fn checked_div(self, other: Self) -> Option<Self> {
        (other != 0).then(|| self / other)
    }
    fn checked_rem(self, other: Self) -> Option<Self> {
        (other != 0).then(|| self % other)
    }
    fn wrapping_add_signed(self, other: _) -> Self {
        self.wrapping_add(other as Self)
    }
    fn checked_add_signed(self, other: _) -> Option<Self> {
        let sum: Self = self.wrapping_add_signed(other);
        ((sum > self) == (other > 0)).then_some(sum)
    }
    fn saturating_add(self, other: Self) -> Self {
        self.checked_add(other).unwrap_or(if other > 0 { Self::MAX } else { Self::MIN })
    }
    fn count_ones(self) -> u32 {
        let (mut rest, mut count) = (self.cast_unsigned(), 0);
        while rest != 0 {
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        count
    }
    fn trailing_zeros(self) -> u32 {
        (!self & self.wrapping_sub(1)).count_ones()
    }
    fn leading_zeros(self) -> u32 {
        let (mut rest, mut count) = (self.cast_unsigned(), Self::BITS);
        while rest != 0 {
            (rest, count) = (rest >> 1, count - 1);
        }
        count
    }
    fn reverse_bits(self) -> Self {
        (0..Self::BITS).fold(0, |reversed: Self, bit| reversed << 1 | self >> bit & 1)
    }
    fn ilog2(self) -> u32 {
        assert!(self > 0);
        Self::BITS - 1 - self.leading_zeros()
    }
    fn is_power_of_two(self) -> bool {
        self != 0 && self & (self - 1) == 0
    }
    fn next_power_of_two(self) -> Self {
        if self <= 1 { 1 } else { 2 << (self - 1).ilog2() }
    }
    fn isqrt(self) -> Self {
        let root: Self = (self as f64).sqrt() as Self;
        if root > 0 && root > self / root { root - 1 } else { root }
    }
}

/// What `num_traits` adds.
trait Numeric {
    fn zero() -> Self {
        0 as Self
    }
    fn one() -> Self {
        1 as Self
    }
    fn is_zero(self) -> bool {
        self == 0 as Self
    }
    fn is_one(self) -> bool {
        self == 1 as Self
    }
    fn epsilon() -> Self {
        Self::EPSILON
    }
    fn infinity() -> Self {
        Self::INFINITY
    }
    fn neg_infinity() -> Self {
        Self::NEG_INFINITY
    }
    fn nan() -> Self {
        Self::NAN
    }
    fn neg_zero() -> Self {
        -0.0
    }
    fn max_value() -> Self {
        Self::MAX
    }
    fn min_value() -> Self {
        Self::MIN
    }
    fn min_positive_value() -> Self {
        Self::MIN_POSITIVE
    }
    fn from_f64(value: f64) -> Option<Self> {
        Some(value as Self)
    }
    fn from_i32(value: i32) -> Option<Self> {
        Some(value as Self)
    }
    fn from_u32(value: u32) -> Option<Self> {
        Some(value as Self)
    }
    fn from_usize(value: usize) -> Option<Self> {
        Some(value as Self)
    }
    fn to_f64(self) -> Option<f64> {
        Some(self as f64)
    }
    fn to_usize(self) -> Option<usize> {
        (self > -1.0 && self < usize::MAX as Self).then_some(self as usize)
    }
    fn exp10(self) -> Self {
        (10.0 as Self).powf(self)
    }
}
