//! Lists that cannot be indexed by the position in another kind of list.

/// Defines an index, and the list that only it can index.
macro_rules! index_and_list {
    ($(#[$about:meta])* $index:ident, $list:ident) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $index(pub usize);

        #[derive(Clone, Debug, PartialEq)]
        pub struct $list<T>(pub Vec<T>);

        #[allow(dead_code, reason = "not every list needs each of these")]
        impl<T> $list<T> {
            /// A list of the same length.
            pub fn map<U>(&self, make: impl FnMut(&T) -> U) -> $list<U> {
                $list(self.0.iter().map(make).collect())
            }

            pub fn get(&self, index: $index) -> Option<&T> {
                self.0.get(index.0)
            }

            pub fn indexed(&self) -> impl DoubleEndedIterator<Item = ($index, &T)> {
                self.0.iter().enumerate().map(|(index, item)| ($index(index), item))
            }
        }

        impl<T> Default for $list<T> {
            fn default() -> Self {
                $list(Vec::new())
            }
        }

        impl<T> std::ops::Deref for $list<T> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                &self.0
            }
        }

        impl<T> std::ops::DerefMut for $list<T> {
            fn deref_mut(&mut self) -> &mut [T] {
                &mut self.0
            }
        }

        impl<T> std::ops::Index<$index> for $list<T> {
            type Output = T;

            #[inline(always)]
            fn index(&self, index: $index) -> &T {
                &self.0[index.0]
            }
        }

        impl<T> std::ops::IndexMut<$index> for $list<T> {
            #[inline(always)]
            fn index_mut(&mut self, index: $index) -> &mut T {
                &mut self.0[index.0]
            }
        }
    };
}

pub(crate) use index_and_list;
